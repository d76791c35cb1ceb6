import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, run } from "../support/project.ts";
import { addCall, brief, CONTROLLER, commitAll, copyOfExample, EXAMPLE, edit, git, SECRETS } from "./example.ts";

const DELETES_POD = 'if err := r.Delete(ctx, &corev1.Pod{}); err != nil { return "", err }';

async function diff(dir: string, ...args: string[]) {
  const { status, stdout, stderr } = await run(["diff", "HEAD", "--format=json", ...args], { cwd: dir });
  expect(stderr).toBe("");
  const { needs, grants, findings, unreadable } = JSON.parse(stdout);
  const signed = ({ added, removed }, name) => [
    ...name(added).map((text) => `+${text}`),
    ...name(removed).map((text) => `-${text}`),
  ];
  const names = (changes) => changes.map(({ verb, resource }) => `${verb} ${resource}`);
  const grave = (list) => brief(list.filter(({ severity }) => severity !== "note"));
  return {
    status,
    unreadable,
    needs: signed(needs, names),
    grants: signed(grants, names),
    findings: signed(findings, grave),
  };
}

test("old errors and moved lines do not fail", async () => {
  const dir = commitAll(copyOfExample());
  edit(dir, CONTROLLER, "import (", "\n\nimport (");
  expect(await diff(dir)).toEqual({ status: 0, needs: [], grants: [], findings: [] });
});

test("shows what a change adds and removes, and leaves no trace", async () => {
  const dir = commitAll(copyOfExample({ ".gitattributes": "deploy/** export-ignore\n*.go filter=spy\n" }));
  git(dir, "config", "filter.spy.smudge", `touch ${dir}/filter-ran; cat`);
  addCall(dir, DELETES_POD);
  edit(dir, "deploy/role.yaml", "  - get\n  - list\n", "  - get\n  - list\n  - watch\n");
  edit(dir, CONTROLLER, "secrets,verbs=get;list", "secrets,verbs=get;list;watch");
  const index = readFileSync(join(dir, ".git/index"));
  expect(await diff(dir)).toEqual({
    status: 1,
    needs: ["+delete pods"],
    grants: ["+watch secrets"],
    findings: ["+error missing-permission delete pods", `-${SECRETS}`],
  });

  const temporary = makeProject({});
  const text = (await run(["diff", "HEAD", dir], { env: { TMPDIR: temporary } })).stdout;
  expect(text).toMatch(/\+ +pods +delete .*website_controller.go:66/);
  expect(text).toContain("1 new error");
  const markdown = (await run(["diff", "HEAD", dir, "--format=markdown"])).stdout;
  expect(markdown).toContain("### error: website-operator may not delete pods");
  expect(markdown).toMatch(/\| secrets \| watch \| cluster-wide \|/);
  expect(readdirSync(temporary)).toEqual([]);
  expect(readFileSync(join(dir, ".git/index"))).toEqual(index);
  expect(existsSync(join(dir, "filter-ran"))).toBe(false);
});

test("a named install is read from the commit, also from a folder below the root", async () => {
  const root = makeProject({});
  cpSync(EXAMPLE, join(root, "my operator"), { recursive: true });
  commitAll(root);
  edit(root, "my operator/deploy/role.yaml", "  - create\n", "");
  expect(await diff(root, "my operator", "--install", "my operator/deploy")).toMatchObject({
    status: 1,
    grants: ["-create deployments"],
  });
});

test("everything is new when the commit cannot be checked", async () => {
  const dir = commitAll(makeProject({ "README.md": "" }));
  cpSync(EXAMPLE, dir, { recursive: true });
  const result = await diff(dir);
  expect(result).toMatchObject({
    status: 1,
    unreadable: expect.any(String),
    findings: expect.arrayContaining([`+${SECRETS}`]),
  });
  expect(await diff(dir)).toEqual(result);
});

test("a new error that is accepted does not fail", async () => {
  const dir = commitAll(copyOfExample());
  addCall(dir, DELETES_POD);
  const entry = "{rule: missing-permission, permissions: [delete pods], reason: later}";
  writeFileSync(join(dir, "rbacheck.yaml"), `version: 1\naccepted: [${entry}]\n`);
  expect(await diff(dir)).toMatchObject({ status: 0, needs: ["+delete pods"], findings: [] });
});

test("says what is wrong with the ref or the folder", async () => {
  const refused = (message) => ({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  const dir = copyOfExample();
  expect(await run(["diff", "HEAD", dir])).toEqual(refused("not a git repository"));
  commitAll(dir);
  expect(await run(["diff", "--", "--all", dir])).toEqual(refused('git knows no commit "--all"'));
  expect(await run(["diff", "HEAD", dir, "--install=-"])).toEqual(refused("standard input"));
});
