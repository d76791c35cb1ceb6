import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { loadAll, YAML11_SCHEMA } from "js-yaml";
import { expect, test } from "vitest";
import { markerLines, rolesYaml } from "../../src/report/roles.ts";
import { shellCommand } from "../../src/report/shell.ts";
import { CONTROL, hostileText, seeded } from "./sample.ts";

const grants = [
  { group: "", resource: "pods", verb: "watch" },
  { group: "", resource: "pods", verb: "get" },
  { group: "", resource: "pods", verb: "get", namespace: "ops" },
  { group: "coordination.k8s.io", resource: "leases", verb: "update", namespace: "ops", name: "lock" },
  { verb: "get", path: "/metrics" },
];

test("writes a role and a binding for each scope", () => {
  expect(
    rolesYaml("operator", grants, { kind: "ServiceAccount", name: "operator", namespace: "ops" }),
  ).toMatchInlineSnapshot(`
    "apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: operator
    rules:
      - apiGroups: [""]
        resources: [pods]
        verbs: [get, watch]
      - nonResourceURLs: ["/metrics"]
        verbs: [get]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: operator
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: operator
    subjects:
      - kind: ServiceAccount
        name: operator
        namespace: ops
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      name: operator
      namespace: ops
    rules:
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        resourceNames: [lock]
        verbs: [update]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      name: operator
      namespace: ops
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: operator
    subjects:
      - kind: ServiceAccount
        name: operator
        namespace: ops
    "
  `);
});

test("writes markers", () => {
  expect(markerLines(grants)).toEqual([
    '// +kubebuilder:rbac:groups="",resources=pods,verbs=get;watch',
    "// +kubebuilder:rbac:urls=/metrics,verbs=get",
    "// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,resourceNames=lock,verbs=update,namespace=ops",
  ]);
});

const awkward = fc.oneof(
  hostileText,
  fc.constantFrom("no", "On", "null", "~", "1e3", "0x1f", "12:30", "2001-01-01", "a:", "<<"),
);

test("any text is read back from a role as that text", async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      const grant = { group: text, resource: text, verb: text, name: text, namespace: text };
      const yaml = rolesYaml(text, [grant], { kind: "User", name: text });
      const [role, binding, ...others] = loadAll(yaml, { schema: YAML11_SCHEMA });
      expect(role.metadata).toEqual({ name: text, namespace: text });
      expect(role.rules).toEqual([{ apiGroups: [text], resources: [text], resourceNames: [text], verbs: [text] }]);
      expect(binding.subjects).toEqual([{ apiGroup: "rbac.authorization.k8s.io", kind: "User", name: text }]);
      expect(others).toEqual([]);
      expect(yaml + markerLines([grant])).not.toMatch(CONTROL);
    }),
    seeded,
  );
});

test("a real shell reads each word of a command back", async () => {
  const words = (await fc.sample(hostileText, seeded)).map((word) => word.replaceAll("\0", ""));
  const output = execFileSync("sh", ["-c", shellCommand(["printf", "%s\\0", ...words])], { encoding: "utf8" });
  expect(output.split("\0").slice(0, -1)).toEqual(words);
  expect(shellCommand(["kubectl", "get", "--as=system:node:a", "a,b"])).toBe("kubectl get --as=system:node:a a,b");
});
