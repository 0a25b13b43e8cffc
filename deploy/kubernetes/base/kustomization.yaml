apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - worker.yaml
  - trainer.yaml
  - store.yaml

labels:
  - pairs: {app.kubernetes.io/name: stream-sentiment}
    includeSelectors: true

# No image is published: build deploy/image/Dockerfile, and set newName to your registry's copy.
images:
  - name: stream-sentiment
    newTag: 0.1.0

# Generated names end in a hash of the content, so a change restarts the pods.
configMapGenerator:
  - name: stream-sentiment
    literals:
      - STREAM_SENTIMENT_BOOTSTRAP_SERVERS=kafka:9092
      - STREAM_SENTIMENT_INPUT_TOPIC=tweets
      - STREAM_SENTIMENT_OUTPUT_TOPIC=sentiment
      - STREAM_SENTIMENT_GROUP_ID=stream-sentiment.sentiment
      - STREAM_SENTIMENT_STORE=/var/lib/stream-sentiment/models
      - STREAM_SENTIMENT_KAFKA_CONFIG=/etc/stream-sentiment/client.properties
      - STREAM_SENTIMENT_LOG_FORMAT=json

secretGenerator:
  - name: stream-sentiment-kafka
    files: [client.properties]
