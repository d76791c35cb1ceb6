// Scores `check` on real bugs, before and after each fix. bench/README.md gives the method.
// Usage: node bench/corpus.mjs [--only REGEX] [--discover]
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { checkout, readList } from "./clones.mjs";
import { checkReport, share, sum } from "./measure.mjs";
import { namedTargets, targetsOf } from "./scoring.mjs";

const { only, discover } = parseArgs({
  options: { only: { type: "string", default: "" }, discover: { type: "boolean" } },
}).values;

const scratch = mkdtempSync(join(tmpdir(), "rbacheck-values-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** The options that select the install in which the bug was seen. */
function installOptions({ type, path, values = {} }, folder) {
  const release = ["--release=release", ...(type === "helm" ? ["--namespace=default"] : [])];
  if (discover || type === "embedded") return release;
  const chosen = [...release, `--install=${join(folder, path)}`];
  if (type !== "helm") return chosen;
  writeFileSync(join(scratch, "values.json"), JSON.stringify(values));
  return [...chosen, `--values=${join(scratch, "values.json")}`];
}

function score(bug) {
  const [before, after = { named: [] }] = [bug.before, bug.after].filter(Boolean).map((commit) => {
    const folder = checkout(bug.repository, commit);
    const { report, failure } = checkReport([folder, ...installOptions(bug.install, folder)]);
    return { failure, named: namedTargets(bug, report?.findings ?? []) };
  });
  const failure = before.failure ?? after.failure;
  if (failure) return { outcome: `failed, ${failure}`, named: 0 };
  if (before.named.length === 0) return { outcome: `missed at ${bug.site}`, named: 0 };
  if (after.named.length > 0) return { outcome: `still reported after the fix: ${after.named.join(", ")}`, named: 0 };
  return { outcome: `caught, naming ${before.named.length} of ${targetsOf(bug).length}`, named: before.named.length };
}

const bugs = readList("corpus").filter(({ id }) => new RegExp(only).test(id));
if (bugs.length === 0) throw new Error(`No bug's id matches ${only}.`);

const results = bugs.map((bug) => {
  const { outcome, named } = score(bug);
  console.log(`${bug.id.padEnd(44)}${outcome}`);
  return { isTeardown: bug.kind === "teardown", named, targets: targetsOf(bug).length };
});

const caught = (group) => share(group.filter(({ named }) => named > 0).length, group.length);
const permission = results.filter(({ isTeardown }) => !isTeardown);
const total = (field) => sum(permission.map((result) => result[field]));
console.log(`\nPermission bugs caught: ${caught(permission)}`);
console.log(`Their permissions named: ${share(total("named"), total("targets"))}`);
console.log(`Teardown bugs caught: ${caught(results.filter(({ isTeardown }) => isTeardown))}`);
