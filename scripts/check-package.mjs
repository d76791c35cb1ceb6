// Installs the package outside the checkout, from its tarball and from a git URL, and runs every command on the
// example. It needs the npm registry, so it is no part of `npm test`. The git URL gives the last commit.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { planeOptions, prepareCommands } from "../bench/speed/workspace.mjs";
import { controlPlanePrograms, startControlPlane } from "../test/support/control-plane.mjs";
import { requirePrograms } from "../test/support/programs.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "rbacheck-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--loglevel=error"], { cwd, stdio: ["ignore", "ignore", 2] });

async function checkInstalled(source, example, commands) {
  const consumer = mkdtempSync(join(scratch, "consumer-"));
  writeFileSync(join(consumer, "package.json"), "{}");
  npm(consumer, "install", "--no-audit", "--no-fund", source);
  const rbacheck = (args) =>
    spawnSync(join(consumer, "node_modules/.bin/rbacheck"), args, { cwd: consumer, encoding: "utf8" });

  // Imported by name from the consumer's folder, so that the package's `exports` are what is tested.
  writeFileSync(join(consumer, "library.mjs"), 'export * from "rbacheck";');
  const library = await import(pathToFileURL(join(consumer, "library.mjs")));
  assert(existsSync(join(consumer, "node_modules/rbacheck/dist/types/index.d.ts")), "The types are absent.");

  const { findings } = JSON.parse(rbacheck(["check", example, "--format=json"]).stdout);
  const gaps = findings.filter(({ severity }) => severity === "error").flatMap(({ permissions }) => permissions);
  assert.deepEqual(
    new Set(gaps.map(({ resource }) => resource)),
    new Set(["secrets", "websites/finalizers", "events"]),
  );

  for (const { args, status, call, reset } of commands) {
    const result = rbacheck(args);
    // A crash exits 1 too, but prints no report.
    assert(result.status === status && result.stdout, `${args[0]} exited ${result.status}: ${result.stderr}`);
    reset?.();
    await call(library);
    reset?.();
  }
  console.log(`${source}: all ${commands.length} commands work, from the command line and from the library`);
}

requirePrograms(controlPlanePrograms);
npm(root, "pack", `--pack-destination=${scratch}`);
const tarball = join(scratch, readdirSync(scratch)[0]);
const example = join(scratch, "example");
cpSync(join(root, "examples/website-operator"), example, { recursive: true });

const plane = await startControlPlane(planeOptions);
try {
  const commands = await prepareCommands(plane, example);
  for (const source of [tarball, `git+${pathToFileURL(root)}`]) await checkInstalled(source, example, commands);
} finally {
  await plane.stop();
}
