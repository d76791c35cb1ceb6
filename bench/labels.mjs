// Which findings on the field operators get a verdict, and how they are matched to the files in labels/.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { permissionKey } from "./scoring.mjs";

const SAMPLE_SIZE = 40;

const distinct = (texts) => [...new Set(texts.filter(Boolean))].sort().join(", ");

/** States what a finding claims, without its wording, so that a label lasts just as long as the claim does. */
export function keyOf({ category, permissions, location, installs }) {
  const isAboutPermissions = permissions.length > 0 && category !== "teardown";
  const what = isAboutPermissions ? distinct(permissions.map(permissionKey)) : `${location.file}:${location.line}`;
  const who = distinct(installs.map(({ subject }) => subject?.name));
  const where = distinct(installs.map(({ path }) => path));
  return [what, who, where].filter(Boolean).join(" | ");
}

const identityOf = ({ repository, rule, key }) => `${repository} ${rule} ${key}`;

export function readLabels() {
  const folder = new URL("labels/", import.meta.url);
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  return files.flatMap((file) => {
    const labels = JSON.parse(readFileSync(new URL(file, folder), "utf8"));
    const bad = labels.find(({ verdict, reason }) => typeof verdict !== "boolean" || !reason);
    if (bad) throw new Error(`labels/${file}: ${identityOf(bad)} needs a true or false verdict, and a reason.`);
    return labels;
  });
}

/** The findings with the lowest seeded hashes. One that comes or goes displaces at most one other. */
export function sample(findings, seed) {
  const rank = (finding) =>
    createHash("sha256")
      .update(`${seed} ${identityOf(finding)}`)
      .digest("hex");
  return findings
    .map((finding) => ({ finding, rank: rank(finding) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, SAMPLE_SIZE)
    .map(({ finding }) => finding);
}

/** The groups whose share of true findings is measured. Each finding has its `repository` and `key`. */
export function groupsToLabel(findings, seed) {
  return {
    Errors: findings.filter(({ severity }) => severity === "error"),
    "Teardown errors and warnings": findings.filter(
      ({ category, severity }) => category === "teardown" && severity !== "note",
    ),
    "Sampled unused-grant notes": sample(
      findings.filter(({ category }) => category === "excess"),
      seed,
    ),
  };
}

/** True, false, or undefined for a finding that has no label. */
export function verdictOn(finding, labels) {
  return labels.find((label) => identityOf(label) === identityOf(finding))?.verdict;
}

export function staleLabels(findings, labels) {
  const current = new Set(findings.map(identityOf));
  return labels.filter((label) => !current.has(identityOf(label)));
}
