import { expect, test } from "vitest";
import { formerAccount, likeliest } from "../../src/cluster/stuck/suspects.ts";
import { Policy } from "../../src/kube/policy.ts";

const widgets = { group: "shop.acme.io", plural: "widgets", kind: "Widget" };
const secrets = { group: "", plural: "secrets", kind: "Secret" };

/** A Deployment with its own account, which may update these resources of this group. */
function operator(name, container, group = "other.io", resources = ["things", "things/status"]) {
  const spec = { template: { spec: { serviceAccountName: name, containers: [{ name: "main", ...container }] } } };
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
  const subjects = [{ kind: "ServiceAccount", name, namespace: "ops" }];
  return {
    ref: { resource: "deployments.apps", name, namespace: "ops" },
    object: { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, namespace: "ops" }, spec },
    rbac: [
      { ...rbac, kind: "ClusterRole", rules: [{ apiGroups: [group], resources, verbs: ["update"] }] },
      { ...rbac, kind: "ClusterRoleBinding", roleRef: { kind: "ClusterRole", name }, subjects },
    ],
  };
}

const manager = { command: ["/manager"] };
const owner = operator("store", manager, "shop.acme.io", ["widgets", "widgets/status"]);
const bystanders = [
  operator("unrelated", manager),
  operator("consumer", { image: "example.com/consumer" }, "shop.acme.io", ["widgets"]),
  operator("admin", { image: "example.com/admin" }, "*", ["*"]),
  operator("kustomize-controller", { image: "example.com/kustomize-controller" }),
];
const own = { type: widgets, finalizer: "shop.acme.io/cleanup", managers: ["manager"], statusManagers: [] };
const policyOf = (workloads) => new Policy(workloads.flatMap(({ rbac }) => rbac));

test.for([
  ["the one that writes the status, among those called manager", own, [owner], "store"],
  ["nobody, when only users of the resource and other managers are left", own, [], undefined],
  ["the one that has lost its roles", own, [{ ...owner, rbac: [] }], "store"],
  ["not the tool that applied the YAML", { ...own, managers: ["kustomize-controller"] }, [], undefined],
  [
    "not the resource's controller, for a third party's finalizer",
    { ...own, finalizer: "backup.io/x" },
    [owner],
    undefined,
  ],
  ["the controller of the finalizer's domain, on a built-in kind", { ...own, type: secrets }, [owner], "store"],
  [
    "the image that is named like the field manager",
    { ...own, finalizer: "backup.io/x", managers: ["saver"] },
    [owner, operator("nightly", { image: "registry.test:5000/team/saver:v2@sha256:00" })],
    "nightly",
  ],
])("the controller is %s", ([, clue, others, expected]) => {
  const workloads = [...bystanders, ...others];
  expect(likeliest(clue, workloads, policyOf(workloads)).map(({ workload }) => workload.ref.name)).toEqual(
    expected ? [expected] : [],
  );
});

test("a binding that is left names the account of a controller that is gone", () => {
  expect(formerAccount(own, policyOf([...bystanders, owner]))?.name).toBe("store");
  expect(formerAccount(own, policyOf(bystanders))).toBeUndefined();
});
