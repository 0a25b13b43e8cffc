apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: stream-sentiment
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: stream-sentiment}
  endpoints:
    - {port: metrics, interval: 15s}
