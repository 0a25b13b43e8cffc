apiVersion: 1
providers:
  - name: stream-sentiment
    type: file
    options:
      path: /etc/grafana/dashboards
