import type { AuditedIdentity, AuditReport, Comparison, UnusedGrant, Use } from "../model/audit.ts";
import { type Access, isGrantable } from "../model/refusal.ts";
import { installName, shortList } from "./details.ts";
import { accessTarget, countRows, groupsOf, unmended, userText } from "./explain.ts";
import { roleSetsYaml } from "./explain-roles.ts";
import { table } from "./table.ts";
import { type Colors, count, formatJson, place, safeLine } from "./terminal.ts";
import { joinBlocks } from "./text.ts";

export { roleSetsYaml };

const HIDDEN_CHECKS =
  "Owner-reference, escalation and signer checks leave no event unless they fail, and a log shows only the paths that ran.";

function section(title: string, rows: string[][], colors: Colors): string[] {
  return rows.length === 0 ? [] : [`  ${colors.dim(title)}`, ...table([], rows).map((row) => `    ${row}`)];
}

function verbsOf(accesses: Access[]): string {
  return [...new Set(accesses.map(({ verb }) => verb))].join(", ");
}

/** A row for each resource and set of verbs, with the namespaces in which that set was used. */
function useRows(uses: Use[]): string[][] {
  const whereOf = (use: Use): string => ("path" in use ? "" : (use.namespace ?? "cluster-wide"));
  const byPlace = groupsOf(uses, (use) => [accessTarget(use), whereOf(use)]);
  return groupsOf(byPlace, (group) => [accessTarget(group[0]), verbsOf(group)]).map((places) => {
    const requests = places.flat().reduce((sum, use) => sum + use.count, 0);
    const where = shortList(
      places.map(([use]) => whereOf(use)),
      false,
    );
    return [accessTarget(places[0][0]), verbsOf(places[0]), where, requests > 0 ? `${requests}×` : "predicted"];
  });
}

function unusedRows(unused: UnusedGrant[]): string[][] {
  return groupsOf(unused, (grant) => [accessTarget(grant), grant.location]).map((group) => [
    accessTarget(group[0]),
    verbsOf(group),
    place(group[0].location),
  ]);
}

function comparisonLines({ install, lacking, unused, unpredicted = [] }: Comparison, colors: Colors): string[] {
  const verdict =
    lacking.length > 0
      ? colors.red(`lacks ${count(lacking.length, "permission")}`)
      : colors.green("allows every request");
  const surprises = groupsOf(unpredicted, accessTarget).map((group) => [accessTarget(group[0]), verbsOf(group)]);
  const lines = [
    ...section("lacking", useRows(lacking), colors),
    ...section("granted and never used", unusedRows(unused.filter(({ inCode }) => !inCode)), colors),
    ...section("never used, but the code can ask for it", unusedRows(unused.filter(({ inCode }) => inCode)), colors),
    ...section("not predicted from the source", surprises, colors),
  ];
  return [`  ${colors.cyan(safeLine(installName(install)))} ${verdict}`, ...lines.map((line) => `  ${line}`)];
}

function identityBlock(
  { user, subject, requests, used, refused, comparisons }: AuditedIdentity,
  colors: Colors,
): string[] {
  const account = `${subject.namespace}/${subject.name}`;
  const mapped = subject.kind === "ServiceAccount" && account !== userText(user) ? ` as ${account}` : "";
  return [
    `${colors.bold(safeLine(userText(user) + mapped))}  ${colors.dim(count(requests, "request"))}`,
    ...section("refused", countRows(refused), colors),
    ...section(
      "not mended by the roles",
      unmended(refused.filter(isGrantable)).map((line) => [line]),
      colors,
    ),
    ...(comparisons?.flatMap((comparison) => comparisonLines(comparison, colors)) ??
      section("used", useRows(used), colors)),
  ];
}

export function auditText({ identities, roles, totals }: AuditReport, colors: Colors): string {
  const compared = identities.some(({ comparisons }) => comparisons);
  const yaml = roleSetsYaml(roles);
  const unauthenticated =
    totals.unauthenticated > 0 ? `; ${totals.unauthenticated} got a 401, which no role mends` : "";
  return joinBlocks([
    ...identities.map((identity) => identityBlock(identity, colors)),
    [
      `Read ${count(totals.requests, "request")} in ${count(totals.events, "event")}${unauthenticated}.`,
      colors.dim(HIDDEN_CHECKS),
    ],
    yaml === ""
      ? []
      : [
          colors.dim(`# The least roles for ${compared ? "what is lacking" : "what was used and refused"}.`),
          yaml.trimEnd(),
        ],
  ]);
}

export function auditJson(report: AuditReport): string {
  return formatJson({ ...report, yaml: roleSetsYaml(report.roles) });
}
