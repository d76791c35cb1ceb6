import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import { commitAll, EXAMPLE, read } from "./example.ts";

/** Runs the action's last step as the runner does: its inputs in the environment, its script under bash. */
function runAction(workspace: string, given: Record<string, string>) {
  const { inputs, runs } = load(read(repositoryRoot, "action.yml"));
  const step = runs.steps.at(-1);
  const env = { ...process.env, GITHUB_ACTION_PATH: repositoryRoot, GITHUB_STEP_SUMMARY: join(workspace, "summary") };
  for (const [name, expression] of Object.entries(step.env)) {
    const [, input] = /inputs\.(\S+)/.exec(expression);
    env[name] = given[input] ?? inputs[input].default;
  }
  return spawnSync("bash", ["-eo", "pipefail", "-c", step.run], { cwd: workspace, env, encoding: "utf8" });
}

function workspaceWith(folder: string) {
  const workspace = makeProject({});
  cpSync(EXAMPLE, join(workspace, folder), { recursive: true });
  return workspace;
}

test("the action annotates, writes a summary and SARIF, and fails", () => {
  const dir = "a $(touch ran)";
  const workspace = workspaceWith(dir);
  const { status, stdout } = runAction(workspace, { dir, "sarif-file": "out.sarif", args: "--install=deploy\n" });
  expect(status).toBe(1);
  expect(stdout).toContain(`::error file=${dir}/internal/controller/website_controller.go,line=66,`);
  expect(read(workspace, "summary")).toContain("## rbacheck: 3 errors");
  expect(JSON.parse(read(workspace, "out.sarif")).runs[0].results[0].level).toBe("error");
  expect(existsSync(join(workspace, "ran"))).toBe(false);
});

test("with a base, the action passes old errors", () => {
  const workspace = commitAll(workspaceWith("."));
  expect(runAction(workspace, { base: "HEAD", "markdown-file": "comment.md" }).status).toBe(0);
  expect(read(workspace, "comment.md")).toContain("no new errors");
});

test("the pre-commit hook runs a check when code or manifests change", async () => {
  const [{ entry, files }] = load(read(repositoryRoot, ".pre-commit-hooks.yaml"));
  const changed = ["cmd/main.go", "go.mod", "chart/templates/_helpers.tpl", "deploy/role.yaml", "README.md"];
  expect(changed.filter((file) => !new RegExp(files).test(file))).toEqual(["README.md"]);
  expect((await run(entry.split(" ").slice(1), { cwd: join(repositoryRoot, EXAMPLE) })).status).toBe(1);
});
