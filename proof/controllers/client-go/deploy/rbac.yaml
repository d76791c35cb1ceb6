apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hibernator
rules:
  - apiGroups: [sleep.example.com]
    resources: [hibernations]
    verbs: [list, watch]
  - apiGroups: [sleep.example.com]
    resources: [hibernations/status]
    verbs: [update]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments/scale]
    verbs: [get, update]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [deletecollection]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [services]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hibernator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hibernator }
subjects:
  - { kind: ServiceAccount, name: hibernator, namespace: hibernator-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hibernator
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hibernator
  namespace: default
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: hibernator }
subjects:
  - { kind: ServiceAccount, name: hibernator, namespace: hibernator-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hibernator
  namespace: hibernator-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hibernator
  namespace: hibernator-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: hibernator }
subjects:
  - { kind: ServiceAccount, name: hibernator, namespace: hibernator-system }
