# The model store. The trainer writes it and every worker reads it, whatever their nodes.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: stream-sentiment-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 2Gi}
