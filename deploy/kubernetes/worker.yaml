apiVersion: apps/v1
kind: Deployment
metadata:
  name: twinfeed-worker
spec:
  replicas: 2
  selector:
    matchLabels: &worker {app.kubernetes.io/name: twinfeed, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: *worker
    spec:
      containers:
        - name: twinfeed
          args: [serve, --role, worker]
