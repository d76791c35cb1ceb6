// Follows the recipe in docs/audit.md: the example's envtest suite passes, and its audit log shows what the role lacks.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { controlPlanePrograms } from "../test/support/control-plane.mjs";
import { findProgram, requirePrograms } from "../test/support/programs.mjs";

requirePrograms(["go", ...controlPlanePrograms]);
await import("../scripts/build.mjs");

const dir = mkdtempSync(join(tmpdir(), "rbacheck-audit-"));
process.on("exit", () => rmSync(dir, { recursive: true }));
cpSync("examples/website-operator", dir, { recursive: true });

const assets = controlPlanePrograms.map((name) => [
  `TEST_ASSET_${name.toUpperCase().replace("-", "_")}`,
  findProgram(name),
]);
const env = { ...process.env, ...Object.fromEntries(assets), CGO_ENABLED: "0", USE_EXISTING_CLUSTER: "false" };
execFileSync("go", ["test", "-count=1", "./internal/controller"], { cwd: dir, env, stdio: "inherit" });

const log = join(dir, "internal/controller/audit.log");
const args = ["audit", log, `--repo=${dir}`, "--as=website-operator", "--user-agent=manager-under-test"];
const { status, stdout } = spawnSync(process.execPath, ["dist/cli.cjs", ...args, "--format=json"], {
  encoding: "utf8",
});
const [{ lacking, unpredicted }] = JSON.parse(stdout).identities[0].comparisons;
assert.equal(status, 1);
assert.deepEqual(lacking.map(({ verb, resource }) => `${verb} ${resource}`).sort(), ["create events", "watch secrets"]);
assert.deepEqual(unpredicted, []);
console.log("The suite's audit log shows the two gaps that leave an event, and no request that was not predicted.");
