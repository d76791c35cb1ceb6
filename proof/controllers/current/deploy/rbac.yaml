apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: queue-operator
rules:
  - apiGroups: [queues.example.com]
    resources: [queues]
    verbs: [list, watch, patch]
  - apiGroups: [queues.example.com]
    resources: [queues/status, queues/finalizers]
    verbs: [update]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [list, watch, create, update]
  - apiGroups: [apps]
    resources: [statefulsets/scale]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [services]
    verbs: [list, watch, create, patch]
  - apiGroups: [""]
    resources: [pods, nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts, serviceaccounts/token, pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [deletecollection]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch, create, patch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [create]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [get, list]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: queue-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: queue-operator }
subjects:
  - { kind: ServiceAccount, name: queue-operator, namespace: queue-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: queue-operator
  namespace: queue-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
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
  name: queue-operator
  namespace: queue-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: queue-operator }
subjects:
  - { kind: ServiceAccount, name: queue-operator, namespace: queue-system }
