apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-account.yaml
configMapGenerator:
  # A fixed name lets the kubelet swap the file in place, and linestamp reloads it with no restart.
  - name: linestamp-rules
    files:
      - rules.toml
    options:
      disableNameSuffixHash: true
