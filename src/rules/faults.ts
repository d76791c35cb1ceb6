import { userName } from "../kube/subject.ts";
import { groupBy, memoize } from "../model/collections.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Survey } from "../model/survey.ts";
import { absentAccount } from "./absent-account.ts";
import { absentRole } from "./absent-role.ts";
import { type Access, accessesOf } from "./access/access.ts";
import type { Fault, FaultRule } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { gapsOf } from "./access/variants.ts";
import { clusterResourceInRole } from "./cluster-resource-in-role.ts";
import { affectedBy, type Description, type Draft, draftingRule } from "./findings/drafts.ts";
import { neededAt } from "./findings/evidence.ts";
import { costOf, denial } from "./findings/gap-drafts.ts";
import { impactOf } from "./findings/impact.ts";
import { misspeltRule } from "./misspelt-rule.ts";
import { rejectedManifest } from "./rejected-manifest.ts";
import type { Rule } from "./rule.ts";
import { unboundRole } from "./unbound-role.ts";
import { unseenGrants } from "./unseen-grants.ts";
import { wrongNamespace } from "./wrong-namespace.ts";

/** A gap goes to the first fault that accounts for it, so the surest explanations come first. */
const finders: FaultRule[] = [
  rejectedManifest,
  misspeltRule,
  absentAccount,
  absentRole,
  clusterResourceInRole,
  wrongNamespace,
  unboundRole,
  unseenGrants,
];

interface Diagnosis {
  drafts: { finder: FaultRule; draft: Draft }[];
  unexplained: Gap[];
}

const diagnose = memoize((survey: Survey): Diagnosis => {
  const gaps = gapsOf(survey);
  const explained = new Set<Gap>();
  const byAccess = groupBy(gaps, ({ access }) => access);
  const drafts: Diagnosis["drafts"] = [];
  const seen = new Set<string>();
  for (const access of accessesOf(survey)) {
    const { path, variant } = access.install;
    for (const finder of finders) {
      const open = byAccess.get(access)?.filter((gap) => isBlamable(gap) && !explained.has(gap)) ?? [];
      for (const fault of finder.find(access, open, survey.catalog)) {
        const costs = fault.costs.filter((gap) => !explained.has(gap));
        for (const gap of costs) explained.add(gap);
        const key = `${path} ${finder.name} ${fault.cause}`;
        // A variant is heard only for what it adds: a cost, or a rejection that has not been reported.
        if (variant !== undefined && costs.length === 0 && (seen.has(key) || fault.atLeast !== "error")) continue;
        seen.add(key);
        drafts.push(...faultDrafts({ ...fault, costs }, access).map((draft) => ({ finder, draft })));
      }
    }
  }
  return { drafts, unexplained: gaps.filter((gap) => !explained.has(gap)) };
});

function isBlamable({ setting, severity }: Gap): boolean {
  return severity !== "note" && setting?.effect !== "drops" && setting?.effect !== "grants";
}

/** One draft for each identity that suffers, or one for the install if none does. */
function faultDrafts(fault: Fault, access: Access): Draft[] {
  const { object, path, cause, message, reason, remedy, atLeast, doubt } = fault;
  const describe = (): Description => ({ message, location: access.locate(object, path), reason, related: [], remedy });
  // What a switched-off feature would lack is settled by mending the fault, and is no cost today.
  const costs = fault.costs.filter(({ need }) => need.gate.state !== "off");
  if (costs.length === 0) {
    const severity = atLeast ?? (fault.costs.length > 0 ? "note" : undefined);
    return severity ? [{ cause, severity, affected: affectedBy(access.install), permissions: [], describe }] : [];
  }
  return [...groupBy(costs, ({ workload }) => userName(workload.subject)).values()].map((gaps) => {
    const cost = costOf(gaps);
    const capped = doubt ? "warning" : cost.severity;
    const severity = atLeast && isAtLeast(atLeast, capped) ? atLeast : capped;
    const condition = severity === "error" ? undefined : (doubt ?? gaps[0].condition);
    return {
      cause,
      ...cost,
      severity,
      describe: () => ({
        ...describe(),
        message: `${message}, so ${denial(gaps)}`,
        ...(condition && { condition }),
        related: neededAt(gaps),
        impact: atLeast === "error" ? "the install fails, or goes on without this object" : impactOf(gaps),
      }),
    };
  });
}

/** The gaps that no fault in the manifests accounts for. */
export function unexplainedGaps(survey: Survey): Gap[] {
  return diagnose(survey).unexplained;
}

export const faultRules: Rule[] = finders.map((finder) =>
  draftingRule({ name: finder.name, category: "install", summary: finder.summary }, (survey) =>
    diagnose(survey).drafts.flatMap((found) => (found.finder === finder ? [found.draft] : [])),
  ),
);
