import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/project.ts";
import { addCall, CONTROLLER, check, copyOfExample, EXAMPLE, edit, read } from "./example.ts";

const needs = async (...args: string[]) => {
  const { status, stdout, stderr } = await run(["needs", ...args]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
};

test("answers why it needs Secrets", async () => {
  expect((await needs(EXAMPLE, "--resource=Secret")).split("\n")).toEqual([
    "website-operator runs ./cmd in deploy",
    "  secrets  cluster-wide",
    expect.stringMatching(/^ {4}list, watch {2}internal\/controller\/website_controller.go:66 {2}.*cache/),
    "",
  ]);
  expect(await needs(EXAMPLE, "--resource=deployments.apps", "--verb=delete")).toContain("no such need");
});

test("its roles, put in place of the shipped ones, leave no finding", async () => {
  const dir = copyOfExample({ "rbacheck.yaml": "version: 1\nrules: {short-markers: off, stale-role: off}" });
  const roles = await needs(dir, "--format=roles");
  const others = read(dir, "deploy/operator.yaml")
    .split("---\n")
    .filter((document) => !document.includes("roleRef"));
  writeFileSync(join(dir, "deploy/operator.yaml"), others.join("---\n"));
  writeFileSync(join(dir, "deploy/role.yaml"), roles);
  expect((await check(dir)).report.findings).toEqual([]);
});

test("writes markers and a Markdown table", async () => {
  const markers = await needs(EXAMPLE, "--format=markers");
  expect(markers).toContain(
    "// +kubebuilder:rbac:groups=web.example.com,resources=websites/finalizers;websites/status,verbs=update\n",
  );
  expect(markers).toMatch(/resources=leases,resourceNames=website-operator,verbs=get;update,namespace=system\n/);
  expect(await needs(EXAMPLE, "--format=markdown")).toContain("| secrets | list, watch | cluster-wide |");
});

test("a request that a flag rules out is listed, but not granted", async () => {
  const dir = copyOfExample();
  edit(dir, "deploy/operator.yaml", "args: [--leader-elect]", "args: []");
  expect(await needs(dir, "--resource=leases")).toContain("ruled out by --leader-elect");
  expect(await needs(dir, "--format=roles")).not.toContain("leases");
});

test("works with no manifests, and then takes flags as unknown", async () => {
  const dir = copyOfExample();
  rmSync(join(dir, "deploy"), { recursive: true });
  const roles = await needs(dir, "--format=roles", "--namespace=sites");
  expect(roles).toMatch(/kind: Role\n.*namespace: sites\n.*leases/s);
  expect(roles).toContain("name: website-operator");
  expect(roles).toContain("websites/finalizers");
});

test("every format says when a call could not be resolved", async () => {
  const dir = copyOfExample();
  expect(JSON.parse(await needs(dir, "--format=json")).complete).toBe(true);
  addCall(dir, "_ = r.Delete(ctx, ctx.Value(key).(client.Object))");
  expect(JSON.parse(await needs(dir, "--format=json")).complete).toBe(false);
  for (const format of ["text", "roles", "markers", "markdown"]) {
    const output = (await needs(dir, `--format=${format}`)).replaceAll("\\", "");
    expect(output).toContain("This may be incomplete, as 1 call could not be resolved");
    expect(output).toContain(`${CONTROLLER}:66`);
  }
});
