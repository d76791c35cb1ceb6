import { resourceName } from "../../kube/request.ts";
import { groupBy } from "../../model/collections.ts";
import { SEVERITIES } from "../../model/severity.ts";
import type { Survey } from "../../model/survey.ts";
import { compareNeeds, type Gap, identityKey } from "../access/gaps.ts";
import { affectedBy, type Description, type Draft } from "./drafts.ts";
import { grantedElsewhere, type NearestRule, nearestGrant, nearestRule, neededAt } from "./evidence.ts";
import { impactOf } from "./impact.ts";
import { actions, comparePermissions, listed, scopeName, verbsOf } from "./words.ts";

export interface GapWording {
  /** Gaps for which this is equal have one root cause. By default, those on one resource. */
  causeOf?(gap: Gap): string;
  /** What goes before "may not …". */
  lead?: string;
  /** A way out other than granting the permission, as a clause. */
  otherWay(gap: Gap): string | undefined;
}

/** One draft for each root cause in each install and identity. */
export function gapDrafts(gaps: Gap[], survey: Survey, wording: GapWording): Draft[] {
  const causeOf = (gap: Gap): string => {
    const { setting, workload, need } = gap;
    const cause = setting ? `${setting.effect} ${setting.name}` : (wording.causeOf?.(gap) ?? resourceName(need));
    return `${workload.program.path} ${cause}`;
  };
  // A setting's gaps stay together whatever their severity, since one decision settles them all.
  const keyOf = (gap: Gap): string => `${identityKey(gap.workload)} ${causeOf(gap)} ${gap.setting ? "" : gap.severity}`;
  return [...groupBy(gaps, ({ access }) => access).values()]
    .flatMap((inInstall) => [...groupBy(inInstall, keyOf).values()])
    .map((group) => ({
      cause: causeOf(group[0]),
      ...costOf(group),
      describe: () => describe(group, survey, wording),
    }));
}

/** What a draft says of gaps under one identity. This also puts the most telling gap first. */
export function costOf(gaps: [Gap, ...Gap[]]): Pick<Draft, "severity" | "affected" | "permissions"> {
  const rank = ({ severity }: Gap): number => SEVERITIES.indexOf(severity);
  gaps.sort((a, b) => rank(a) - rank(b) || compareNeeds(a.need, b.need) || comparePermissions(a.need, b.need));
  const [{ severity, workload }] = gaps;
  const grants = gaps.flatMap((gap) => gap.grants).sort(comparePermissions);
  return { severity, affected: affectedBy(workload.install, workload.subject, grants), permissions: grants };
}

/** "operator may not watch nodes". The scope is told only when the permission is held somewhere else. */
export function denial(gaps: [Gap, ...Gap[]]): string {
  const [{ access, workload, need, grants }] = gaps;
  const giving = access.rulesGiving(workload.subject, need);
  const isHeldElsewhere = giving.some(({ rule }) => !rule.resourceNames);
  const scope = isHeldElsewhere ? ` ${scopeName(grants.map(({ namespace }) => namespace))}` : "";
  const limit = giving.length > 0 && !isHeldElsewhere ? " other than the ones named in its role" : "";
  // "default may not" would read as a word.
  const who = workload.subject.name === "default" ? "the default service account" : workload.subject.name;
  return `${who} may not ${actions(gaps.map((gap) => gap.need))}${scope}${limit}`;
}

function describe(gaps: [Gap, ...Gap[]], survey: Survey, wording: GapWording): Description {
  const [gap] = gaps;
  const { need, setting, workload } = gap;
  const nearest = nearestRule(gap);
  const variant = workload.install.variant;
  const prefix = setting
    ? {
        enables: `if ${setting.name} is changed, `,
        grants: `without ${setting.name}, `,
        drops: `with ${setting.name}, `,
      }[setting.effect]
    : "";
  const condition = gap.condition ?? (variant === undefined ? undefined : `only with ${variant}`);
  const remedy = [remedyFor(gaps, nearest), setting ? undefined : wording.otherWay(gap)];
  return {
    message: `${prefix}${wording.lead ?? ""}${denial(gaps)}`,
    location: need.location,
    reason: need.reason,
    chain: need.chain,
    ...(condition && { condition }),
    ...(setting?.effect === "enables" && { switchedOff: true }),
    related: [
      ...(nearest ? [nearestGrant(gap, nearest)] : []),
      ...grantedElsewhere(gap, survey),
      ...neededAt(gaps, gap),
    ],
    impact: impactOf(gaps),
    remedy: remedy.filter(Boolean).join(", or "),
  };
}

function remedyFor(gaps: [Gap, ...Gap[]], nearest: NearestRule | undefined): string {
  const [{ setting, need, severity }] = gaps;
  if (setting?.effect === "enables") return "grant this before the request is switched on, or along with it";
  if (setting?.effect === "grants") return "grant this by default, or make the request only when it is granted";
  if (setting?.effect === "drops") return "keep the grant, or have that value switch the code off too";
  if (severity === "note" && nearest?.lacks === "name") return "make sure that the rule lists every name that is used";

  const grants = gaps.flatMap((gap) => gap.grants);
  const verbs = listed(verbsOf(grants));
  const resources = new Set(grants.map(resourceName));
  const rule = nearest?.lacks === "verb" ? nearest.held.rule : undefined;
  // Adding a verb to a rule of several resources would grant it on all of them.
  const isSole = rule?.apiGroups.length === 1 && rule.resources.length === 1 && rule.resources[0] === need.resource;
  if (isSole && resources.size === 1) return `add ${verbs} to that rule (rbacheck fix)`;
  const what = resources.size === 1 ? `${verbs} on ${resourceName(need)}` : "these permissions";
  const where = scopeName(grants.map(({ namespace }) => namespace));
  const isUnplaced =
    where === "cluster-wide" && gaps.every((gap) => gap.needs.every(({ scope }) => scope.kind === "unknown"));
  return isUnplaced
    ? `grant ${what} in each namespace where it is needed, or else cluster-wide (rbacheck fix)`
    : `grant ${what} ${where} (rbacheck fix)`;
}
