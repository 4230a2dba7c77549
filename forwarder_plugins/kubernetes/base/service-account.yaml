# Bind this to a role with aws/sidecar-policy.json, through EKS Pod Identity or IRSA.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: linestamp
