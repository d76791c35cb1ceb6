// Writes an operator of any size. Its one gap is that it may not watch nodes.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const RBAC = "rbac.authorization.k8s.io";
const KINDS = ["ConfigMap", "Secret", "Service", "Pod", "Node"];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** `calls` is the number of client calls in each package, and `roles` the number of roles in each install. */
export function generateProject(folder, { packages = 1, calls = 5, roles = 1, installs = 1 }) {
  const files = [
    ["go.mod", "module example.com/generated\n\ngo 1.27\n\nrequire sigs.k8s.io/controller-runtime v0.22.0\n"],
    ["main.go", mainSource(packages)],
    ...times(packages, (index) => [`internal/part${index}/reconciler.go`, reconcilerSource(index, calls)]),
    ...times(installs, (index) => [`deploy/site${index}/install.yaml`, installSource(`site${index}`, roles)]),
  ];
  for (const [name, content] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

function mainSource(packages) {
  return `package main

import (
	ctrl "sigs.k8s.io/controller-runtime"
${times(packages, (index) => `	"example.com/generated/internal/part${index}"`).join("\n")}
)

func main() {
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
${times(packages, (index) => `	part${index}.Add(mgr)`).join("\n")}
	mgr.Start(ctrl.SetupSignalHandler())
}
`;
}

function reconcilerSource(part, calls) {
  const step = (index) => `
func (r *Reconciler) step${index}(ctx context.Context, key client.ObjectKey) error {
	object := &corev1.${KINDS[index % KINDS.length]}{}
	if err := r.Get(ctx, key, object); err != nil {
		return client.IgnoreNotFound(err)
	}
	return nil
}
`;
  return `package part${part}

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Reconciler struct{ client.Client }

func Add(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Complete(&Reconciler{mgr.GetClient()})
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	return ctrl.Result{}, errors.Join(
${times(calls, (index) => `		r.step${index}(ctx, req.NamespacedName),`).join("\n")}
	)
}
${times(calls, step).join("")}`;
}

function installSource(namespace, roles) {
  const role = (index) => `---
apiVersion: ${RBAC}/v1
kind: ClusterRole
metadata: { name: ${namespace}-${index} }
rules:
  - apiGroups: [""]
    resources: [configmaps, secrets, services, pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
---
apiVersion: ${RBAC}/v1
kind: ClusterRoleBinding
metadata: { name: ${namespace}-${index} }
roleRef: { apiGroup: ${RBAC}, kind: ClusterRole, name: ${namespace}-${index} }
subjects: [{ kind: ServiceAccount, name: generated, namespace: ${namespace} }]
`;
  return `apiVersion: v1
kind: Namespace
metadata: { name: ${namespace} }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: generated, namespace: ${namespace} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: generated, namespace: ${namespace} }
spec:
  selector: { matchLabels: { app: generated } }
  template:
    metadata: { labels: { app: generated } }
    spec:
      serviceAccountName: generated
      containers: [{ name: manager, image: example.com/generated:1 }]
${times(roles, role).join("")}`;
}
