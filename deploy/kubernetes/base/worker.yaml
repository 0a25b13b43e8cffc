apiVersion: apps/v1
kind: Deployment
metadata:
  name: stream-sentiment-worker
  labels: {app.kubernetes.io/component: worker}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: stream-sentiment
          args: [worker, --metrics-address, "0.0.0.0:9108"]
          envFrom: &settings
            - configMapRef: {name: stream-sentiment}
            # For the store's credentials, such as AWS_ACCESS_KEY_ID.
            - secretRef: {name: stream-sentiment-store, optional: true}
          ports:
            - {name: metrics, containerPort: 9108}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources: &resources
            # A worker uses one core. A CPU limit would only throttle it in mid-transaction.
            requests: {cpu: 500m, memory: 384Mi}
            limits: {memory: 1Gi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: &mounts
            - {name: tmp, mountPath: /tmp}
            - {name: kafka, mountPath: /etc/stream-sentiment, readOnly: true}
            - {name: models, mountPath: /var/lib/stream-sentiment, readOnly: true}
      initContainers:
        # The trainer makes the store, and to a worker a missing one is an error.
        - name: await-store
          image: stream-sentiment
          command: [sh, -c, "until stream-sentiment models list; do sleep 2; done"]
          envFrom: *settings
          resources: *resources
          securityContext: *confined
          volumeMounts: *mounts
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}
        - name: kafka
          secret: {secretName: stream-sentiment-kafka, defaultMode: 288} # 0440
        - name: models
          persistentVolumeClaim: {claimName: stream-sentiment-models}
---
# Only for Prometheus, which must also see the pods that are not ready.
apiVersion: v1
kind: Service
metadata:
  name: stream-sentiment-worker
  labels: {app.kubernetes.io/component: worker}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: worker}
  ports:
    - {name: metrics, port: 9108, targetPort: metrics}
