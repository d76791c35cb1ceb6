import { readKnownApis } from "../../src/installs/apis.ts";
import { readInstalls } from "../../src/installs/read.ts";
import { Repository } from "../../src/installs/repository.ts";

export function read(dir, options = {}) {
  const repository = new Repository(dir);
  return readInstalls(repository, { named: [], ...options }, () => readKnownApis(repository).catalog);
}

export const find = (install, kind) => install.manifests.find(({ object }) => object.kind === kind);
export const names = (install) =>
  install.manifests.map(({ object }) => `${object.kind}/${object.metadata.name}`).sort();

export const deployment = (
  container = "image: example.com/widget:1",
  pod = "serviceAccountName: widget",
) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: widget
spec:
  template:
    spec:
      ${pod}
      containers:
        - name: manager
          ${container.replaceAll("\n", "\n          ")}
`;

export const role = (resource = "pods", name = "widget") => `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ${name}
rules:
  - apiGroups: [""]
    resources: [${resource}]
    verbs: [get]
`;

export const binding = (namespace = "widgets") => `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: widget
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget }
subjects:
  - { kind: ServiceAccount, name: widget, namespace: ${namespace} }
`;

export const crd = (plural = "widgets", description = "A widget.") => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${plural}.example.com
spec:
  group: example.com
  names: { kind: ${plural[0].toUpperCase()}${plural.slice(1, -1)}, plural: ${plural} }
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          description: ${description}
          properties:
            spec: { type: object }
      served: true
`;

export const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: widget\n";
export const stream = (...documents) => documents.join("---\n");
export const whole = (container?, pod?) => stream(deployment(container, pod), role(), binding());
