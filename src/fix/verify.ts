// Judges edits by their effect: the installs are rendered and checked again, and compared with what they were.
import { permissionName } from "../kube/request.ts";
import { type NamedPermission, type PolicyRule, ruleAllows, uncovered } from "../kube/rule.ts";
import { type RbacSubject, userName } from "../kube/subject.ts";
import { isBinding, isRole } from "../kube/validation.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import { isConditional } from "./chart.ts";
import { type Goal, type Part, splitFinding } from "./goals.ts";
import type { InstallRbac, Project, Proposal } from "./project.ts";

export interface Attempt {
  goal: Goal;
  proposal: Proposal;
}

/** A permission that a subject holds in a namespace or ("") cluster-wide. */
interface Holding extends NamedPermission {
  subject: RbacSubject;
  namespace: string;
}

/** What is wrong with the edits, as a clause that follows "the edit". Undefined if nothing is. */
export function objectionTo(attempts: Attempt[], goals: Goal[], before: Project, after: Project): string | undefined {
  // An edit for one install may settle another that shares the file.
  const reasons = [...attempts, ...goals.map((goal) => ({ goal, proposal: { steps: [], splices: [] } }))];
  for (const old of before.installs) {
    const { path, variant } = old.install;
    const name = variant === undefined ? path : `${path} with ${variant}`;
    const now = after.installs.find(({ install }) => install.path === path && install.variant === variant);
    if (!now || !isIntact(old, now)) return `would keep ${name} from rendering as it does`;
    const gained = beyond(now, old).find((holding) => !reasons.some((reason) => mayGain(holding, old, reason)));
    if (gained) return `would also let ${inWords(gained)} in ${name}`;
    const lost = beyond(old, now).find((holding) => !reasons.some(({ goal }) => mayLose(holding, old, goal)));
    if (lost) return `would no longer let ${inWords(lost)} in ${name}`;
  }
  const [was, is] = [before, after].map(({ findings }) => findings.flatMap(splitFinding));
  const known = new Set(was?.filter(isGrave).map(topicOf));
  const came = is?.find((part) => isGrave(part) && !known.has(topicOf(part)));
  if (came) return `would bring another finding: ${came.finding.message}`;
  const open = new Set(is?.map(({ key }) => key));
  const isReached = ({ goal: { task, parts } }: Attempt): boolean =>
    // Each fault of a kind takes an edit of its own.
    task === "mend" ? parts.some(({ key }) => !open.has(key)) : parts.every(({ key }) => !open.has(key));
  return attempts.every(isReached) ? undefined : "would not settle it, as something overrides what that file says";
}

/** A teardown hazard is about losing a grant, so it may show only once the grant is there. It is no reason to withhold it. */
function isGrave({ finding }: Part): boolean {
  return finding.severity !== "note" && finding.category !== "teardown";
}

/** Closing a gap in the default may bring to light the same gap in a variant. That one is not new. */
function topicOf({ finding: { category, rule }, affected, grant }: Part): string {
  const isRefusal = category === "permission" || category === "install";
  return `${affected.path} ${isRefusal && grant ? "" : rule} ${grant ? permissionName(grant) : ""}`;
}

/** It builds as well as it did, has lost no object, and has no role or binding twice that it had once. */
function isIntact({ install: old }: InstallRbac, { install: now }: InstallRbac): boolean {
  const [before, after] = [old, now].map(({ manifests }) => {
    const rbac = manifests.map(({ object }) => object).filter((object) => isRole(object) || isBinding(object));
    const distinct = uniqueBy(rbac, ({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`).length;
    return { distinct, repeats: rbac.length - distinct, others: manifests.length - rbac.length };
  });
  if (!before || !after || (now.raw && !old.raw) || (now.partial && !old.partial)) return false;
  return after.distinct >= before.distinct && after.repeats <= before.repeats && after.others === before.others;
}

/** What some subject holds through one version of an install and not through the other. */
function beyond(more: InstallRbac, less: InstallRbac): Holding[] {
  return uniqueBy(
    more.bindings.flatMap(({ subjects }) => subjects),
    userName,
  ).flatMap((subject) =>
    [...groupBy(more.shippedRules(subject), ({ binding }) => binding.namespace)].flatMap(([namespace, held]) => {
      const rulesOf = (rules: { rule: PolicyRule }[]): PolicyRule[] => rules.map(({ rule }) => rule);
      const cells = uncovered(rulesOf(less.policy.rulesOf(subject, namespace)), rulesOf(held));
      return cells.map((cell) => ({ ...cell, subject, namespace }));
    }),
  );
}

/** Another configuration may give the same account another name. */
function isFor({ subject }: Holding, rbac: InstallRbac, goal: Goal): boolean {
  const own = goal.subject;
  if (!own || userName(own) === userName(subject)) return true;
  return (
    !goal.reportedIn.includes(rbac) && !rbac.workloads.some((workload) => userName(workload.subject) === userName(own))
  );
}

function mayGain(holding: Holding, rbac: InstallRbac, { goal, proposal }: Attempt): boolean {
  if (goal.task === "prune" || !isFor(holding, rbac, goal)) return false;
  const { install } = rbac;
  const isReported = goal.reportedIn.includes(rbac);
  if (
    !isReported &&
    isConditional(goal) &&
    install.variant === undefined &&
    install.path === goal.reportedIn[0].install.path
  )
    return false;
  if (proposal.alsoGrants?.some((rule) => ruleAllows(rule, holding)) && goal.task === "mend") return true;
  // Where it was not reported, the role has whatever scope and names that configuration gives to all of it.
  const isScopeFixed = isReported && goal.task === "grant" && install.kind !== "olm";
  return goal.grants.some(
    (grant) =>
      permissionName(grant) === permissionName(holding) &&
      (grant.name === undefined ||
        holding.name !== undefined ||
        proposal.alsoGrants?.some((rule) => ruleAllows(rule, holding))) &&
      (!isScopeFixed ||
        grant.namespace === undefined ||
        (install.raw ? holding.namespace !== "" : grant.namespace === holding.namespace)),
  );
}

function mayLose(holding: Holding, rbac: InstallRbac, goal: Goal): boolean {
  // A misspelt word or an absent account held nothing real.
  if (goal.task === "mend") return true;
  return (
    goal.task === "prune" &&
    goal.reportedIn[0].install.path === rbac.install.path &&
    isFor(holding, rbac, goal) &&
    goal.grants.some((grant) => permissionName(grant) === permissionName(holding))
  );
}

function inWords(holding: Holding): string {
  return `${holding.subject.name} ${permissionName(holding)} ${holding.namespace ? `in namespace ${holding.namespace}` : "cluster-wide"}`;
}
