// The cases that set a repository's code against the cluster.
import { join } from "node:path";
import { expect, test } from "vitest";
import { cluster } from "../../src/commands/cluster.ts";
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import { startProxy } from "./proxy.ts";
import { causesIn, podSpec, RBAC } from "./stage.ts";

const dir = join(repositoryRoot, "test/fixtures/cluster");
const notes = { apiGroups: [""], resources: ["configmaps"], verbs: ["get", "update"] };

/** Runs the fixture's program as a release would: renamed, from a mirror, beside another operator's `manager`. */
async function release(stage, namespace, { rules = [notes], ...container } = {}) {
  await stage.namespace(namespace);
  const env = [{ name: "NOTES_NAMESPACE", value: namespace }];
  const manager = { name: "manager", command: ["/manager"] };
  const ours = { ...manager, image: "mirror.test:5000/note-keeper:2", env, ...container };
  await stage.deployment(namespace, "prod", podSpec(ours, { serviceAccountName: "keeper" }), 0);
  await stage.deployment(namespace, "other", podSpec({ ...manager, image: "example.com/other/controller:1" }), 0);
  if (rules.length > 0) await stage.grant(namespace, { name: "keeper", namespace }, rules, namespace);
}

const summaryOf = ({ findings }) =>
  findings.map(({ severity, rule, permissions }) => {
    const names = permissions.map(({ verb, resource }) => `${verb} ${resource}`);
    return `${severity} ${rule}: ${names.join(", ")}`;
  });

export function repositoryCases(stage) {
  const check = (namespace, options = {}) =>
    cluster({ dir, kubeconfig: stage.plane.kubeconfig, namespace, ...options });

  test("a release whose live RBAC covers it passes, and other operators are left out", async () => {
    await release(stage, "covered");
    const report = await check("covered");
    expect(summaryOf(report)).toEqual([]);
    expect(report.checked.links).toMatchObject([
      { install: "cluster:covered", subject: { name: "keeper" }, program: "." },
    ]);
  });

  test("a live argument brings a need that the shipped manifest does not, and no Secret is read", async () => {
    const password = { name: "PASSWORD", valueFrom: { secretKeyRef: { name: "login", key: "password" } } };
    const env = [{ name: "NOTES_NAMESPACE", value: "flagged" }, password, { name: "KEY", value: "planted-value" }];
    await release(stage, "flagged", { args: ["--count-nodes"], env });
    const proxy = await startProxy(stage.plane);
    const { status, stdout, stderr } = await run(["cluster", dir, "--kubeconfig", proxy.kubeconfig, "-n", "flagged"]);
    await proxy.close();

    expect(stdout).toContain("missing-permission  keeper may not list nodes");
    expect(stdout).toContain("main.go:25");
    expect(stdout).not.toContain("rbacheck fix");
    expect(status).toBe(1);
    expect(stdout + stderr).not.toContain("planted-value");
    expect(proxy.requests.filter(({ url, method }) => url.pathname.includes("secrets") || method !== "GET")).toEqual(
      [],
    );
  });

  test("the environment comes from the live ConfigMap", async () => {
    await release(stage, "moved", { env: [], envFrom: [{ configMapRef: { name: "settings" } }] });
    await stage.create("/api/v1/namespaces/moved/configmaps", "settings", { data: { NOTES_NAMESPACE: "elsewhere" } });
    const { findings } = await check("moved");
    expect(findings.flatMap(({ installs }) => installs[0].grants)).toMatchObject([
      { verb: "get", resource: "configmaps", namespace: "elsewhere" },
      { verb: "update", resource: "configmaps", namespace: "elsewhere" },
    ]);
  });

  test("a default role grants what the live one does, through a group too", async () => {
    await release(stage, "defaulted", { args: ["--count-nodes"] });
    const roleRef = { kind: "ClusterRole", name: "system:heapster" };
    const subjects = [{ kind: "Group", name: "system:serviceaccounts:defaulted" }];
    await stage.create(`${RBAC}/clusterrolebindings`, "defaulted-group", { roleRef, subjects });
    expect(summaryOf(await check("defaulted"))).toEqual([]);

    await stage.send("PATCH", `${RBAC}/clusterroles/system:heapster`, { rules: [] });
    expect(summaryOf(await check("defaulted"))).toEqual(["error missing-permission: list nodes"]);
  });

  test("no binding at all is an error, unless the roles could not be read", async () => {
    await release(stage, "bare", { rules: [] });
    const lacking = "unseen-grants: get configmaps, update configmaps";
    expect(summaryOf(await check("bare"))).toContain(`error ${lacking}`);

    const rules = [{ apiGroups: ["", "apps", "batch"], resources: ["*"], verbs: ["get", "list"] }];
    await stage.grant("bare-viewer", { name: "viewer", namespace: "bare" }, rules, "bare");
    const kubeconfig = stage.plane.kubeconfigFor(await stage.plane.tokenFor("bare", "viewer"));
    const report = await check("bare", { kubeconfig });
    expect(summaryOf(report)).toContain("error unreadable-install: ");
    expect(summaryOf(report).filter((line) => /^error.*configmaps/.test(line))).toEqual([]);
    expect(report.findings[0].message).toMatch(/^unseen: clusterrolebindings.* \(forbidden\)/);
  });

  test("finding no workload is not a pass, and one can be named", async () => {
    await release(stage, "disguised", { image: "mirror.test/a1b2:3" });
    await expect(check("disguised")).rejects.toThrow("no workload in namespace disguised");
    const folder = makeProject({
      "rbacheck.yaml": "version: 1\nlinks: [{ workload: prod, container: manager, program: . }]",
    });
    expect(summaryOf(await check("disguised", { config: join(folder, "rbacheck.yaml") }))).toEqual([]);
  });

  test("stuck --repo names the code that removes a finalizer, and the workload that runs it", async () => {
    await release(stage, "archive");
    const path = "/api/v1/namespaces/archive/configmaps";
    await stage.create(path, "note", { metadata: { finalizers: ["archive.test/copy"] } });
    await stage.send("DELETE", `${path}/note`);

    const { stdout } = await stage.stuck("-n", "archive", "cm", "note", "--repo", dir);
    expect(stdout).toContain("the code that should remove it is at main.go:39");
    expect(stdout).toContain(
      "controller deployments.apps/prod in archive, as keeper (it runs the code that removes it)",
    );
    expect(causesIn(stdout)).toEqual(["account-gone", "controller-gone"]);
  });
}
