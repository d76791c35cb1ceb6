import { resourceName } from "../kube/request.ts";
import { groupBy } from "../model/collections.ts";
import type { Access, ExplainedRefusal, ExplainReport, NextRefusal, Origin, Refusal } from "../model/refusal.ts";
import { chainText, type Detail, installName, labelled, shortList } from "./details.ts";
import { roleSetsYaml } from "./explain-roles.ts";
import { markerLines } from "./roles.ts";
import { table } from "./table.ts";
import { count, formatJson, place, safeLine } from "./terminal.ts";
import { detailRows, frameLines, joinBlocks, type TextOptions } from "./text.ts";

export { roleSetsYaml };

const NOTHING_FOUND = [
  "No refusal found.",
  'A cache that times out is only a symptom: look earlier in the log for "Failed to watch" or "forbidden".',
  "If the pod has restarted, try kubectl logs --previous. The API server's audit log shows every refusal.",
];
/** How many places in the code are shown for one refusal. */
const CODE_SHOWN = 3;

/** The items whose keys, which may be lists, are equal. */
export function groupsOf<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
}

/** A service account as `namespace/name`, which is how options take it. */
export function userText(user: string): string {
  return user.replace(/^system:serviceaccount:([^:]*):/, "$1/");
}

export function accessTarget(access: Access): string {
  return "path" in access ? access.path : resourceName(access) + (access.name === undefined ? "" : ` "${access.name}"`);
}

function whereText({ scope, namespace, path }: Refusal): string {
  if (scope === "unknown" || path !== null) return "";
  return scope === "cluster" ? " cluster-wide" : ` in ${namespace ?? "one namespace"}`;
}

function whatText({ cause, group, resource, path, kind, target }: Refusal): string {
  if (resource !== null) return resourceName({ group: group ?? "", resource });
  if (cause === "owner-finalizers")
    return `the finalizers of the owner${target ? ` of one of its ${resourceName(target)}` : ""}`;
  return path ?? kind ?? "something that the text does not name";
}

/** "shop/operator may not list nodes cluster-wide". */
function refusalText(refusal: Refusal): string {
  const { cause, subject, verb, resource, path, target, why } = refusal;
  if (cause === "scc") return "the pod's account may use no security context constraint that admits it";
  if (verb === null && resource === null && path === null && cause !== "rbac") {
    return `${target ? `${resourceName(target)}: ` : ""}${why}`;
  }
  return `${subject ? userText(subject) : "the client"} may not ${verb ?? "access"} ${whatText(refusal)}${whereText(refusal)}`;
}

/** Prints each refusal once, as it is found. The same one in another namespace is left to the summary. */
export function refusalPrinter(options: TextOptions): (refusals: ExplainedRefusal[]) => string {
  const shown = new Set<string>();
  return (refusals) => {
    const fresh = refusals.filter((refusal) => {
      const key = JSON.stringify([
        refusal.cause,
        refusal.name,
        refusal.scope,
        refusalText({ ...refusal, namespace: null }),
      ]);
      return !shown.has(key) && shown.add(key);
    });
    // One message can list a whole role's worth of permissions.
    const groups = groupsOf(fresh, (one) =>
      one.cause === "escalation" ? [one.subject, one.scope] : fresh.indexOf(one),
    );
    return groups.map((group) => `${joinBlocks([refusalBlock(group, options)])}\n`).join("");
  };
}

function refusalBlock(group: [ExplainedRefusal, ...ExplainedRefusal[]], options: TextOptions): string[] {
  const { colors } = options;
  const [first] = group;
  const all = (pick: (refusal: ExplainedRefusal) => string[]): { text: string }[] =>
    [...new Set(group.flatMap(pick))].map((text) => ({ text }));
  const title =
    group.length > 1
      ? `${userText(first.subject ?? "the client")} lacks ${group.length} permissions that it hands out${whereText(first)}`
      : refusalText(first);
  const grants = group.flatMap(({ fix }) => fix.grants);
  const details: Detail[] = [
    ...labelled("why", title.endsWith(first.why) ? [] : [{ text: first.why }]),
    ...labelled("inferred", [
      {
        text: all(({ inferred }) => inferred)
          .map(({ text }) => text)
          .join(", "),
      },
    ]),
    ...originDetails(first.origin),
    ...labelled(
      grants.length > 0 ? "consider" : "what helps",
      all(({ advice }) => advice),
    ),
    ...labelled(
      "fix",
      fixLines(group).map((text) => ({ text })),
    ),
    ...labelled(
      "marker",
      markersOf(group).map((text) => ({ text })),
    ),
    ...labelled(
      "still open",
      all(({ fix }) => fix.open),
    ),
  ];
  const paint = first.cause === "not-rbac" ? colors.yellow : colors.red;
  return [
    `${colors.bold(paint(first.cause))}  ${colors.bold(safeLine(title))}`,
    ...codeLines(first.origin, options),
    ...details.flatMap((detail, index) => detailRows(detail, index === details.length - 1, options)),
  ];
}

/** A marker without a namespace makes a ClusterRole, which an unknown scope does not justify. */
function markersOf(refusals: ExplainedRefusal[]): string[] {
  return markerLines(refusals.flatMap(({ fix }) => (fix.placed ? fix.grants : [])));
}

function fixLines(group: ExplainedRefusal[]): string[] {
  const targets = groupsOf(
    group.flatMap(({ verb, fix }) => (fix.grants[0] ? [{ verb, fix, target: accessTarget(fix.grants[0]) }] : [])),
    ({ target }) => target,
  );
  return targets.map((verbs) => {
    const [{ fix, target }] = verbs;
    const predicted = fix.predicted.length > 0 ? ` and ${fix.predicted.join(", ")} (predicted: ${fix.because})` : "";
    return `on ${target}, grant ${verbs.map(({ verb }) => verb).join(", ")} (refused)${predicted}`;
  });
}

function codeLines(origin: Origin | undefined, options: TextOptions): string[] {
  const { colors } = options;
  const [code] = origin?.code ?? [];
  if (!code) return [];
  const frame = frameLines({ ...code, severity: "error" }, options);
  return [
    `  ${colors.dim("┌")} ${colors.cyan(safeLine(place(code.location)))}`,
    ...frame.map((line) => `  ${colors.dim("│")}   ${line}`),
  ];
}

function originDetails(origin: Origin | undefined): Detail[] {
  if (!origin) return [];
  const [first, ...others] = origin.code;
  const lacking = origin.lacking.map(
    ({ install, variant }) => installName(install) + (variant ? ` (with ${variant})` : ""),
  );
  const more = others.length > CODE_SHOWN ? [{ text: `and ${others.length - CODE_SHOWN} more` }] : [];
  const granting = shortList(origin.granting.map(installName), false);
  return [
    ...labelled("code", [{ text: first ? "" : "No request in the repository's Go code is known to match." }]),
    ...labelled("reached from", [{ text: chainText(first?.chain ?? [], false) }]),
    ...(first?.candidate
      ? labelled(
          "one of",
          origin.code.map(({ candidate, location }) => ({ text: `${candidate}   ${place(location)}` })),
        )
      : labelled("also made at", [
          ...others.slice(0, CODE_SHOWN).map(({ location }) => ({ text: place(location) })),
          ...more,
        ])),
    ...labelled("lacking in", [{ text: shortList([...new Set(lacking)], false) }]),
    ...labelled("granted in", [
      {
        text:
          granting && lacking.length === 0
            ? `${granting}, so the cluster has another version or other values`
            : granting,
      },
    ]),
  ];
}

/** How often each refusal was seen. The same one in many namespaces is one row. */
export function countRows(refusals: Refusal[]): string[][] {
  const groups = groupsOf(refusals, (refusal) => [
    refusal.cause,
    refusal.scope,
    refusalText({ ...refusal, namespace: null }),
  ]);
  return groups.map((group) => {
    const namespaces = [...new Set(group.flatMap(({ namespace }) => namespace ?? []))];
    const namespace = namespaces.length > 0 ? shortList(namespaces, false) : null;
    return [
      `${group.reduce((sum, refusal) => sum + refusal.count, 0)}×`,
      group[0].cause,
      refusalText({ ...group[0], namespace }),
    ];
  });
}

function nextLines(next: NextRefusal[]): string[] {
  if (next.length === 0) return [];
  const groups = groupsOf(next, ({ grant, location }) => [accessTarget(grant), place(location)]);
  const rows = groups.map((group) => [
    group.map(({ grant }) => grant.verb).join(", "),
    accessTarget(group[0].grant),
    place(group[0].location),
  ]);
  return [
    "These will be refused next; rbacheck fix adds them all to the repository:",
    ...table([], rows).map((row) => `  ${row}`),
  ];
}

/** What follows the refusals once the log has ended: their counts, and the roles that mend them. */
export function explainSummary({ refusals, next, roles }: ExplainReport, { colors }: TextOptions): string {
  if (refusals.length === 0) return joinBlocks([NOTHING_FOUND]);
  const rows = countRows(refusals);
  const counts = refusals.length > 1 || refusals.some((refusal) => refusal.count > 1);
  const yaml = roleSetsYaml(roles);
  const advice = colors.dim("# Check this before you apply it: anyone who can write to the log can put words in it.");
  const blocks = [
    counts ? [colors.bold(count(refusals.length, "refusal")), ...table([], rows).map((row) => `  ${row}`)] : [],
    nextLines(next),
    yaml === "" ? [] : [advice, yaml.trimEnd()],
  ];
  return blocks.some((block) => block.length > 0) ? joinBlocks(blocks) : "";
}

export function explainJson(report: ExplainReport): string {
  const refusals = report.refusals.map((refusal) => ({
    ...refusal,
    fix: { ...refusal.fix, markers: markersOf([refusal]) },
  }));
  return formatJson({ ...report, refusals, yaml: roleSetsYaml(report.roles) });
}

/** For standard error, beside bare YAML: what the YAML does not mend. */
export function unmended(refusals: ExplainedRefusal[]): string[] {
  const lines = refusals.flatMap((refusal) => {
    const { grants, open } = refusal.fix;
    return grants.length > 0 && open.length === 0
      ? []
      : [[`${refusalText(refusal).replace(/\.$/, "")}.`, ...(open.length > 0 ? open : refusal.advice)].join(" ")];
  });
  return [...new Set(lines)];
}
