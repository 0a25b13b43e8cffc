# Scraping by the Prometheus Operator, under the job names that the alerts expect.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - service-monitor.yaml
