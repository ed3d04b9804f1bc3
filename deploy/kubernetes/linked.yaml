# A forest and its caves, each a lasting world as in lasting.yaml, which explains the choices. They need a PostgreSQL:
#
#   kubectl create secret generic coldflame-cluster --from-file=ca.pem \
#       --from-literal=url='postgres://USER:PASSWORD@HOST/NAME?sslrootcert=/etc/cluster/ca.pem'
#
# Each world learns its node's address and its port from Agones, and tells the others.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: coldflame-forest }
    spec: &claim
      accessModes: [ReadWriteOncePod]
      resources:
        requests: { storage: 10Gi }

  - apiVersion: agones.dev/v1
    kind: Fleet
    metadata: { name: coldflame-forest }
    spec:
      replicas: 1
      strategy: { type: Recreate }
      template:
        spec:
          ports:
            - { name: game, portPolicy: Static, hostPort: 11999, containerPort: 11999, protocol: UDP }
          health: &health { initialDelaySeconds: 120, periodSeconds: 5, failureThreshold: 3 }
          eviction: { safe: Always }
          counters: &counters
            players: { count: 0, capacity: 500 }
          template:
            metadata:
              labels: { coldflame/lasting-world: coldflame-forest }
              annotations: &scrape { prometheus.io/scrape: "true", prometheus.io/port: "11998" }
            spec:
              terminationGracePeriodSeconds: 70
              enableServiceLinks: false
              securityContext: &pod-security
                fsGroup: 10001
                fsGroupChangePolicy: OnRootMismatch
                seccompProfile: { type: RuntimeDefault }
              containers:
                - name: coldflame
                  image: &image coldflame:0.1.0
                  env:
                    - { name: COLDFLAME_CLUSTER_WORLD, value: forest }
                    - &database
                      name: COLDFLAME_CLUSTER_DATABASE
                      valueFrom:
                        secretKeyRef: { name: coldflame-cluster, key: url }
                    - &log { name: COLDFLAME_LOG_FORMAT, value: json }
                    - &folder { name: COLDFLAME_SERVER_DATA_DIR, value: /data/world }
                    - &places { name: COLDFLAME_SERVER_MAX_PLAYERS, value: "500" }
                    - &threads { name: COLDFLAME_NETWORK_THREADS, value: "2" }
                  resources: &resources
                    requests: { cpu: "1", memory: 512Mi }
                    limits: { memory: 2Gi }
                  securityContext: &security
                    runAsNonRoot: true
                    readOnlyRootFilesystem: true
                    allowPrivilegeEscalation: false
                    capabilities: { drop: [ALL] }
                  volumeMounts: &mounts
                    - { name: data, mountPath: /data }
                    - { name: cluster, mountPath: /etc/cluster, readOnly: true }
              volumes:
                - name: data
                  persistentVolumeClaim: { claimName: coldflame-forest }
                - &secret
                  name: cluster
                  secret: { secretName: coldflame-cluster }

  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: coldflame-caves }
    spec: *claim

  - apiVersion: agones.dev/v1
    kind: Fleet
    metadata: { name: coldflame-caves }
    spec:
      replicas: 1
      strategy: { type: Recreate }
      template:
        spec:
          ports:
            - { name: game, portPolicy: Static, hostPort: 12000, containerPort: 11999, protocol: UDP }
          health: *health
          eviction: { safe: Always }
          counters: *counters
          template:
            metadata:
              labels: { coldflame/lasting-world: coldflame-caves }
              annotations: *scrape
            spec:
              terminationGracePeriodSeconds: 70
              enableServiceLinks: false
              securityContext: *pod-security
              containers:
                - name: coldflame
                  image: *image
                  env:
                    - { name: COLDFLAME_CLUSTER_WORLD, value: caves }
                    - { name: COLDFLAME_WORLD_PRESET, value: caves }
                    - { name: COLDFLAME_CONTENT_SURVIVAL, value: "true" }
                    - *database
                    - *log
                    - *folder
                    - *places
                    - *threads
                  resources: *resources
                  securityContext: *security
                  volumeMounts: *mounts
              volumes:
                - name: data
                  persistentVolumeClaim: { claimName: coldflame-caves }
                - *secret
