apiVersion: apps/v1
kind: Deployment
metadata:
  name: twinfeed-gateway
spec:
  replicas: 3
  selector:
    matchLabels: &gateway {app.kubernetes.io/name: twinfeed, app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: *gateway
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *gateway
      containers:
        - name: twinfeed
          args: [serve, --role, gateway]
          lifecycle:
            # Keeps serving while the Service takes the pod out.
            preStop:
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: twinfeed
spec:
  selector: {app.kubernetes.io/name: twinfeed, app.kubernetes.io/component: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: twinfeed-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: twinfeed, app.kubernetes.io/component: gateway}
