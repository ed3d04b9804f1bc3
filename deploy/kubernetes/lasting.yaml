# One lasting world. Its key is on the volume, so its fingerprint outlives the pod.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: coldflame-world
spec:
  # Use block storage: SQLite's write-ahead log does not work on a network file system.
  accessModes: [ReadWriteOncePod]
  resources:
    requests: { storage: 10Gi }
---
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: coldflame-world
spec:
  # A Fleet of one, as Agones replaces a Fleet's crashed server and never a lone one. Do not allocate it: Agones
  # leaves an allocated server as it is when the Fleet is upgraded or scaled down.
  replicas: 1
  # The volume and the port take one pod at a time.
  strategy: { type: Recreate }
  template:
    spec:
      ports:
        - name: game
          portPolicy: Static
          hostPort: 11999
          containerPort: 11999
          protocol: UDP
      health:
        initialDelaySeconds: 120
        periodSeconds: 5
        failureThreshold: 3
      # The server saves and stops on SIGTERM, so a node can be drained.
      eviction: { safe: Always }
      counters:
        players: { count: 0, capacity: 500 }
      template:
        metadata:
          labels: { coldflame/lasting-world: coldflame-world }
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "11998"
        spec:
          terminationGracePeriodSeconds: 70
          # A Service named coldflame-something would otherwise set COLDFLAME_ variables.
          enableServiceLinks: false
          securityContext:
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: coldflame
              image: coldflame:0.1.0
              env:
                - { name: COLDFLAME_LOG_FORMAT, value: json }
                # A folder of the server's own, as it cannot make the volume's root private.
                - { name: COLDFLAME_SERVER_DATA_DIR, value: /data/world }
                - { name: COLDFLAME_SERVER_MAX_PLAYERS, value: "500" }
                - { name: COLDFLAME_NETWORK_THREADS, value: "2" }
              resources:
                # A limit on CPU would throttle the tick.
                requests: { cpu: "1", memory: 512Mi }
                limits: { memory: 2Gi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /data }
          volumes:
            - name: data
              persistentVolumeClaim: { claimName: coldflame-world }
