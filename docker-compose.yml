# `docker compose up`, then open http://127.0.0.1:3000. docs/deploying.md has the rest.
name: stream-sentiment

x-product: &product
  # With no image name, each service gets one of its own, all made of the same cached layers.
  build:
    context: .
    dockerfile: deploy/image/Dockerfile
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 60s
  depends_on:
    kafka: {condition: service_healthy}

x-settings: &settings
  STREAM_SENTIMENT_BOOTSTRAP_SERVERS: kafka:19092

x-probe: &probe
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    # Any KAFKA_* variable makes this image drop its default configuration, so this is all of it.
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: HOST://:9092,CONTAINERS://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,CONTAINERS://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      # As many workers as partitions can share a topic.
      KAFKA_NUM_PARTITIONS: "6"
    healthcheck:
      <<: *probe
      interval: 15s
      test:
        - CMD
        - /opt/kafka/bin/kafka-broker-api-versions.sh
        - --bootstrap-server
        - kafka:19092

  worker:
    <<: *product
    command: [worker]
    environment:
      <<: *settings
      STREAM_SENTIMENT_STORE: /var/lib/stream-sentiment/models
      STREAM_SENTIMENT_METRICS_ADDRESS: 0.0.0.0:9108
      # Handed on from your shell or .env file, if set there.
      STREAM_SENTIMENT_TRACK:
    volumes: ["models:/var/lib/stream-sentiment:ro"]
    depends_on:
      kafka: {condition: service_healthy}
      # The trainer makes the store.
      trainer: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9108/readyz')"]

  trainer:
    <<: *product
    command: [trainer]
    environment:
      <<: *settings
      STREAM_SENTIMENT_STORE: /var/lib/stream-sentiment/models
      STREAM_SENTIMENT_METRICS_ADDRESS: 0.0.0.0:9109
      STREAM_SENTIMENT_INTERVAL: "60"
    volumes: ["models:/var/lib/stream-sentiment"]
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9109/readyz')"]

  feed:
    <<: *product
    command: [feed, demo]
    # A forgotten feed should not come back after a reboot and fill the disk.
    restart: on-failure
    environment:
      <<: *settings
      STREAM_SENTIMENT_RATE: "50"

  bluesky:
    <<: *product
    profiles: [bluesky]
    restart: on-failure
    command: [feed, bluesky]
    environment:
      <<: *settings
      STREAM_SENTIMENT_CURSOR_FILE: /var/lib/stream-sentiment/cursor.json
    volumes: ["bluesky:/var/lib/stream-sentiment"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    image: grafana/grafana:12.3.1
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone on this machine may look, and there is no administrator with a known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/stream-sentiment.json
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  models:
  bluesky:
  prometheus:
  grafana:
