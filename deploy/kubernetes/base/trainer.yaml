apiVersion: apps/v1
kind: Deployment
metadata:
  name: stream-sentiment-trainer
  labels: {app.kubernetes.io/component: trainer}
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels: {app.kubernetes.io/component: trainer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: trainer}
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
        - name: trainer
          image: stream-sentiment
          args: [trainer, --metrics-address, "0.0.0.0:9109"]
          envFrom:
            - configMapRef: {name: stream-sentiment}
            # For the store's credentials, such as AWS_ACCESS_KEY_ID.
            - secretRef: {name: stream-sentiment-store, optional: true}
          ports:
            - {name: metrics, containerPort: 9109}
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
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: kafka, mountPath: /etc/stream-sentiment, readOnly: true}
            - {name: models, mountPath: /var/lib/stream-sentiment}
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
  name: stream-sentiment-trainer
  labels: {app.kubernetes.io/component: trainer}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/component: trainer}
  ports:
    - {name: metrics, port: 9109, targetPort: metrics}
