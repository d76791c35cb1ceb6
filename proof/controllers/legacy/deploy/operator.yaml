apiVersion: v1
kind: Namespace
metadata:
  name: report-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: report-operator
  namespace: report-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: report-operator
  namespace: report-system
spec:
  selector:
    matchLabels: { app: report-operator }
  template:
    metadata:
      labels: { app: report-operator }
    spec:
      serviceAccountName: report-operator
      containers:
        - name: report-operator
          image: example.com/report-operator:1
          command: [/report-operator]
          args: [--enable-leader-election]
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            - name: WATCH_NAMESPACE
              value: analytics
            - name: PRUNE_FAILED_PODS
              value: "true"
---
apiVersion: v1
kind: Namespace
metadata:
  name: analytics
