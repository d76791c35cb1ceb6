apiVersion: v1
kind: Namespace
metadata:
  name: queue-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: queue-operator
  namespace: queue-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: queue-operator
  namespace: queue-system
spec:
  selector:
    matchLabels: { app: queue-operator }
  template:
    metadata:
      labels: { app: queue-operator }
    spec:
      serviceAccountName: queue-operator
      containers:
        - name: queue-operator
          image: example.com/queue-operator:1
          command: [/queue-operator]
          args: [--leader-elect, "--metrics-bind-address=127.0.0.1:8080"]
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
