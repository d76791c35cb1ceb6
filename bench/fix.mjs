// Runs `fix` on a copy of the commit before each real permission bug that `check` catches.
// Usage: node bench/fix.mjs [--only REGEX] [--diff] [--optional]
// A bug counts as fixed when no error or warning names it any more, the install renders as well as before, nobody
// loses a permission, whatever is gained was reported for that identity at that scope and name, and a second run
// changes nothing. The status is 1 below 85%.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fix, InputError, judge, survey } from "../dist/index.js";
import { beyond, holdings, reportedIn } from "../test/support/holdings.mjs";
import { checkout, readList } from "./clones.mjs";
import { share } from "./measure.mjs";
import { namedTargets, permissionKey } from "./scoring.mjs";

const TARGET = 0.85;
const { only, diff, optional } = parseArgs({
  options: { only: { type: "string", default: "" }, diff: { type: "boolean" }, optional: { type: "boolean" } },
}).values;

/** The options that select the install in which the bug was seen. */
function optionsFor({ type, path, values = {} }, dir, scratch) {
  const chosen = { dir, optional, release: "release", installs: type === "embedded" ? [] : [path] };
  if (type !== "helm") return chosen;
  writeFileSync(join(scratch, "values.json"), JSON.stringify(values));
  return { ...chosen, namespace: "default", values: [join(scratch, "values.json")] };
}

async function inspect(options) {
  const read = await survey(options);
  const installs = read.installs.filter(({ variant }) => variant === undefined);
  return {
    findings: judge(read).findings.filter(({ severity }) => severity !== "note"),
    held: installs.flatMap(({ manifests }) => holdings(manifests.map(({ object }) => object))),
    health: JSON.stringify([installs.map(({ path, raw, partial }) => [path, raw, partial]), read.problems.length]),
  };
}

async function outcomeOf(bug, scratch) {
  const original = checkout(bug.repository, bug.before);
  const before = await inspect(optionsFor(bug.install, original, scratch)).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!before || namedTargets(bug, before.findings).length === 0) return "not caught";

  const options = optionsFor(bug.install, join(scratch, "copy"), scratch);
  cpSync(original, options.dir, { recursive: true, verbatimSymlinks: true });
  const { files, left } = await fix(options);
  if (diff) for (const { patch } of files) console.log(patch);
  const after = await inspect(options);

  if (after.health !== before.health) return "broke the install";
  if (namedTargets(bug, after.findings).length > 0) {
    return `left: ${left.find(({ finding }) => namedTargets(bug, [finding]).length > 0)?.reason}`;
  }
  const sample = (cells) => `${cells.length}, such as ${permissionKey(cells[0])} for ${cells[0].subject}`;
  const unreported = beyond(after.held, [...before.held, ...reportedIn(before.findings)]);
  if (unreported.length > 0) return `gone, but granted more than was reported: ${sample(unreported)}`;
  const lost = beyond(before.held, after.held);
  if (lost.length > 0) return `gone, but took permissions away: ${sample(lost)}`;
  return (await fix({ ...options, dryRun: true })).files.length > 0 ? "gone, but a second run edits again" : "fixed";
}

const bugs = readList("corpus").filter(({ id, kind }) => kind !== "teardown" && new RegExp(only).test(id));
const outcomes = [];
for (const bug of bugs) {
  const scratch = mkdtempSync(join(tmpdir(), "rbacheck-fix-"));
  outcomes.push(await outcomeOf(bug, scratch).finally(() => rmSync(scratch, { recursive: true })));
  console.log(`${bug.id.padEnd(44)}${outcomes.at(-1)}`);
}
const caught = outcomes.filter((outcome) => outcome !== "not caught");
const fixed = caught.filter((outcome) => outcome === "fixed").length;
console.log(`\nFixed, of the bugs that check catches: ${share(fixed, caught.length)}`);
console.log(
  `Gone, by whatever edit: ${share(caught.filter((outcome) => /^(fixed|gone)/.test(outcome)).length, caught.length)}`,
);
process.exitCode = caught.length > 0 && fixed >= TARGET * caught.length ? 0 : 1;
