import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import { check, copyOfExample, EVENTS, EXAMPLE, FINALIZERS, read, SECRETS } from "./example.ts";

const start = (args, env = {}) =>
  spawn(process.execPath, ["dist/cli.cjs", ...args], { cwd: repositoryRoot, env: { ...process.env, ...env } });

test("check is the default command, and the working folder the default repository", async () => {
  const named = await run(["check", EXAMPLE]);
  expect(named).toMatchObject({ status: 1, stderr: "" });
  expect(named.stdout).toMatch(
    /may not watch secrets\n.*website_controller.go:66\n.*r\.Get\(ctx, key, &secret\).*\n.*\^\^\^/,
  );
  expect(await run([], { cwd: join(repositoryRoot, EXAMPLE) })).toEqual(named);
});

test("--fail-on sets the exit status", async () => {
  expect(await check(EXAMPLE)).toMatchObject({ status: 1, found: [EVENTS, SECRETS, FINALIZERS] });
  expect((await check(EXAMPLE, "--fail-on=never")).status).toBe(0);
  const dir = copyOfExample({
    "rbacheck.yaml": "version: 1\nrules: {missing-permission: warning, owner-finalizers: note}",
  });
  expect((await check(dir)).status).toBe(0);
  expect((await check(dir, "--fail-on=warning")).status).toBe(1);
});

test.each([
  [["--no-such-option"], "unknown option"],
  [["check", "--format=xml"], "Allowed choices are text, json"],
  [["check", "--write=report.html"], "FORMAT=FILE"],
  [["diff"], "missing required argument 'ref'"],
  [["check", "no/such/folder"], "no/such/folder"],
  [["neds"], "neither a folder nor a command"],
  [["check", EXAMPLE, "--write=html=no/such/folder/a.html"], "cannot write no/such/folder/a.html"],
])("%j exits 2 with a message and no stack trace", async (args, message) => {
  const { status, stderr } = await run(args);
  expect(status).toBe(2);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("--version and --help exit 0", async () => {
  expect(await run(["--version"])).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
  expect(await run(["--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("needs") });
});

test("colour is off in a pipe, on with FORCE_COLOR, off with NO_COLOR, and never in a written file", async () => {
  const out = makeProject({});
  const isColoured = async (env) =>
    (await run([EXAMPLE, `--write=text=${out}/report.txt`], { env })).stdout.includes("\u001b[");
  expect(await isColoured({ NO_COLOR: undefined, CI: "true" })).toBe(false);
  expect(await isColoured({ NO_COLOR: "1", FORCE_COLOR: "1" })).toBe(false);
  expect(await isColoured({ NO_COLOR: undefined, FORCE_COLOR: "1" })).toBe(true);
  expect(read(out, "report.txt")).toBe((await run([EXAMPLE])).stdout);
});

test("reads an install from standard input", async () => {
  const input = ["role", "operator"].map((name) => read(EXAMPLE, `deploy/${name}.yaml`)).join("---\n");
  const { status, stdout } = await run([EXAMPLE, "--install", "-"], { input });
  expect(status).toBe(1);
  expect(stdout).toMatch(/installs +standard input/);
});

test("a closed output pipe is no crash, and keeps the status", async () => {
  const child = start([EXAMPLE]);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [1, null]]);
});

test("Ctrl-C during a render leaves no child and no temporary folder", async () => {
  // A render that never ends, and that says when it has started.
  const tools = makeProject({ helm: '#!/bin/sh\necho $$ > "$0.new" && mv "$0.new" "$0.pid"\nexec sleep 600\n' });
  chmodSync(join(tools, "helm"), 0o755);
  const dir = copyOfExample({
    "chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    "chart/templates/operator.yaml": read(EXAMPLE, "deploy/operator.yaml"),
  });
  const temporary = makeProject({});
  const child = start([dir, "--install=chart"], { PATH: tools + delimiter + process.env.PATH, TMPDIR: temporary });
  await vi.waitUntil(() => existsSync(join(tools, "helm.pid")), 30_000);
  child.kill("SIGINT");
  expect(await Promise.all([text(child.stdout), once(child, "close")])).toEqual(["", [130, null]]);
  expect(readdirSync(temporary)).toEqual([]);
  await vi.waitFor(() => expect(() => process.kill(Number(read(tools, "helm.pid")), 0)).toThrow(), 10_000);
});
