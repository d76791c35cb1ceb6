import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { fix } from "../../src/commands/fix.ts";
import { baseProject } from "../rules/pages.ts";
import { waitFor } from "../support/control-plane.mjs";
import { findProgram } from "../support/programs.mjs";
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";

const short = baseProject["deploy/role.yaml"].replace("list, watch", "list");
const project = (files = {}) => makeProject({ ...baseProject, "deploy/role.yaml": short, ...files });
const roleIn = (dir) => readFileSync(join(dir, "deploy/role.yaml"), "utf8");
const snapshot = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), "utf8")])
    .sort();

test("it says what it did, and then has nothing to do", async () => {
  const dir = project();
  expect(await run(["fix", dir])).toEqual({
    status: 0,
    stdout: "deploy/role.yaml\n  add watch to the rule for nodes\n\nFixed 1 finding in 1 file.\n",
    stderr: "",
  });
  expect(await run(["fix", dir])).toEqual({ status: 0, stdout: "Nothing to fix.\n", stderr: "" });
});

test("a dry run on the example writes nothing, and prints a patch that does what the fix does", async () => {
  const [patched, direct] = [1, 2].map(() => makeProject({}, "examples/website-operator"));
  const { status, stdout, stderr } = await run(["fix", "--dry-run", patched]);
  expect([status, stderr.trim().split("\n").at(-1)]).toEqual([
    0,
    "Would fix 3 findings in 2 files. Nothing was written.",
  ]);
  expect(snapshot(patched)).toEqual(snapshot(direct));

  execFileSync("git", ["apply"], { cwd: patched, input: stdout });
  await run(["fix", direct]);
  expect(snapshot(patched)).toEqual(snapshot(direct));
  expect((await run(["check", "--fail-on=warning", direct])).status).toBe(0);
});

test("an error that it cannot fix is printed with the reason, and the status is 1", async () => {
  const input = [short, baseProject["deploy/operator.yaml"], baseProject["deploy/binding.yaml"]].join("---\n");
  const { status, stdout } = await run(["fix", project(), "--install", "-"], { input });
  expect(status).toBe(1);
  expect(stdout).toContain("not fixed: error  missing-permission  operator may not watch nodes\n  at      work.go:11");
  expect(stdout).toContain("the install came from standard input, so it has no file to edit");
});

test("a file keeps its mode, and a link stays a link", async () => {
  const dir = project();
  renameSync(join(dir, "deploy/role.yaml"), join(dir, "role.txt"));
  symlinkSync("../role.txt", join(dir, "deploy/role.yaml"));
  chmodSync(join(dir, "role.txt"), 0o640);
  await fix({ dir, installs: ["deploy"] });
  expect(roleIn(dir)).toBe(baseProject["deploy/role.yaml"]);
  expect([
    lstatSync(join(dir, "deploy/role.yaml")).isSymbolicLink(),
    statSync(join(dir, "role.txt")).mode & 0o777,
  ]).toEqual([true, 0o640]);
});

test("a file that is not UTF-8 is not rewritten", async () => {
  const bytes = Buffer.from(`# caf\xe9\n${short}`, "latin1");
  const dir = project({ "deploy/role.yaml": bytes });
  await fix({ dir });
  expect(readFileSync(join(dir, "deploy/role.yaml"))).toEqual(bytes);
});

test("a file that is saved meanwhile is not overwritten", async () => {
  const dir = project();
  const save = (step) => step.startsWith("trying") && writeFileSync(join(dir, "deploy/role.yaml"), `# mine\n${short}`);
  await expect(fix({ dir, onProgress: save })).rejects.toThrow("deploy/role.yaml changed while");
  expect(roleIn(dir)).toBe(`# mine\n${short}`);
});

test("if one file cannot be written, the others are put back", async () => {
  const dir = makeProject({}, "examples/website-operator");
  const before = snapshot(dir);
  // The role is written after the markers, and its temporary file's name is taken.
  writeFileSync(join(dir, `deploy/role.yaml.${process.pid}.tmp`), "");
  await expect(fix({ dir })).rejects.toThrow("cannot write");
  expect(snapshot(dir)).toEqual(before);
});

describeWith(["kustomize"], "Ctrl-C while an edit is being checked", () => {
  test("changes no file, and leaves no child and no temporary folder", async () => {
    const dir = project({ "deploy/kustomization.yaml": "resources: [operator.yaml, role.yaml, binding.yaml]\n" });
    // The real Kustomize, except that it waits when it is given the edited role.
    const tools = makeProject({});
    const pidFile = join(tools, "pid");
    const script = `#!/bin/sh\ngrep -rq watch . && echo $$ > "${pidFile}" && exec sleep 100\nexec "${findProgram("kustomize")}" "$@"\n`;
    writeFileSync(join(tools, "kustomize"), script, { mode: 0o755 });
    const [temporary, before] = [makeProject({}), snapshot(dir)];

    const env = { ...process.env, TMPDIR: temporary, PATH: tools + delimiter + process.env.PATH };
    const child = spawn(process.execPath, [join(repositoryRoot, "dist/cli.cjs"), "fix", dir], { env, stdio: "ignore" });
    const pid = await waitFor("the second build", () => existsSync(pidFile) && Number(readFileSync(pidFile, "utf8")));
    child.kill("SIGINT");

    expect((await once(child, "close"))[0]).toBe(130);
    expect(snapshot(dir)).toEqual(before);
    expect(readdirSync(temporary)).toEqual([]);
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  });
});
