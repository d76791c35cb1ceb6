import { describe, expect, test } from "vitest";
import { isDefault, Policy } from "../../src/kube/policy.ts";
import { uncovered } from "../../src/kube/rule.ts";
import { isNode } from "../../src/kube/subject.ts";
import { account, binding, role, rule } from "./objects.ts";

const getPods = { verb: "get", group: "", resource: "pods", namespace: "app", name: "p" };
const reader = role("reader", [rule("list", "nodes"), rule("get", "pods")]);

test("tells the binding, role and rule that allow a request", () => {
  const bound = binding(reader, [account]);
  const held = new Policy([reader, bound]).allowedBy(account, getPods);
  expect([held.binding.object, held.role, held.index]).toEqual([bound, reader, 1]);
  expect(isDefault(held.role)).toBe(false);
});

test.each([
  [{ kind: "ServiceAccount", name: "operator" }, "app", true],
  [{ kind: "ServiceAccount", name: "operator" }, undefined, false],
  [{ ...account, namespace: "other" }, "app", false],
  [{ kind: "User", name: "system:serviceaccount:app:operator" }, undefined, true],
  [{ kind: "User", name: "operator" }, undefined, false],
  [{ kind: "User", name: "*" }, undefined, false],
  [{ kind: "Group", name: "system:serviceaccounts" }, undefined, true],
  [{ kind: "Group", name: "system:serviceaccounts:app" }, undefined, true],
  [{ kind: "Group", name: "system:serviceaccounts:other" }, undefined, false],
  [{ kind: "Group", name: "system:authenticated" }, undefined, true],
  [account, "other", false],
])("subject %j bound in %s allows: %s", (subject, namespace, allowed) => {
  const policy = new Policy([reader, binding(reader, [subject], namespace)]);
  expect(policy.allowedBy(account, getPods) !== undefined).toBe(allowed);
});

describe("aggregation", () => {
  const labelled = (name, labels, rules) => role(name, rules, undefined, { metadata: { name, labels } });
  const aggregate = (selector) =>
    role("all", [rule("get", "secrets")], undefined, { aggregationRule: { clusterRoleSelectors: [selector] } });
  const resources = (objects, name) =>
    new Policy(objects).roleRules({ kind: "ClusterRole", name }).flatMap(({ rule }) => rule.resources);
  const part = labelled("part", { tier: "a" }, [rule("get", "widgets")]);

  test.each([
    [{ matchLabels: { tier: "a" } }, ["widgets"]],
    [{ matchLabels: { tier: "b" } }, ["secrets"]],
    [{ matchExpressions: [{ key: "tier", operator: "In", values: ["a", "b"] }] }, ["widgets"]],
    [{ matchExpressions: [{ key: "tier", operator: "Exists" }] }, ["widgets"]],
    [
      { matchLabels: { tier: "a" }, matchExpressions: [{ key: "tier", operator: "NotIn", values: ["a"] }] },
      ["secrets"],
    ],
  ])("%j gives %j", (selector, expected) => {
    expect(resources([aggregate(selector), part], "all")).toEqual(expected);
  });

  test("what joins view reaches admin", () => {
    const viewer = labelled("v", { "rbac.authorization.k8s.io/aggregate-to-view": "true" }, [rule("get", "widgets")]);
    expect(resources([viewer], "admin")).toEqual(expect.arrayContaining(["widgets", "secrets", "rolebindings"]));
  });

  test("roles that select each other end", () => {
    const [a, b] = ["a", "b"].map((name) => ({
      ...aggregate({ matchLabels: { tier: "a" } }),
      metadata: { name, labels: { tier: "a" } },
    }));
    expect(resources([a, b, part], "a")).toEqual(["widgets"]);
  });
});

test("the defaults give an account discovery and self-reviews, and an anonymous user the version", () => {
  const policy = new Policy([]);
  const anonymous = { kind: "User", name: "system:anonymous" };
  const may = (subject, path) => policy.urlAllowedBy(subject, { verb: "get", path }) !== undefined;
  expect([
    may(account, "/apis/apps/v1"),
    may(account, "/"),
    may(anonymous, "/version"),
    may(anonymous, "/api"),
  ]).toEqual([true, false, true, false]);
  const review = (resource) =>
    policy.allowedBy(account, { verb: "create", group: "authorization.k8s.io", resource, namespace: "" });
  expect(isDefault(review("selfsubjectaccessreviews").role)).toBe(true);
  expect(review("subjectaccessreviews")).toBeUndefined();
  expect(new Policy([], { defaults: false }).rulesOf(account)).toEqual([]);
});

test.each([
  [[rule("get", "pods"), rule("list", "pods")], rule("get,list", "pods"), 0],
  [[rule("get,list,watch,create,update,patch,delete,deletecollection", "pods")], rule("*", "pods"), 1],
  [[rule("get", "*/status")], rule("get", "pods,pods/status"), 1],
  [[rule("get", "pods", "", "a")], rule("get", "pods"), 1],
  [[rule("get", "pods", "", "")], rule("get", "pods"), 1],
  [[rule("get", "pods")], rule("get", "pods", "", "a,b"), 0],
])("holding %j, a role with %j has %i uncovered", (held, wanted, count) => {
  expect(uncovered(held, [wanted])).toHaveLength(count);
});

test.each([
  [{ kind: "Group", name: "system:nodes" }, true],
  [{ kind: "User", name: "system:node:a" }, true],
  [{ kind: "User", name: "system:node:a", groups: [] }, false],
  [{ kind: "User", name: "agent", groups: ["system:nodes"] }, false],
  [account, false],
])("%j is a node: %s", (subject, expected) => {
  expect(isNode(subject)).toBe(expected);
});

test.each([null, "text", 3, [null], [{ verbs: "get" }], [[]], { verbs: [] }])(
  "rules or subjects of %j grant nothing",
  (junk) => {
    const broken = [role("reader", junk), binding(reader, [account]), { ...binding(reader, junk), roleRef: junk }];
    expect(new Policy(broken).allowedBy(account, getPods)).toBeUndefined();
  },
);
