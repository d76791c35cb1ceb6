import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/commands/audit.ts";
import { permissionName } from "../../src/kube/request.ts";
import { eventsIn, eventsInJson } from "../../src/logs/audit/event.ts";
import { run } from "../support/project.ts";
import { auditEvent, BLOCKING_OWNER, brief, forbidden, jsonLines, OPERATOR, source } from "./samples.ts";

const useText = (use) =>
  `${use.path ? `${use.verb} ${use.path}` : permissionName(use)} ${use.namespace ?? "-"} ${use.count}`;

async function summary(text, options = {}) {
  const { identities } = await audit({ logs: [source(text)], ...options });
  return Object.fromEntries(
    identities.map(({ user, used, refused }) => [user, [...used.map(useText), ...refused.map(brief)]]),
  );
}

describe("the traps of an audit log", () => {
  test("a request counts once, whichever of its stages were logged", async () => {
    const watch = (id, ...stages) => stages.map((stage) => auditEvent({ verb: "watch", id, stage }));
    const events = [
      ...watch("ended", "RequestReceived", "ResponseStarted", "ResponseComplete"),
      ...watch("open", "RequestReceived", "ResponseStarted"),
      ...watch("late", "ResponseComplete"),
      auditEvent({ id: "nobody", code: 401, stage: "ResponseStarted" }),
    ];
    const { identities, totals } = await audit({ logs: [source(jsonLines(events))] });
    expect(identities.map(({ used }) => used.map(useText))).toEqual([["watch pods - 3"]]);
    expect(totals).toEqual({ events: 7, requests: 4, unauthenticated: 1, damaged: 0 });
  });

  test.each([
    ["impersonation", { user: "ann", impersonated: OPERATOR }, "get pods - 1"],
    ["a 404", { code: 404, message: "not found" }, "get pods - 1"],
    ["discovery", { path: "/apis/apps/v1" }],
    ["another path", { path: "/metrics" }, "get /metrics - 1"],
    [
      "an apply that creates",
      { verb: "patch", code: 201, namespace: "east" },
      "create pods east 1",
      "patch pods east 1",
    ],
    [
      "a refusal without a message",
      { code: 403, subresource: "log", namespace: "east" },
      "rbac pruner get core pods/log east",
    ],
    [
      "a refused impersonation",
      { code: 403, decision: "", message: forbidden("impersonate", "users") },
      "rbac pruner impersonate core users cluster",
    ],
    [
      "admission",
      {
        verb: "create",
        code: 403,
        decision: "allow",
        namespace: "east",
        message: 'pods "a" is forbidden: exceeded quota: q',
      },
      "create pods east 1",
      "not-rbac pruner ? ? ? ?",
    ],
    [
      "an old server's apply",
      { verb: "patch", code: 403, decision: "allow", namespace: "east", message: 'pods "a" is forbidden: ' },
      "patch pods east 1",
      "rbac pruner create core pods east",
    ],
    [
      "an owner in the request's body",
      {
        ...{
          verb: "create",
          resource: "services",
          code: 403,
          decision: "allow",
          namespace: "east",
          message: BLOCKING_OWNER,
        },
        requestObject: {
          metadata: { ownerReferences: [{ apiVersion: "apps/v1", kind: "Deployment", blockOwnerDeletion: true }] },
        },
      },
      "create services east 1",
      "owner-finalizers pruner update apps deployments/finalizers east",
    ],
  ])("%s", async (_, fields, ...expected) => {
    expect(await summary(jsonLines([auditEvent(fields)]))).toEqual({ [OPERATOR]: expected });
  });

  test("the quick way to read an event agrees with parsing it", async () => {
    const text = fc.oneof(
      fc.constantFrom("pods", "a?b", '"', "}", "{", "\\", '","name":"x'),
      fc.string({ unit: "grapheme" }),
    );
    const names = [
      "user",
      "impersonated",
      "resource",
      "namespace",
      "name",
      "apiGroup",
      "subresource",
      "userAgent",
      "query",
    ];
    const fields = fc.record(
      { ...Object.fromEntries(names.map((name) => [name, text])), code: fc.constantFrom(200, 201, 403) },
      { requiredKeys: [] },
    );
    await fc.assert(
      fc.property(fields, (chosen) => {
        const json = JSON.stringify(auditEvent(chosen));
        expect(eventsInJson(json)).toEqual(eventsIn(JSON.parse(json)));
      }),
      { seed: 3, numRuns: 1000 },
    );
  });
});

describe("envelopes", () => {
  const events = [
    auditEvent({
      id: "a",
      resource: "deployments",
      apiGroup: "apps",
      subresource: "scale",
      namespace: "east",
      name: "pear",
    }),
    auditEvent({ id: "b", verb: "list", resource: "secrets", code: 403 }),
  ];
  const texts = events.map((event) => JSON.stringify(event));
  const gke = (methodName, resourceName, status) => ({
    protoPayload: {
      authenticationInfo: { principalEmail: OPERATOR },
      authorizationInfo: [{ resource: resourceName }],
      methodName,
      resourceName,
      serviceName: "k8s.io",
      status,
    },
  });
  const aksRow = ({ auditID, stage, verb, user, objectRef, responseStatus }) => ({
    ...{ AuditId: auditID, Stage: stage, Verb: verb },
    ...{ User: JSON.stringify(user), ObjectRef: JSON.stringify(objectRef), ResponseStatus: responseStatus },
  });
  const documents = {
    "a webhook's list": { kind: "EventList", metadata: {}, items: events },
    "EKS filter-log-events": {
      events: texts.map((message) => ({ timestamp: 1, message })),
      searchedLogStreams: [],
      nextToken: "x",
    },
    "an EKS subscription": {
      messageType: "DATA_MESSAGE",
      subscriptionFilters: ["all"],
      logEvents: texts.map((message) => ({ id: "1", message })),
    },
    "EKS Logs Insights": {
      results: texts.map((value) => [
        { field: "@timestamp", value: "2026" },
        { field: "@message", value },
      ]),
      statistics: { recordsMatched: 2 },
    },
    GKE: [
      gke("io.k8s.apps.v1.deployments.scale.get", "apps/v1/namespaces/east/deployments/pear/scale", {}),
      gke("io.k8s.core.v1.secrets.list", "core/v1/secrets", { code: 7, message: "PERMISSION_DENIED" }),
      {
        protoPayload: {
          serviceName: "container.googleapis.com",
          methodName: "SetLabels",
          resourceName: "projects/p/zones/z",
        },
      },
    ],
    "AKS Event Hubs": { records: texts.map((log) => ({ category: "kube-audit", properties: { log } })) },
    "AKS AzureDiagnostics": texts.map((log_s) => ({ Category: "kube-audit", log_s })),
    "AKS AKSAudit": events.map(aksRow),
  };
  const expected = { [OPERATOR]: ["get deployments.apps/scale east 1", "rbac pruner list core secrets cluster"] };

  test.each(Object.entries(documents))("%s, on one line or indented", async (_, document) => {
    for (const indent of [0, 2, 4, "\t"]) {
      const text = JSON.stringify(document, null, indent);
      expect(await summary(text)).toEqual(expected);
      expect(await summary(`\ufeff${text}`.replaceAll("\n", "\r\n"))).toEqual(expected);
      expect((await audit({ logs: [source(text)] })).notices).toEqual([]);
    }
  });

  test("a gzipped export to S3", async () => {
    expect(await summary(gzipSync(texts.map((text) => `2026-06-11T08:15:42.000Z ${text}\n`).join("")))).toEqual(
      expected,
    );
  });

  test("damaged lines are counted and skipped", async () => {
    const { notices, totals } = await audit({
      logs: [source([texts[0], texts[0].slice(0, 300), "garbage", texts[1], "{"].join("\n"))],
    });
    expect(totals).toMatchObject({ requests: 2, damaged: 3 });
    expect(notices).toEqual(["sample: damaged lines skipped: 3, the first at line 2"]);
  });
});

describe("the command", () => {
  const input = jsonLines([
    auditEvent({ user: "admin", verb: "list", resource: "secrets" }),
    auditEvent({ user: "admin", verb: "create", resource: "namespaces", userAgent: "setup" }),
    auditEvent({ user: "system:kube-scheduler" }),
    auditEvent({ namespace: "east" }),
    auditEvent({ namespace: "west" }),
    auditEvent({ verb: "create", resource: "events", namespace: "east", code: 403 }),
  ]);

  test("gives use, refusals and the least roles", async () => {
    const { status, stdout } = await run(["audit", "-", "--user", "orchard/pruner"], { input });
    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "orchard/pruner  3 requests
        refused
          1×  rbac  orchard/pruner may not create events in east
        used
          pods  get  east, west  2×

      Read 6 requests in 6 events.
      Owner-reference, escalation and signer checks leave no event unless they fail, and a log shows only the paths that ran.

      # The least roles for what was used and refused.
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: rbacheck-pruner-b4b8e197
        namespace: east
      rules:
        - apiGroups: [""]
          resources: [events]
          verbs: [create, patch]
        - apiGroups: [""]
          resources: [pods]
          verbs: [get]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: rbacheck-pruner-b4b8e197
        namespace: east
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rbacheck-pruner-b4b8e197
      subjects:
        - kind: ServiceAccount
          name: pruner
          namespace: orchard
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: rbacheck-pruner-b4b8e197
        namespace: west
      rules:
        - apiGroups: [""]
          resources: [pods]
          verbs: [get]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: rbacheck-pruner-b4b8e197
        namespace: west
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: rbacheck-pruner-b4b8e197
      subjects:
        - kind: ServiceAccount
          name: pruner
          namespace: orchard
      "
    `);
  });

  test("leaves out Kubernetes' own components", async () => {
    expect(Object.keys(await summary(input))).toEqual([OPERATOR, "admin"]);
  });

  test("maps a test run's administrator to an account", async () => {
    const { roles } = await audit({ logs: [source(input)], as: "shop/till", userAgent: "pruner" });
    expect(roles).toEqual([
      {
        subject: { kind: "ServiceAccount", name: "till", namespace: "shop" },
        grants: [{ group: "", resource: "secrets", verb: "list", count: 1 }],
      },
    ]);
  });

  test("takes a permission in very many namespaces to be cluster-wide", async () => {
    const events = Array.from({ length: 300 }, (_, index) => auditEvent({ namespace: `team-${index}` }));
    const { identities, notices } = await audit({ logs: [source(jsonLines(events))] });
    expect(identities[0].used.map(useText)).toContain("get pods - 100");
    expect(notices).toEqual([expect.stringContaining("over 200 namespaces")]);
  });

  test.each([
    [["--user", "orchard/absent"], input, "no event came from system:serviceaccount:orchard:absent"],
    [["--user", "admin", "--user", "bob"], input, "no event came from bob"],
    [["--as", "shop/till"], jsonLines([auditEvent()]), `The log has: ${OPERATOR}`],
    [[], jsonLines([auditEvent({ stage: "RequestReceived" })]), "RequestReceived"],
    [[], forbidden("get", "pods"), "holds no audit events"],
    [[], "", "standard input is empty"],
  ])("reading nothing is no pass: %s %#", async (args, text, message) => {
    const { status, stdout, stderr } = await run(["audit", "-", ...args], { input: text });
    expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
  });
});
