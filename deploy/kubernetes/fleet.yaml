# Short-lived worlds. Each is new, with a key of its own, and goes two minutes after it was last in use.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: coldflame
spec:
  # The autoscaler sets `replicas`.
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 11999
          protocol: UDP
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      # A drain ends the node's worlds, and so may a cluster autoscaler, unless this is OnUpgrade.
      eviction: { safe: Always }
      counters:
        players: { count: 0, capacity: 64 }
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "11998"
        spec:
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
                - { name: COLDFLAME_SERVER_MAX_PLAYERS, value: "64" }
                - { name: COLDFLAME_SERVER_STOP_WHEN_EMPTY_SECONDS, value: "120" }
                - { name: COLDFLAME_NETWORK_THREADS, value: "1" }
              resources:
                # A limit on CPU would throttle the tick.
                requests: { cpu: 250m, memory: 256Mi }
                limits: { memory: 512Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /data }
          volumes:
            - name: data
              emptyDir: { sizeLimit: 1Gi }
