import { permissionName, resourceName } from "../kube/request.ts";
import { compareVerbs } from "../kube/rules-for.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Need } from "../model/need.ts";
import type { IdentityNeeds, NeedsReport } from "../model/needs-report.ts";
import { gateText, scopeText } from "../model/scope-words.ts";
import { programName } from "./checked.ts";
import { installsText, shortList } from "./details.ts";
import { markdownTable, markdownText } from "./markup.ts";
import { markerLines, rolesYaml } from "./roles.ts";
import { table } from "./table.ts";
import { type Colors, count, formatJson, place, safeLine } from "./terminal.ts";
import { joinBlocks } from "./text.ts";

export type NeedsFormat = "text" | "roles" | "markers" | "markdown" | "json";

interface NeedsLayout {
  colors: Colors;
  /** A row for each call, and not only for the first that needs each verb. */
  everyCall: boolean;
}

/** One line of code and what it needs of one resource. */
interface Row {
  resource: string;
  where: string;
  verbs: string;
  line: string;
  why: string;
}

export function formatNeeds(format: NeedsFormat, report: NeedsReport, layout: NeedsLayout): string {
  const { identities } = report;
  const gaps = (prefix: string): string[] => incompleteness(report).map((line) => prefix + safeLine(line));
  switch (format) {
    case "json":
      return formatJson({ complete: gaps("").length === 0, ...report });
    case "text":
      return joinBlocks([
        ...identities.map((identity) => textSection(identity, layout)),
        gaps("").map(layout.colors.yellow),
      ]);
    case "markdown":
      return joinBlocks([
        ...identities.flatMap((identity) => markdownSection(identity, layout)),
        incompleteness(report).map((line) => (line.startsWith(" ") ? "- " : "") + markdownText(line)),
      ]);
    case "roles":
      return joinBlocks([gaps("# "), [roles(identities).trimEnd()]]);
    case "markers":
      return joinBlocks([gaps("// "), ...markers(identities)]);
  }
}

function heading({ subject, programs, installs }: IdentityNeeds): string {
  const runs = programs.map(programName).join(", ");
  return installs.length === 0
    ? `${runs}, with no install`
    : `${subject.name} runs ${runs} in ${installsText(installs, false)}`;
}

function textSection(identity: IdentityNeeds, { colors, everyCall }: NeedsLayout): string[] {
  const rows = rowsOf(identity, everyCall);
  const lines = table(
    [],
    rows.map(({ verbs, line, why }) => [verbs, line, why]),
  );
  const body = rows.flatMap(({ resource, where }, index) => {
    const isFirst = rows[index - 1]?.resource !== resource || rows[index - 1]?.where !== where;
    return [
      ...(isFirst ? [`  ${colors.cyan(safeLine(resource))}  ${colors.dim(safeLine(where))}`] : []),
      `    ${lines[index]}`,
    ];
  });
  return [colors.bold(safeLine(heading(identity))), ...(body.length > 0 ? body : ["  no such need was found"])];
}

function markdownSection(identity: IdentityNeeds, { everyCall }: NeedsLayout): string[][] {
  const rows = rowsOf(identity, everyCall).map(({ resource, verbs, where, why, line }) => [
    resource,
    verbs,
    where,
    why,
    line,
  ]);
  return [
    [`### ${markdownText(heading(identity))}`],
    markdownTable(["Resource", "Verbs", "Where", "Why", "Code"], rows),
  ];
}

function rowsOf({ needs, namespace }: IdentityNeeds, everyCall: boolean): Row[] {
  const everywhere = new Set(
    needs
      .filter((need) => scopeText(need) === "cluster-wide" && need.gate.state === "on" && typeof need.name !== "string")
      .map(permissionName),
  );
  const scopeOf = (need: Need): string => {
    const { scope } = need;
    // Where one call needs it everywhere, it does not matter where another goes.
    if (scope.kind === "unknown" && everywhere.has(permissionName(need))) return "cluster-wide";
    return scope.kind === "namespace" && scope.name === namespace ? "in its own namespace" : scopeText(need);
  };
  const whereOf = (need: Need): string => scopeOf(need) + (typeof need.name === "string" ? `, named ${need.name}` : "");
  return [...groupBy(needs, (need) => `${resourceName(need)} ${whereOf(need)}`).values()].flatMap((group) => {
    const shown = everyCall ? group : uniqueBy(group, ({ verb }) => verb);
    return [...groupBy(shown, ({ location }) => place(location))].map(([line, [first, ...rest]]) => {
      const verbs = [...new Set([first, ...rest].map(({ verb }) => verb))].sort(compareVerbs);
      const lines = new Set(group.filter(({ verb }) => verbs.includes(verb)).map(({ location }) => place(location)));
      return {
        resource: resourceName(first),
        where: whereOf(first),
        verbs: verbs.join(", "),
        line: everyCall || lines.size === 1 ? line : `${line} +${lines.size - 1}`,
        why: whyOf(first),
      };
    });
  });
}

/** The name of the function that makes a request says the most about its purpose. */
function whyOf(need: Need): string {
  const caller = need.chain.at(-1)?.function.replace(/^.*\./, "");
  return [caller ? `in ${caller}, ${need.reason}` : need.reason, gateText(need), need.doubt].filter(Boolean).join("; ");
}

/** Two installs would give the same names to different rules, so only the first install's identities are written. */
function roles(identities: IdentityNeeds[]): string {
  const first = identities[0]?.installs[0]?.path;
  const chosen = identities.filter(({ installs }) => installs[0]?.path === first);
  const sections = chosen.map(
    (identity) =>
      `# ${safeLine(heading(identity))}\n${rolesYaml(identity.subject.name, identity.grants, identity.subject)}`,
  );
  const others = identities.filter((identity) => !chosen.includes(identity)).flatMap(({ installs }) => installs);
  const note =
    others.length > 0 ? `# Needs differ in ${safeLine(installsText(others, false))}: pick one with --install.\n` : "";
  return note + sections.join("---\n");
}

/** Markers belong to the code, whatever installs it. "system" is what kubebuilder's projects call their own namespace. */
function markers(identities: IdentityNeeds[]): string[][] {
  return [...groupBy(identities, ({ programs }) => programs.map(programName).join(", "))].map(([programs, group]) => {
    const grants = group.flatMap(({ grants, namespace }) =>
      grants.map((grant) => (grant.namespace === namespace ? { ...grant, namespace: "system" } : grant)),
    );
    return [`// What ${safeLine(programs)} needs.`, ...markerLines(grants)];
  });
}

function incompleteness({ identities, problems }: NeedsReport): string[] {
  const calls = uniqueBy(
    identities.flatMap(({ unresolved }) => unresolved),
    ({ location }) => place(location),
  );
  const lines = [...problems, ...calls.map(({ location, reason }) => `${place(location)}: ${reason}`)];
  if (lines.length === 0) return [];
  const cause =
    calls.length > 0 ? `${count(calls.length, "call")} could not be resolved` : "not everything could be read";
  return [
    `This may be incomplete, as ${cause}:`,
    ...shortList(lines.map(safeLine), false, "\n")
      .split("\n")
      .map((line) => `  ${line}`),
  ];
}
