import { expect, test } from "vitest";
import { account, binding, role, rule } from "../kube/objects.ts";
import { findingsOf, granting, inNamespace, linesOf, need } from "./surveys.ts";

const needs = [need("list pods"), need("list nodes")];
const rules = [rule("list", "pods,nodes")];
const good = granting(rules);

test("a broken binding is one finding, with the identity that suffers and what it loses", () => {
  const objects = granting(rules, undefined, { ...account, namespace: undefined });
  expect(findingsOf({ objects, needs: [...needs, need("get secrets")] })).toMatchObject([
    {
      rule: "rejected-manifest",
      severity: "error",
      installs: [{ subject: account }],
      permissions: [{ resource: "nodes" }, { resource: "pods" }],
    },
    { permissions: [{ resource: "secrets" }] },
  ]);
});

test("a raw install's names and namespaces need not line up", () => {
  const objects = [
    ...granting([rule("list", "nodes")], undefined, { kind: "ServiceAccount", name: "operator" }),
    ...granting([rule("list", "pods")], "system", { ...account, namespace: "system" }),
  ];
  const subject = { ...account, name: "shop-operator" };
  expect(
    linesOf({
      raw: true,
      subject,
      objects,
      needs: [need("list nodes"), need("list pods", inNamespace("shop")), need("watch nodes")],
    }),
  ).toEqual(["error missing-permission: shop-operator may not watch nodes"]);
});

test("a partial install is one warning", () => {
  expect(linesOf({ partial: true, objects: granting([rule("get", "pods")]), needs })).toEqual([
    "warning unseen-grants: part of the install could not be read, so operator may not list nodes or pods",
  ]);
});

test.each([
  ["a default role", binding(role("system:auth-delegator"), [account])],
  ["a platform's role", binding(role("system:openshift:scc:anyuid"), [account])],
  [
    "a monitoring account",
    binding(good[0], [{ kind: "ServiceAccount", name: "prometheus-k8s", namespace: "monitoring" }], "app"),
  ],
  ["an editor role", role("widget-editor-role", [rule("*", "*")])],
  [
    "other projects' words",
    role("extra", [
      rule("use,approve,scrape", "pod,nodes", "metrics.k8s.io"),
      rule("get", "pods,deployments", ",apps"),
    ]),
  ],
])("%s is fine", (_, object) => {
  expect(linesOf({ objects: [...good, object], needs })).toEqual([]);
});

test.each([
  [rule("lsit", "deployments", "apps"), "lsit", "list"],
  [rule("LIST", "deployments", "apps"), "LIST", "list"],
  [rule("list", "deployment", "apps"), "deployment", "deployments"],
  [rule("list", "Deployments", "apps"), "Deployments", "deployments"],
  [rule("list", "deployments", "apps/v1"), "apps/v1", "apps"],
  [rule("list", "deployments", "app"), "app", "apps"],
  [rule("list", "deployments"), "", "apps"],
])("%j is misspelt", (misspelt, written, meant) => {
  const message = `misspelt-rule: ClusterRole operator has "${written}" where "${meant}" is meant`;
  const objects = granting([misspelt]);
  expect(linesOf({ objects })).toEqual([`note ${message}`]);
  expect(linesOf({ objects, needs: [need("list deployments.apps")] })).toEqual([
    `error ${message}, so operator may not list deployments.apps`,
  ]);
});

test("the Role for leader election is not blamed for what the ClusterRole lacks", () => {
  const lock = granting([rule("get,create", "configmaps,events"), rule("get", "leases", "coordination.k8s.io")], "app");
  const found = findingsOf({ objects: [...good, ...lock], needs: [need("create configmaps"), need("create events")] });
  expect(found.map(({ message }) => message)).toEqual([
    "operator may not create configmaps cluster-wide",
    "operator may not create events cluster-wide",
  ]);
});

test("a rejection is reported once, and for a variant only if the default is sound", () => {
  const objects = [...good, role("extra", [{ verbs: ["get"] }])];
  const variants = (...specs) => findingsOf(...specs).map(({ installs }) => installs.map(({ variant }) => variant));
  expect(variants({ objects, needs }, { variant: "a=true", objects, needs })).toEqual([[undefined]]);
  expect(variants({ objects: good, needs }, { variant: "a=true", objects, needs })).toEqual([["a=true"]]);
});

test("an account that lacks nearly everything is one warning, since the link may be wrong", () => {
  const many = ["pods", "services", "secrets", "configmaps", "endpoints", "nodes"].map((name) => need(`list ${name}`));
  const objects = granting([rule("delete", "events")]);
  const rulesOf = (needs) => findingsOf({ objects, needs }).map(({ severity, rule }) => `${severity} ${rule}`);
  expect(rulesOf(many)).toEqual(["warning unseen-grants"]);
  expect(rulesOf(many.slice(1))).toEqual(Array(5).fill("error missing-permission"));
});
