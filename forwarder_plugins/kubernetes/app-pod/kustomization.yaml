apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - deployment.yaml
images:
  - name: linestamp
    newName: registry.example.com/linestamp
    newTag: 0.1.0
configMapGenerator:
  - name: fluent-bit
    files:
      - fluent-bit.yaml
