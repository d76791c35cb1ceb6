// Turns findings into things to do. A finding may span installs, and one edit may settle several findings.
import { permissionName } from "../kube/request.ts";
import { userName } from "../kube/subject.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Affected, Finding, Grant } from "../model/finding.ts";
import type { FixOptions } from "../model/fix.ts";
import type { Subject } from "../model/workload.ts";
import type { InstallRbac, Project } from "./project.ts";

/** In the order in which they are done: a mended binding may make a grant needless. */
const TASKS = ["mend", "regenerate", "mark", "grant", "prune"] as const;
export type Task = (typeof TASKS)[number];

const TASK_OF_RULE: Record<string, Task> = {
  "rejected-manifest": "mend",
  "misspelt-rule": "mend",
  "absent-account": "mend",
  "absent-role": "mend",
  "unbound-role": "mend",
  "stale-role": "regenerate",
  "short-markers": "mark",
  "missing-permission": "grant",
  escalation: "grant",
  "owner-finalizers": "grant",
  "owner-delete": "grant",
  "cluster-resource-in-role": "grant",
  "wrong-namespace": "grant",
  "unused-grant": "prune",
};

/** One grant of one finding for one identity of one configuration. A finding without grants has a part without one. */
export interface Part {
  finding: Finding;
  affected: Affected;
  grant?: Grant;
  /** The same for as long as the same thing is wrong, whichever rule reports it. */
  key: string;
}

export interface Goal {
  task: Task;
  parts: Part[];
  /** The configurations of one install that it is reported for. */
  reportedIn: [InstallRbac, ...InstallRbac[]];
  subject: Subject | undefined;
  grants: Grant[];
}

export function splitFinding(finding: Finding): Part[] {
  const { installs, permissions, category, rule, location } = finding;
  return (installs.length > 0 ? installs : [{ path: location.file }]).flatMap((affected: Affected) => {
    const grants: Grant[] = affected.grants ?? permissions;
    const keyOf = (grant?: Grant): string =>
      JSON.stringify([
        affected.path,
        affected.variant,
        affected.subject && userName(affected.subject),
        grant && (category === "permission" || category === "install") ? "" : rule,
        grant ? grantKey(grant) : finding.message,
      ]);
    if (grants.length === 0) return { finding, affected, key: keyOf() };
    return grants.map((grant) => ({ finding, affected, grant, key: keyOf(grant) }));
  });
}

function grantKey(grant: Grant): string {
  return `${permissionName(grant)} ${grant.namespace ?? ""}/${grant.name ?? ""}`;
}

/** Whether the options ask for anything to be done about a finding. */
export function isWanted({ severity, rule, installs }: Finding, { prune, errorsOnly }: FixOptions): boolean {
  if (TASK_OF_RULE[rule] === "prune") return prune === true && installs.some(({ grants }) => grants);
  return severity === "error" || (severity === "warning" && !errorsOnly);
}

/** Why no edit is tried for a finding, if none is. */
export function reasonToLeave(
  { rule, category, remedy, severity, condition }: Finding,
  { optional }: FixOptions,
): string | undefined {
  if (rule === "unseen-grants") return "the program's roles may be somewhere that was not read";
  if (!TASK_OF_RULE[rule]) return "it is not a matter of what a role grants";
  if (optional) return undefined;
  // The rules name this command only where a grant is the plain remedy.
  if (category === "permission" && !remedy.includes("rbacheck fix")) {
    return "it depends on a setting, which the grant or the code could follow; --optional grants it whatever the setting";
  }
  if (rule === "wrong-namespace" && severity !== "error")
    return `${condition}, so a wider grant may be needless; --optional makes it`;
  return undefined;
}

export function goalsOf(project: Project, options: FixOptions): Goal[] {
  const parts = project.findings
    .filter((finding) => isWanted(finding, options) && !reasonToLeave(finding, options))
    .flatMap(splitFinding);
  const holderOf = ({ finding, affected: { path, subject } }: Part): string => {
    const task = TASK_OF_RULE[finding.rule];
    return JSON.stringify([task === "mend" ? finding.rule : task, path, subject && userName(subject)]);
  };
  return [...groupBy(parts, holderOf).values()]
    .flatMap(byCircumstance)
    .flatMap((group) => goalOf(group, project) ?? [])
    .sort((a, b) => TASKS.indexOf(a.task) - TASKS.indexOf(b.task));
}

/** Grants go into one role when they are wanted in the same namespace under the same settings. */
function byCircumstance(parts: [Part, ...Part[]]): [Part, ...Part[]][] {
  if (TASK_OF_RULE[parts[0].finding.rule] !== "grant") return [parts];
  const byGrant = groupBy(parts, ({ grant }) => grant && grantKey(grant));
  const circumstanceOf = ({ grant }: Part): string => {
    const variants = (byGrant.get(grant && grantKey(grant)) ?? []).map(({ affected }) => affected.variant);
    return JSON.stringify([grant?.namespace, variants.includes(undefined) ? [] : [...new Set(variants)].sort()]);
  };
  return [...groupBy(parts, circumstanceOf).values()];
}

export function goalOf(parts: [Part, ...Part[]], { installs }: Project): Goal | undefined {
  const [{ finding, affected }] = parts;
  const variants = new Set(parts.map((part) => part.affected.variant));
  const [first, ...others] = installs.filter(
    ({ install }) => install.path === affected.path && variants.has(install.variant),
  );
  const task = TASK_OF_RULE[finding.rule];
  if (!first || !task) return undefined;
  const grants = uniqueBy(
    parts.flatMap(({ grant }) => grant ?? []),
    grantKey,
  );
  return { task, parts, reportedIn: [first, ...others], subject: affected.subject, grants };
}

/** Every configuration of the goal's install, the default first. */
export function familyOf({ reportedIn: [{ install }] }: Goal, { installs }: Project): InstallRbac[] {
  return installs.filter((other) => other.install.path === install.path);
}
