import { describe, expect, test } from "vitest";
import { account, rule } from "../kube/objects.ts";
import { findingsOf, granting, inNamespace, linesOf, need } from "./surveys.ts";

const other = granting([rule("get", "services")]);
const severities = (...specs) => findingsOf(...specs).map(({ severity }) => severity);
const off = { gate: { state: "off", settings: ["--nodes"] } };

test.each([
  [{ kind: "cluster" }, "app", ["error"]],
  [{ kind: "cluster" }, undefined, []],
  [{ kind: "namespace", name: "app" }, "app", []],
  [{ kind: "namespace", name: "shop" }, "app", ["error"]],
  [{ kind: "watched", namespaces: ["app"] }, "app", []],
  [{ kind: "watched", namespaces: ["app", "shop"] }, "app", []],
  [{ kind: "watched", namespaces: ["shop"] }, "app", ["error"]],
  [{ kind: "watched" }, "app", ["warning"]],
  [{ kind: "unknown" }, "app", []],
])("scope %j, granted in %s: %j", (scope, namespace, expected) => {
  const objects = granting([rule("list", "pods")], namespace);
  expect(severities({ objects, needs: [need("list pods", { scope })] })).toEqual(expected);
});

test.each([
  ["a", []],
  ["b", ["error"]],
  [true, ["note"]],
  [undefined, ["error"]],
])("name %s against a rule for a alone: %j", (name, expected) => {
  const objects = granting([rule("get", "pods", "", "a")]);
  expect(severities({ objects, needs: [need("get pods", { name })] })).toEqual(expected);
});

test.each([
  [{ scope: { kind: "unknown" } }, "error"],
  [{ conditional: true }, "error"],
  [{ doubt: "a refusal is tolerated" }, "warning"],
  [{ gate: { state: "unsure", settings: ["$MODE"] } }, "warning"],
  [off, "warning"],
])("%j, granted nowhere: %s", (rest, expected) => {
  expect(severities({ objects: other, needs: [need("list pods", rest)] })).toEqual([expected]);
});

test("one finding covers all verbs, lines and installs, and says where to look", () => {
  const cached = { cause: "cached-read", location: { file: "nodes.go", line: 5 } };
  const needs = [need("list nodes", { doubt: "maybe" }), need("list nodes", cached), need("watch nodes", cached)];
  const objects = granting([rule("get", "pods"), rule("get", "nodes")]);
  const grants = ["list", "watch"].map((verb) => ({ group: "", resource: "nodes", verb }));
  const good = { path: "good", needs, objects: granting([rule("*", "nodes")]) };
  expect(findingsOf({ objects, needs }, { path: "copy", objects, needs }, good)).toMatchObject([
    {
      message: "operator may not list or watch nodes",
      installs: ["chart", "copy"].map((path) => ({ path, subject: account, grants })),
      permissions: grants,
      location: cached.location,
      related: [
        { file: "chart/ClusterRole.yaml", line: 2, message: "granted get" },
        { file: "good/ClusterRole.yaml", message: "good does grant it" },
        { file: "main.go", message: "also needs to list nodes" },
      ],
      impact: expect.stringContaining('cannot list resource "nodes" in API group "" at the cluster scope'),
      remedy: "add list and watch to that rule (rbacheck fix)",
    },
  ]);
});

test("an install is never listed under a permission that it has", () => {
  const needs = [need("list nodes"), need("watch nodes")];
  const found = findingsOf({ objects: other, needs }, { path: "b", objects: granting([rule("list", "nodes")]), needs });
  expect(found.map(({ installs, permissions }) => [installs.map(({ path }) => path), permissions.length])).toEqual([
    [["chart"], 2],
    [["b"], 1],
  ]);
});

test("grants are as narrow as the needs", () => {
  const lock = { ...inNamespace("app"), name: "lock" };
  const needs = [
    need("get configmaps", lock),
    need("update configmaps", lock),
    need("get configmaps", inNamespace("app")),
  ];
  expect(findingsOf({ objects: other, needs })[0].installs[0].grants).toEqual([
    { group: "", resource: "configmaps", verb: "get", namespace: "app" },
    { group: "", resource: "configmaps", verb: "update", namespace: "app", name: "lock" },
  ]);
});

test("a fixed namespace may be the one to install in, unless the install's own is known", () => {
  const needs = [need("list pods", inNamespace("shop"))];
  const within = (namespace) => severities({ namespace, objects: granting([rule("list", "pods")], namespace), needs });
  expect([within("operator-system"), within("app")]).toEqual([["warning"], ["error"]]);
});

test("a node has what the Node authorizer gives", () => {
  const needs = [
    need("list services"),
    need("get nodes", { name: true }),
    need("list pods", { selectsNode: true }),
    need("update leases.coordination.k8s.io", { name: true, scope: { kind: "unknown" } }),
    need("get secrets", { ...inNamespace("app"), name: true }),
    need("list configmaps", { ...inNamespace("kube-system"), name: "settings" }),
  ];
  expect(linesOf({ subject: { kind: "Group", name: "system:nodes" }, needs })).toEqual([
    "error missing-permission: system:nodes may not list configmaps",
  ]);
});

test.each([
  [[rule("get", "services")], ["escalation"]],
  [[rule("create", "tokenreviews,subjectaccessreviews", "authentication.k8s.io,authorization.k8s.io")], []],
  [[rule("bind", "clusterroles", "rbac.authorization.k8s.io", "system:auth-delegator")], []],
  [[rule("bind", "clusterroles", "rbac.authorization.k8s.io", "view")], ["escalation"]],
])("binding a default role while holding %j: %j", (rules, expected) => {
  const { location, chain, gate, scope } = need("get pods");
  const boundRoles = [{ kind: "ClusterRole", name: "system:auth-delegator", location, chain, gate, scope }];
  expect(findingsOf({ objects: granting(rules), workload: { boundRoles } }).map(({ rule }) => rule)).toEqual(expected);
});

describe("settings", () => {
  const withNodes = granting([rule("get", "services"), rule("list", "nodes")]);
  const needs = [need("list nodes")];
  const conditional = [need("list nodes", { conditional: true })];

  test("a flag that is off is one warning, unless the install can grant what it needs", () => {
    const base = { objects: other, needs: [need("list nodes", off), need("list pods", off)] };
    expect(linesOf(base)).toEqual([
      "warning missing-permission: if --nodes is changed, operator may not list nodes or pods",
    ]);
    const couldGrant = ({ resource }) => (resource === "pods" ? { file: "role.yaml", line: 1 } : undefined);
    expect(linesOf({ ...base, couldGrant }, { variant: "nodes=true", objects: withNodes, needs })).toEqual([]);
  });

  test("a value that switches code on without its grant is an error that names the value", () => {
    const found = findingsOf(
      { objects: other, needs: [need("list nodes", off)] },
      { variant: "nodes=true", objects: other, needs, args: ["--nodes"] },
    );
    expect(found).toMatchObject([
      { severity: "error", installs: [{ variant: "nodes=true" }], condition: "only with nodes=true" },
    ]);
  });

  test("a gap of the default is not repeated", () => {
    const [finding] = findingsOf({ objects: other, needs }, { variant: "a=true", objects: other, needs });
    expect(finding.installs).toHaveLength(1);
  });

  test.each([
    [conditional, "warning missing-permission: without nodes=true, operator may not list nodes"],
    [needs, "error missing-permission: operator may not list nodes"],
  ])("a grant under a value that cannot be tied to the code (%#)", (needs, line) => {
    expect(linesOf({ objects: other, needs }, { variant: "nodes=true", objects: withNodes, needs })).toEqual([line]);
  });

  test.each([
    [needs, [], ["warning"]],
    [conditional, [], ["note"]],
    [needs, ["--other"], ["error"]],
  ])("a value that drops a rule (%#)", (needs, args, expected) => {
    expect(severities({ objects: withNodes, needs }, { variant: "nodes=false", objects: other, needs, args })).toEqual(
      expected,
    );
  });

  test("a value that hands RBAC over is no bug", () => {
    expect(linesOf({ objects: withNodes, needs }, { variant: "rbac.create=false", needs })).toEqual([]);
  });
});
