// Provokes each kind of refusal on a real API server, applies the printed fix, and makes the request again.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { controlPlanePrograms, startControlPlane, waitFor } from "../support/control-plane.mjs";
import { run } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { reconcileError } from "./samples.ts";

const CONFIG_MAPS = "/api/v1/namespaces/east/configmaps";
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const owner = (blockOwnerDeletion) => [
  { apiVersion: "apps/v1", kind: "Deployment", name: "pear", uid: "1", blockOwnerDeletion },
];
const reconciled = { controllerGroup: "apps", controllerKind: "Deployment" };

describeWith(controlPlanePrograms, "a round trip", () => {
  let plane: Awaited<ReturnType<typeof startControlPlane>>;
  beforeAll(async () => {
    plane = await startControlPlane({ audit: true });
    plane.kubectl(["create", "namespace", "east"]);
    plane.kubectl(["create", "configmap", "existing", "--namespace=east"]);
  });
  afterAll(() => plane?.stop());

  /** An account that holds one rule, and a function that makes requests as it. */
  async function account(name, verb, resource) {
    const token = await plane.tokenFor("east", name);
    plane.kubectl(["create", "clusterrole", name, `--verb=${verb}`, `--resource=${resource}`]);
    plane.kubectl(["create", "clusterrolebinding", name, `--clusterrole=${name}`, `--serviceaccount=east:${name}`]);
    return (method, path, body) => plane.request(method, path, { token, body });
  }

  const succeeds = (request) => waitFor("the request to succeed", async () => (await request()).status < 300, 20);

  /** The refusal that RBAC itself no longer gives, once the account's own rule is in force. */
  const refusalOf = (request, cause) =>
    waitFor("the refusal", async () => {
      const { status, body } = await request();
      expect(status).toBe(403);
      return (cause === "rbac" || !body.message.includes(": User ")) && body.message;
    });

  test.each([
    ["rbac", "get", "pods", ["GET", CONFIG_MAPS]],
    [
      "owner-finalizers",
      "create",
      "configmaps",
      ["POST", CONFIG_MAPS, { metadata: { name: "new", ownerReferences: owner(true) } }],
    ],
    [
      "owner-delete",
      "patch",
      "configmaps",
      ["PATCH", `${CONFIG_MAPS}/existing`, { metadata: { ownerReferences: owner(false) } }],
    ],
    [
      "escalation",
      "create",
      "clusterroles",
      [
        "POST",
        `${RBAC}/clusterroles`,
        {
          metadata: { name: "handed-out" },
          rules: [
            {
              apiGroups: ["", "apps"],
              resources: ["secrets", "deployments/scale"],
              resourceNames: ["a"],
              verbs: ["get", "patch"],
            },
            { nonResourceURLs: ["/metrics"], verbs: ["get"] },
          ],
        },
      ],
    ],
  ])("%s", async (cause, verb, resource, call) => {
    const as = await account(cause, verb, resource);
    const input = reconcileError(await refusalOf(() => as(...call), cause), reconciled);
    const { refusals, yaml } = JSON.parse(
      (await run(["explain", "--format", "json", "--as", `east/${cause}`], { input })).stdout,
    );
    expect(new Set(refusals.map((refusal) => refusal.cause))).toEqual(new Set([cause]));
    plane.kubectl(["apply", "--filename=-"], yaml);
    await succeeds(() => as(...call));
  });

  test("the roles from an administrator's audit log let an account do the same, and no more", async () => {
    const work = (options, name) => [
      () => plane.request("GET", "/api/v1/nodes", options),
      () => plane.request("GET", "/metrics", options),
      () =>
        plane.request("PATCH", `${CONFIG_MAPS}/${name}?fieldManager=test`, {
          ...options,
          headers: { ...options.headers, "content-type": "application/apply-patch+yaml" },
          body: { apiVersion: "v1", kind: "ConfigMap", metadata: { name } },
        }),
    ];
    for (const request of work({ headers: { "user-agent": "pruner" } }, "first")) await succeeds(request);
    await waitFor("the audit log", () => /first.*"code":201/.test(readFileSync(plane.auditLog, "utf8")));

    const { stdout } = await run([
      "audit",
      plane.auditLog,
      "--as",
      "east/pruner",
      "--user-agent",
      "pruner",
      "--format",
      "yaml",
    ]);
    plane.kubectl(["apply", "--filename=-"], stdout);
    const token = await plane.tokenFor("east", "pruner");
    for (const request of work({ token }, "second")) await succeeds(request);
    expect((await plane.request("GET", CONFIG_MAPS, { token })).status).toBe(403);
  });
});
