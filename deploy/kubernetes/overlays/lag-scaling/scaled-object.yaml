apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: stream-sentiment-worker
spec:
  scaleTargetRef:
    name: stream-sentiment-worker
    envSourceContainerName: worker
  minReplicaCount: 1
  # KEDA also stops at the number of partitions.
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Every change is a rebalance, so shrink slowly.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 120}]
  triggers:
    # KEDA does not read client.properties. For TLS or SASL, add an authenticationRef.
    - type: kafka
      metadata:
        bootstrapServersFromEnv: STREAM_SENTIMENT_BOOTSTRAP_SERVERS
        consumerGroupFromEnv: STREAM_SENTIMENT_GROUP_ID
        topicFromEnv: STREAM_SENTIMENT_INPUT_TOPIC
        # Records behind, for each worker.
        lagThreshold: "200000"
        offsetResetPolicy: earliest
