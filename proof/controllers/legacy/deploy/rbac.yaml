apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: report-operator
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: report-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: report-operator }
subjects:
  - { kind: ServiceAccount, name: report-operator, namespace: report-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: report-operator
  namespace: analytics
rules:
  - apiGroups: [reports.example.com]
    resources: [reports]
    verbs: [list, watch, update]
  - apiGroups: [reports.example.com]
    resources: [reports/status]
    verbs: [patch]
  - apiGroups: [reports.example.com]
    resources: [reports/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [list, watch, create, patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: report-operator
  namespace: analytics
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: report-operator }
subjects:
  - { kind: ServiceAccount, name: report-operator, namespace: report-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: report-operator
  namespace: report-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: report-operator
  namespace: report-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: report-operator }
subjects:
  - { kind: ServiceAccount, name: report-operator, namespace: report-system }
