// The example operator as a starting point: it has three errors.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeProject, run } from "../support/project.ts";

export const EXAMPLE = "examples/website-operator";
export const CONTROLLER = "internal/controller/website_controller.go";
export const READS_SECRET = "\tif err := r.Get(ctx, key, &secret); err != nil {\n";

export const SECRETS = "error missing-permission watch secrets";
export const EVENTS = "error missing-permission create events,patch events";
export const FINALIZERS = "error owner-finalizers update websites/finalizers";

export const copyOfExample = (files = {}) => makeProject(files, EXAMPLE);

export const read = (dir: string, file: string) => readFileSync(join(dir, file), "utf8");

export function edit(dir: string, file: string, from: string, to: string) {
  if (!read(dir, file).includes(from)) throw new Error(`${file} lacks ${from}`);
  writeFileSync(join(dir, file), read(dir, file).replace(from, to));
}

export function addCall(dir: string, call: string) {
  edit(dir, CONTROLLER, READS_SECRET, `\t${call}\n${READS_SECRET}`);
}

export function brief(findings) {
  const names = (permissions) => permissions.map(({ verb, resource }) => `${verb} ${resource}`).join();
  return findings.map(({ severity, rule, permissions }) => `${severity} ${rule} ${names(permissions)}`.trim()).sort();
}

/** The status of a check, and every error and warning in brief. */
export async function check(dir: string, ...args: string[]) {
  const { status, stdout, stderr } = await run(["check", dir, "--format=json", ...args]);
  if (stdout === "") throw new Error(stderr);
  const report = JSON.parse(stdout);
  return { status, report, found: brief(report.findings.filter(({ severity }) => severity !== "note")) };
}

export function git(dir: string, ...args: string[]) {
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.test"];
  return execFileSync("git", ["-C", dir, ...identity, ...args], { encoding: "utf8", env, stdio: "pipe" });
}

export function commitAll(dir: string) {
  git(dir, "init");
  git(dir, "add", "-A");
  git(dir, "commit", "-m", "A commit");
  return dir;
}
