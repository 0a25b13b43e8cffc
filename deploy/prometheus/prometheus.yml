global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

# The alerts know the two jobs by these names.
scrape_configs:
  - job_name: stream-sentiment-worker
    # The name resolves to every replica of a scaled service.
    dns_sd_configs:
      - {names: [worker], type: A, port: 9108, refresh_interval: 5s}
  - job_name: stream-sentiment-trainer
    static_configs:
      - targets: ["trainer:9109"]
