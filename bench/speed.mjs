// Measures speed and memory against their targets. bench/README.md gives the method.
// Usage: node bench/speed.mjs [--rounds N] [--only REGEX] [start-up] [peer] [field] [scaling] [commands]
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { controlPlanePrograms, startControlPlane } from "../test/support/control-plane.mjs";
import { requirePrograms } from "../test/support/programs.mjs";
import { checkout, readList } from "./clones.mjs";
import { median } from "./measure.mjs";
import { bareNode, contest, peakMemory, rbacheck, succeed } from "./speed/contest.mjs";
import { generateProject } from "./speed/generate.mjs";
import { planeOptions, prepareCommands } from "./speed/workspace.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "5" }, only: { type: "string", default: "" } },
});
const rounds = Number(options.rounds);
const operators = readList("field").filter(({ repository }) => new RegExp(options.only).test(repository));

const scratch = mkdtempSync(join(tmpdir(), "rbacheck-speed-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const noValues = join(scratch, "values.yaml");
writeFileSync(noValues, "{}\n");

const ms = (seconds) => `${Math.round(seconds * 1000)} ms`;
const times = (ratio) => `${ratio.toFixed(1)}x`;
const row = (name, ...cells) => console.log(name.padEnd(44) + cells.map((cell) => cell.padStart(15)).join(""));
const reportOf = (args) => JSON.parse(rbacheck([...args, "--format=json"]).stdout);

function target(isMet) {
  if (!isMet) process.exitCode = 1;
  return isMet ? "ok" : "MISSED";
}

async function startUp() {
  const input =
    'pods is forbidden: User "system:serviceaccount:a:b" cannot list resource "pods" in API group "" at the cluster scope';
  const [node, version, explain] = await contest(rounds * 4, [
    bareNode,
    () => rbacheck(["--version"]),
    () => rbacheck(["explain"], { input, statuses: [1] }),
  ]);
  row("Start-up", "rbacheck", "node -e 0", "ratio", "at most 2x");
  for (const [name, seconds] of Object.entries({ "--version": version, "explain, one line": explain })) {
    row(name, ms(seconds), ms(node), times(seconds / node), target(seconds <= 2 * node));
  }
}

/** The arguments that check the install which runs the most programs, a chart if there is a choice, as it ships. */
function oneConfiguration(folder) {
  const { installs, links } = reportOf(["check", folder]).checked;
  const programsOf = ({ path }) => new Set(links.flatMap((link) => (link.install === path && link.program) || [])).size;
  const [{ path, kind }] = installs
    .filter((install) => install.kind !== "embedded")
    .sort((a, b) => programsOf(b) - programsOf(a) || (b.kind === "helm") - (a.kind === "helm"));
  return ["check", folder, `--install=${join(folder, path)}`, ...(kind === "helm" ? [`--values=${noValues}`] : [])];
}

async function peer() {
  // controller-gen only lists and parses here: it may download nothing, and without cgo it compiles nothing.
  const env = { ...process.env, GOPROXY: "off", GOTOOLCHAIN: "local", CGO_ENABLED: "0" };
  row("One configuration", "rbacheck", "controller-gen", "faster by", "at least 2x");
  for (const { repository, commit } of operators.filter((operator) => operator.peer !== false)) {
    const cwd = checkout(repository, commit);
    const args = oneConfiguration(cwd);
    const [ours, theirs] = await contest(rounds, [
      () => rbacheck(args),
      () => succeed("controller-gen", ["rbac:roleName=manager", "paths=./...", "output:stdout"], { cwd, env }),
    ]);
    row(repository, ms(ours), ms(theirs), times(theirs / ours), target(theirs >= 2 * ours));
  }
}

async function field() {
  row("Default check", "everything", "one", "ratio", "at most 6x", "peak memory", "under 500 MB");
  const ratios = [];
  for (const { repository, commit } of operators) {
    const folder = checkout(repository, commit);
    const args = oneConfiguration(folder);
    const [all, one] = await contest(rounds, [() => rbacheck(["check", folder]), () => rbacheck(args)]);
    const megabytes = peakMemory(["check", folder]);
    const memory = [`${Math.round(megabytes)} MB`, target(megabytes < 500)];
    row(repository, ms(all), ms(one), times(all / one), target(all <= 6 * one), ...memory);
    ratios.push(all / one);
  }
  row("median, at most 3x", "", "", times(median(ratios)), target(median(ratios) <= 3));
}

/** Generates a project and makes sure that all of it is analysed, since giving up early would look like scaling. */
function checkOfGenerated(size) {
  const folder = mkdtempSync(join(scratch, "generated-"));
  generateProject(folder, size);
  const { packages = 1, calls = 5, installs = 1 } = size;
  const { coverage, findings } = reportOf(["check", folder]);
  const gap = findings.find(({ rule }) => rule === "missing-permission");
  if (coverage.resolved < packages * calls || gap?.installs.length !== installs) {
    throw new Error(`The project of ${JSON.stringify(size)} was not checked in full.`);
  }
  return ["check", folder];
}

async function scaling() {
  row("Ten times the input", "before", "after", "time", "memory", "at most 12x");
  for (const [what, count] of Object.entries({ packages: 200, calls: 1000, roles: 500, installs: 50 })) {
    const [small, large] = [count, count * 10].map((size) => checkOfGenerated({ [what]: size }));
    const [before, after] = await contest(rounds, [() => rbacheck(small), () => rbacheck(large)]);
    const growth = [after / before, peakMemory(large) / peakMemory(small)];
    const verdict = target(Math.max(...growth) <= 12);
    row(`${count} to ${count * 10} ${what}`, ms(before), ms(after), ...growth.map(times), verdict);
  }
}

async function commands() {
  requirePrograms(controlPlanePrograms);
  const [small, large] = [join(scratch, "small"), join(scratch, "large")];
  cpSync(fileURLToPath(new URL("../examples/website-operator", import.meta.url)), small, { recursive: true });
  generateProject(large, { packages: 200, calls: 10, roles: 20, installs: 10 });
  await timeCommands("Small input", small, {});
  await timeCommands("Large input", large, { logLines: 100_000, stuckObjects: 500 });
}

async function timeCommands(title, dir, sizes) {
  const library = await import("../dist/index.js");
  const plane = await startControlPlane(planeOptions);
  try {
    row(title, "command", "library", "node -e 0", "command/node");
    for (const { args, status, call, reset } of await prepareCommands(plane, dir, sizes)) {
      const throughCommand = () => {
        reset?.();
        return rbacheck(args, { statuses: [status] });
      };
      const throughLibrary = async () => {
        reset?.();
        const start = performance.now();
        await call(library);
        return { seconds: (performance.now() - start) / 1000 };
      };
      const seconds = await contest(rounds, [throughCommand, throughLibrary, bareNode]);
      reset?.();
      row(args[0], ...seconds.map(ms), times(seconds[0] / seconds[2]));
    }
  } finally {
    await plane.stop();
  }
}

const parts = { "start-up": startUp, peer, field, scaling, commands };
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
  if (!parts[name]) throw new Error(`The parts are ${Object.keys(parts).join(", ")}.`);
  await parts[name]();
  console.log();
}
