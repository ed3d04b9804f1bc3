# A shell on the lasting world's volume, for a restore. It starts once the world's own pod has gone.
apiVersion: v1
kind: Pod
metadata:
  name: coldflame-restore
spec:
  restartPolicy: Never
  securityContext:
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: shell
      image: busybox:1.37
      command: [sleep, 1d]
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: data, mountPath: /data }
  volumes:
    - name: data
      persistentVolumeClaim: { claimName: coldflame-world }
