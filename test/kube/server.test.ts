// Holds the authorizer to a real API server. The requests are real ones: `can-i` answers some of them wrongly.
import * as fc from "fast-check";
import pLimit from "p-limit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Policy } from "../../src/kube/policy.ts";
import { userName } from "../../src/kube/subject.ts";
import { rejectionsOf } from "../../src/kube/validation.ts";
import { controlPlanePrograms, startControlPlane, waitFor } from "../support/control-plane.mjs";
import { describeWith } from "../support/suite.ts";
import { binding, role, rule } from "./objects.ts";

const namespaces = ["one", "two"];
const verbs = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const targets = [
  { group: "", resource: "pods", namespaced: true },
  { group: "", resource: "pods/status", namespaced: true },
  { group: "apps", resource: "deployments", namespaced: true },
  { group: "apps", resource: "deployments/status", namespaced: true },
  { group: "", resource: "nodes", namespaced: false },
  { group: "", resource: "namespaces", namespaced: false },
];

const some = (values, minLength, maxLength) => fc.shuffledSubarray(values, { minLength, maxLength });
const mostly = (usual, rare, weight = 12) => fc.oneof({ arbitrary: usual, weight }, rare);

const resourceRule = fc.record({
  apiGroups: some(["", "apps", "*", "core"], 1, 3),
  resources: some([...targets.map(({ resource }) => resource), "*", "*/status", "pods/*", "Pods"], 1, 6),
  verbs: some([...verbs, "*", "GET"], 1, 7),
  resourceNames: mostly(fc.constant(undefined), some([...namespaces, "*", ""], 1, 2), 3),
});
const urlRule = fc.record({
  nonResourceURLs: some(["/x", "/x/*", "/x*", "*", "/*/y"], 1, 2),
  verbs: some(["get", "post", "create", "*"], 1, 2),
});
const invalidRule = fc.constantFrom(
  { resources: ["pods"], verbs: ["*"] },
  { ...rule("*", "*"), verbs: [] },
  { ...rule("*", "*"), verbs: "*" },
  { ...rule("*", "*"), nonResourceURLs: ["/x"] },
);
const grant = fc.record({
  rules: fc.array(mostly(mostly(resourceRule, urlRule, 6), invalidRule, 30), { minLength: 1, maxLength: 4 }),
  boundIn: fc.constantFrom(undefined, ...namespaces),
  isRole: mostly(fc.constant(false), fc.constant(true), 3),
  subject: mostly(fc.constantFrom("account", "user"), fc.constantFrom("bare", "elsewhere", "wrong-group", "star"), 4),
});

const resourceRequest = fc
  .tuple(
    fc.constantFrom(...targets),
    fc.constantFrom(...verbs),
    fc.constantFrom("", ...namespaces),
    fc.constantFrom(...namespaces),
    fc.boolean(),
  )
  .map(([{ group, resource, namespaced }, drawn, namespace, name, selectsName]) => {
    const isPart = resource.includes("/");
    const verb = isPart && ["list", "watch", "deletecollection"].includes(drawn) ? "get" : drawn;
    const inPath = isPart || ["get", "update", "patch", "delete"].includes(verb);
    const isNamed = inPath || (selectsName && ["list", "watch"].includes(verb));
    return { group, resource, verb, namespace: namespaced ? namespace : "", name: isNamed ? name : undefined, inPath };
  });
const urlRequest = fc.record({ verb: fc.constantFrom("get", "post"), path: fc.constantFrom("/x", "/x/y", "/xy") });

/** Each world is one account with its own grants. */
const worlds = (
  await fc.sample(
    fc.record({
      grants: fc.array(grant, { minLength: 1, maxLength: 3 }),
      requests: fc.array(mostly(resourceRequest, urlRequest), { minLength: 20, maxLength: 20 }),
      written: resourceRule,
    }),
    { seed: 7, numRuns: 250, unbiased: true },
  )
).map((world, index) => {
  const account = { kind: "ServiceAccount", name: `a${index}`, namespace: "one" };
  const subjects = {
    account,
    user: { kind: "User", name: userName(account) },
    bare: { ...account, namespace: undefined },
    elsewhere: { ...account, namespace: "two" },
    "wrong-group": { ...account, apiGroup: "rbac.authorization.k8s.io" },
    star: { kind: "Group", name: "*" },
  };
  const objects = world.grants.flatMap(({ rules, boundIn, isRole, subject }, number) => {
    const target = role(`r${index}-${number}`, rules, isRole ? (boundIn ?? "one") : undefined);
    return [target, binding(target, [subjects[subject]], boundIn)];
  });
  return { ...world, account, objects };
});

/** Everybody may write Roles, which leaves the escalation check to decide. */
const writer = role("writer", [rule("create", "roles", "rbac.authorization.k8s.io")]);
const writers = [writer, binding(writer, [{ kind: "Group", name: "system:serviceaccounts:one" }])];
const policy = new Policy([...worlds.flatMap(({ objects }) => objects), ...writers]);

function httpOf({ path, verb, group, resource, namespace, name, inPath }) {
  if (path) return [verb.toUpperCase(), path];
  const [plural, subresource] = resource.split("/");
  const steps = [
    group ? `apis/${group}/v1` : "api/v1",
    namespace && `namespaces/${namespace}`,
    plural,
    inPath && name,
    subresource,
  ];
  // The bad version ends a watch at once, after authorization.
  const query = { watch: "watch=1&resourceVersion=bad", list: "", get: "" }[verb] ?? "dryRun=All";
  const selector = name && !inPath ? `&fieldSelector=metadata.name%3D${name}` : "";
  const method = { create: "POST", update: "PUT", patch: "PATCH", delete: "DELETE", deletecollection: "DELETE" }[verb];
  return [method ?? "GET", `/${steps.filter(Boolean).join("/")}?${query}${selector}`];
}

describeWith(controlPlanePrograms, "the authorizer against kube-apiserver", () => {
  const limit = pLimit(8);
  const stored = new Map();
  let plane: Awaited<ReturnType<typeof startControlPlane>>;
  const as = (account) => ({ "impersonate-user": userName(account) });
  const create = (object, query = "", headers = {}) => {
    const { namespace } = object.metadata;
    const path = `/apis/${object.apiVersion}/${namespace ? `namespaces/${namespace}/` : ""}${object.kind.toLowerCase()}s`;
    return plane.request("POST", path + query, { body: object, headers });
  };

  beforeAll(async () => {
    plane = await startControlPlane();
    for (const name of namespaces) await plane.request("POST", "/api/v1/namespaces", { body: { metadata: { name } } });
    await limit.map(
      worlds.flatMap(({ objects }) => objects),
      async (object) => stored.set(object, (await create(object)).status === 201),
    );

    // The server learns of each kind in order, so once the last of each is in force, all are.
    const last = [role("last", [rule("list", "secrets")]), role("last", [rule("list", "services")], "one")];
    const probe = { kind: "ServiceAccount", name: "probe", namespace: "one" };
    for (const object of [...writers, ...last, binding(last[0], [probe]), binding(last[1], [probe], "one")])
      await create(object);
    for (const path of ["/api/v1/secrets", "/api/v1/namespaces/one/services"]) {
      await waitFor(path, async () => (await plane.request("GET", path, { headers: as(probe) })).status === 200);
    }
  });
  afterAll(() => plane?.stop());

  /** Both answers must be common, or agreement would prove little. */
  function expectAgreement(results, least) {
    expect(results.filter(({ real, ours }) => real !== ours)).toEqual([]);
    for (const answer of [true, false])
      expect(results.filter(({ real }) => real === answer).length).toBeGreaterThan(least);
  }

  test("rejects the same roles and bindings", () => {
    expectAgreement(
      [...stored].map(([object, real]) => ({ object, real, ours: rejectionsOf(object).length === 0 })),
      50,
    );
  });

  test("allows the same of 5,000 requests", async () => {
    const pairs = worlds.flatMap(({ account, requests }) => requests.map((request) => ({ account, request })));
    const results = await limit.map(pairs, async ({ account, request }) => {
      const { status } = await plane.request(...httpOf(request), { headers: as(account) });
      const held = request.path ? policy.urlAllowedBy(account, request) : policy.allowedBy(account, request);
      return { account, request, real: status !== 403, ours: held !== undefined };
    });
    expect(results).toHaveLength(5000);
    expectAgreement(results, 1000);
  });

  test("sees the same escalations", async () => {
    const results = await limit.map(worlds, async ({ account, written }) => {
      const small = { ...written, resources: written.resources.slice(0, 1), verbs: written.verbs.slice(0, 2) };
      const { status } = await create(role("written", [small], "one"), "?dryRun=All", as(account));
      const escalate = { verb: "escalate", group: "rbac.authorization.k8s.io", resource: "roles", namespace: "one" };
      const ours =
        policy.lacks(account, [small], "one").length === 0 || policy.allowedBy(account, escalate) !== undefined;
      return { account, small, real: status === 201, ours };
    });
    expectAgreement(results, 20);
  });
});
