apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: logging
resources:
  - ../base
  - daemonset.yaml
  - rbac.yaml
images:
  - name: linestamp
    newName: registry.example.com/linestamp
    newTag: 0.1.0
configMapGenerator:
  - name: fluent-bit
    files:
      - fluent-bit.yaml
