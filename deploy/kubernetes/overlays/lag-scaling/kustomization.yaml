# Scales the workers on their group's lag. Needs KEDA in the cluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../../base
  - scaled-object.yaml

patches:
  # Otherwise each apply would undo the scaling.
  - target: {kind: Deployment, name: stream-sentiment-worker}
    patch: |
      - {op: remove, path: /spec/replicas}
