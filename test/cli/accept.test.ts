import { cpSync, existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, run } from "../support/project.ts";
import { addCall, CONTROLLER, check, copyOfExample, EVENTS, edit, FINALIZERS, read, SECRETS } from "./example.ts";

async function accepted(files = {}) {
  const dir = copyOfExample(files);
  expect(await run(["accept", dir, "--reason", "known: see #1"])).toMatchObject({ status: 0, stderr: "" });
  return dir;
}

test("records the findings, keeps the user's text, and changes nothing the second time", async () => {
  const own = "# Ours.\nversion: 1 # the format\n";
  const dir = await accepted({ "rbacheck.yaml": own });
  const written = read(dir, "rbacheck.yaml");
  expect(written.slice(0, own.length)).toBe(own);
  expect(written).toContain(`  - rule: missing-permission
    permissions: [watch secrets]
    installs: [deploy]
    subjects: [website-operator]
    severity: error
    reason: 'known: see #1'
`);
  expect(await check(dir)).toMatchObject({ status: 0, found: [], report: { accepted: 3 } });
  expect((await run(["accept", dir])).stdout).toBe("Nothing to add or remove, so rbacheck.yaml was not written.\n");
  expect(read(dir, "rbacheck.yaml")).toBe(written);
  expect(readdirSync(dir).filter((name) => name.startsWith("rbacheck"))).toEqual(["rbacheck.yaml"]);
});

test("moved code revives nothing, and a new verb does", async () => {
  const dir = await accepted();
  edit(dir, CONTROLLER, "import (", "\n\n\nimport (");
  addCall(dir, "_ = key");
  renameSync(join(dir, CONTROLLER), join(dir, "internal/controller/moved.go"));
  expect((await check(dir)).found).toEqual([]);
  edit(
    dir,
    "internal/controller/moved.go",
    "_ = key",
    'if err := r.Delete(ctx, &secret); err != nil { return "", err }',
  );
  expect((await check(dir)).found).toEqual(["error missing-permission watch secrets,delete secrets"]);
});

test("a finding comes back in a new install, and when it grows graver", async () => {
  const dir = await accepted({ "rbacheck.yaml": "version: 1\nrules: {owner-finalizers: warning}\n" });
  edit(dir, "rbacheck.yaml", "rules: {owner-finalizers: warning}", "installs: [{path: deploy}]");
  expect((await check(dir)).found).toEqual([FINALIZERS, "warning stale-acceptance"]);
  edit(dir, "rbacheck.yaml", "severity: warning", "severity: error");
  cpSync(join(dir, "deploy"), join(dir, "second"), { recursive: true });
  edit(dir, "rbacheck.yaml", "[{path: deploy}]", "[{path: deploy}, {path: second}]");
  expect((await check(dir)).found).toEqual([EVENTS, SECRETS, FINALIZERS]);
});

test("an entry that matches nothing is reported by a whole run, and --prune removes it", async () => {
  const dir = await accepted();
  edit(dir, "deploy/role.yaml", "  - get\n  - list\n", "  - get\n  - list\n  - watch\n");
  edit(dir, CONTROLLER, "secrets,verbs=get;list", "secrets,verbs=get;list;watch");
  expect((await check(dir)).found).toEqual(["warning stale-acceptance"]);
  expect((await check(dir, "--install=deploy")).found).toEqual([]);
  expect((await run(["accept", dir, "--prune"])).stdout).toBe("Removed 1 entry from rbacheck.yaml.\n");
  expect(read(dir, "rbacheck.yaml")).not.toContain("secrets");
  expect(await check(dir)).toMatchObject({ found: [], report: { accepted: 2 } });
});

test("--rule picks findings", async () => {
  const dir = copyOfExample();
  await run(["accept", dir, "--rule=owner-finalizers"]);
  expect((await check(dir)).found).toEqual([EVENTS, SECRETS]);
  expect((await run(["accept", dir, "--rule=owner"])).stderr).toContain('there is no rule "owner"');
});

test("does not accept an install that was not checked", async () => {
  const dir = copyOfExample({
    "chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    "chart/templates/a.yaml": "kind: Deployment\n{{ nosuchfunction }}",
  });
  const installs = ["--install=chart", "--install=deploy"];
  expect((await run(["accept", dir, ...installs])).stdout).toContain("Not accepted");
  expect((await check(dir, ...installs)).found).toEqual(["error unreadable-install"]);
});

test("writes through no link", async () => {
  const dir = copyOfExample();
  const target = join(makeProject({}), "elsewhere.yaml");
  symlinkSync(target, join(dir, "rbacheck.yaml"));
  expect(await run(["accept", dir])).toMatchObject({ status: 2, stderr: expect.stringContaining("symbolic link") });
  expect(existsSync(target)).toBe(false);
});
