# Gateways and workers for stores that run elsewhere. docs/deployment.md says how to make the Secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - gateway.yaml
  - worker.yaml

images:
  - name: twinfeed
    newName: twinfeed # the image that you built from the Dockerfile and pushed
    newTag: latest

configMapGenerator:
  - name: twinfeed
    literals:
      - TWINFEED_LISTEN=:8080
      - TWINFEED_OPS_LISTEN=:9464

patches:
  - path: pod.yaml
    target: {kind: Deployment}
