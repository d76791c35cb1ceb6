// Runs `check` with no options on real operators, and measures coverage, noise and the share of true findings.
// Usage: node bench/field.mjs [--only REGEX] [--seed TEXT] [--unlabelled FILE]
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { checkout, readList } from "./clones.mjs";
import { groupsToLabel, keyOf, readLabels, staleLabels, verdictOn } from "./labels.mjs";
import { checkReport, median, share, sum } from "./measure.mjs";

const options = parseArgs({
  options: {
    only: { type: "string", default: "" },
    seed: { type: "string", default: "1" },
    unlabelled: { type: "string" },
  },
}).values;

const isChosen = ({ repository }) => new RegExp(options.only).test(repository);
const operators = readList("field").filter(isChosen);
if (operators.length === 0) throw new Error(`No repository matches ${options.only}.`);
const labels = readLabels().filter(isChosen);

const checked = operators.flatMap(({ repository, commit }) => {
  const { report, failure } = checkReport([checkout(repository, commit)]);
  if (failure) {
    console.log(`${repository.padEnd(48)}failed, ${failure}`);
    return [];
  }
  const findings = report.findings.map((finding) => ({ repository, key: keyOf(finding), ...finding }));
  const [errors, warnings, notes] = ["error", "warning", "note"].map(
    (severity) => findings.filter((finding) => finding.severity === severity).length,
  );
  const { calls, resolved } = report.coverage;
  const counts = `${errors} errors, ${warnings} warnings, ${notes} notes`;
  console.log(`${repository.padEnd(48)}${counts.padEnd(36)}${share(resolved, calls)} calls resolved`);
  return [{ findings, warnings, calls, resolved }];
});

const column = (field) => checked.map((operator) => operator[field]);
console.log(`\nOperators checked: ${share(checked.length, operators.length)}`);
console.log(`Calls resolved: ${share(sum(column("resolved")), sum(column("calls")))}`);
console.log(`Warnings on the median operator: ${median(column("warnings"))}`);

const findings = column("findings").flat();
const unlabelled = new Set();
for (const [title, group] of Object.entries(groupsToLabel(findings, options.seed))) {
  const judged = (verdict) => group.filter((finding) => verdictOn(finding, labels) === verdict);
  const counts = `${judged(false).length} false, ${judged(undefined).length} unlabelled`;
  console.log(`${title} that are true: ${share(judged(true).length, group.length)}, ${counts}`);
  for (const finding of judged(undefined)) unlabelled.add(finding);
}

const stale = staleLabels(findings, labels);
for (const { repository, rule, key } of unlabelled) console.log(`unlabelled  ${repository}  ${rule}  ${key}`);
for (const { repository, rule, key } of stale) console.log(`stale       ${repository}  ${rule}  ${key}`);

if (options.unlabelled) {
  const blanks = [...unlabelled].map(({ repository, key, ...finding }) => ({
    label: { repository, rule: finding.rule, key, verdict: null, reason: "" },
    finding,
  }));
  writeFileSync(options.unlabelled, JSON.stringify(blanks, null, 2));
}
process.exitCode = checked.length < operators.length || unlabelled.size > 0 || stale.length > 0 ? 1 : 0;
