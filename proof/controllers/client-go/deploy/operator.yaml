apiVersion: v1
kind: Namespace
metadata:
  name: hibernator-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hibernator
  namespace: hibernator-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hibernator
  namespace: hibernator-system
spec:
  selector:
    matchLabels: { app: hibernator }
  template:
    metadata:
      labels: { app: hibernator }
    spec:
      serviceAccountName: hibernator
      containers:
        - name: hibernator
          image: example.com/hibernator:1
          command: [/hibernator]
          args: ["--namespace=$(POD_NAMESPACE)"]
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
