import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { audit } from "../../src/commands/audit.ts";
import { explain } from "../../src/commands/explain.ts";
import { permissionName } from "../../src/kube/request.ts";
import { addCall, copyOfExample } from "../cli/example.ts";
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import { auditEvent, BLOCKING_OWNER, brief, forbidden, jsonLines, klog, source } from "./samples.ts";

const dir = join(repositoryRoot, "examples/website-operator");
const ACCOUNT = "system:serviceaccount:website-system:website-operator";
const WATCH = klog("Failed to watch *v1.Secret: unknown (get secrets)");

const codeAt = ({ location }) => readFileSync(join(dir, location.file), "utf8").split("\n")[location.line - 1];
const explained = (text) => explain({ logs: [source(text)], repository: { dir } });

describe("explain with a repository", () => {
  test("fills in who and where, points at the code, and says what comes next", async () => {
    const { refusals, next } = await explained(WATCH);
    expect(refusals.map(brief)).toEqual([`rbac ${ACCOUNT} watch core secrets cluster`]);
    expect(refusals[0].inferred).toEqual(["scope", "subject"]);
    expect(refusals[0].origin.code.map(codeAt)).toEqual([expect.stringContaining("r.Get(ctx, key, &secret)")]);
    expect(refusals[0].origin.lacking.map(({ install }) => install)).toEqual(["deploy"]);
    expect(next.map(({ grant }) => permissionName(grant)).sort()).toEqual([
      "create events.events.k8s.io",
      "patch events.events.k8s.io",
      "update websites.web.example.com/finalizers",
    ]);
  });

  test("finds the owner that the message leaves out", async () => {
    const { refusals } = await explained(BLOCKING_OWNER.replace("services", "deployments.apps"));
    expect(refusals.map(brief)).toEqual([
      `owner-finalizers ${ACCOUNT} update web.example.com websites/finalizers cluster`,
    ]);
    expect(refusals[0].origin.code.map(codeAt)).toEqual([expect.stringContaining("controllerutil.")]);
  });

  test("points at each owner that may be meant, first the one that the object is named after", async () => {
    const project = copyOfExample({
      "internal/controller/mirror.go": `package controller
import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)
func own() { controllerutil.SetControllerReference(&corev1.Service{}, &corev1.Pod{}, nil) }`,
    });
    addCall(project, "own()");
    const candidates = async (name) => {
      const input = BLOCKING_OWNER.replace(/^services "[^"]*"/, `configmaps "${name}"`);
      const { refusals } = await explain({ logs: [source(input)], repository: { dir: project } });
      expect(refusals).toMatchObject([{ resource: null, origin: { lacking: [{ install: "deploy" }] } }]);
      return refusals[0].origin.code.map(({ candidate, location }) => `${candidate} ${basename(location.file)}`);
    };
    const both = [
      "update services/finalizers mirror.go",
      "update websites.web.example.com/finalizers website_controller.go",
    ];
    expect(await candidates("shop-mirror")).toEqual(both);
    expect(await candidates("shop-website")).toEqual(both.toReversed());
  });

  test("finds the resource of a custom kind", async () => {
    const { refusals } = await explained(klog("Failed to watch *v1.Website: unknown"));
    expect(refusals.map(brief)).toEqual(["rbac ? watch web.example.com websites ?"]);
  });

  test("says when the install does grant it, wherever the account lives", async () => {
    const input = forbidden(
      "get",
      "leases",
      "coordination.k8s.io",
      "shop",
      "system:serviceaccount:shop:website-operator",
    );
    const { stdout } = await run(["explain", "--repo", dir], { input });
    expect(stdout).toContain("deploy, so the cluster has another version or other values");
    expect(stdout).not.toContain("refused next");
  });

  test("does not tie a request that the code never makes", async () => {
    const { refusals } = await explained(forbidden("delete", "nodes", "", "", "ann"));
    expect(refusals[0].origin).toEqual({ code: [], lacking: [], granting: [] });
  });
});

describe("audit with installs", () => {
  const input = jsonLines([
    auditEvent({ user: "admin", verb: "list", resource: "secrets" }),
    auditEvent({ user: "admin", verb: "watch", resource: "secrets" }),
    auditEvent({ user: "admin", verb: "delete", resource: "pods", namespace: "east" }),
  ]);

  test("gives what is lacking, unused and unpredicted", async () => {
    const { identities } = await audit({ logs: [source(input)], repository: { dir }, as: "website-operator" });
    const [{ lacking, unused, unpredicted }] = identities[0].comparisons;
    expect(lacking.map(permissionName)).toEqual(["delete pods", "watch secrets"]);
    expect(unpredicted.map(permissionName)).toEqual(["delete pods"]);
    const secrets = unused.filter(({ resource }) => resource === "secrets");
    expect(secrets).toMatchObject([{ verb: "get", inCode: false, location: { file: "deploy/role.yaml" } }]);
    expect(unused).toContainEqual(expect.objectContaining({ verb: "create", resource: "deployments", inCode: true }));
  });

  test("needs no Go, and passes when every request is allowed", async () => {
    const project = makeProject({}, "examples/website-operator/deploy");
    const allowed = jsonLines([auditEvent({ user: ACCOUNT, verb: "list", resource: "secrets" })]);
    const { status, stdout } = await run(["audit", "-", "--repo", project], { input: allowed });
    expect([status, stdout]).toEqual([0, expect.stringContaining("allows every request")]);
    expect(stdout).not.toContain("not predicted");
  });

  test.each([
    [[], `no event came from ${ACCOUNT}`],
    [["--as", "other"], 'no install runs anything as "other"'],
  ])("a log without the account is no pass %#", async (args, message) => {
    const { status, stderr } = await run(["audit", "-", "--repo", dir, ...args], { input });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
