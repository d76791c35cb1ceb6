import type { HeldRule } from "../../kube/policy.ts";
import { type Permission, permissionName, resourceName } from "../../kube/request.ts";
import { ruleAllowsSome, ruleNamesResource } from "../../kube/rule.ts";
import { compareVerbs } from "../../kube/rules-for.ts";
import { uniqueBy } from "../../model/collections.ts";
import type { RelatedLocation } from "../../model/location.ts";
import type { Survey } from "../../model/survey.ts";
import { accessesOf } from "../access/access.ts";
import type { Gap } from "../access/gaps.ts";
import { shortfallOf } from "../access/shortfall.ts";
import { placeKey } from "./drafts.ts";
import { listed, scopeName } from "./words.ts";

/** The rule that comes closest to granting what a gap lacks. */
export interface NearestRule {
  held: HeldRule;
  /** What it falls short in. */
  lacks: "verb" | "namespace" | "name" | "group";
}

export function nearestRule({ access, workload, need, grants }: Gap): NearestRule | undefined {
  const shipped = access.shippedRules(workload.subject);
  const reaches = ({ binding }: HeldRule): boolean =>
    binding.namespace === "" || grants.every(({ namespace }) => namespace === binding.namespace);
  const written = shipped.filter(({ rule }) => rule.resources.includes(need.resource));
  const same = written.filter(({ rule }) => ruleNamesResource(rule, need));
  const candidates: [NearestRule["lacks"], HeldRule | undefined][] = [
    ["verb", same.find((held) => reaches(held) && !held.rule.resourceNames)],
    ["name", same.find(reaches)],
    ["namespace", same[0]],
    ["verb", shipped.find((held) => reaches(held) && !held.rule.resourceNames && ruleNamesResource(held.rule, need))],
    // The metrics API has nodes and pods too, which nobody mistakes for the real ones.
    [
      "group",
      written.find(
        ({ rule }) => need.group !== "metrics.k8s.io" && ruleAllowsSome({ ...rule, apiGroups: ["*"] }, need),
      ),
    ],
  ];
  for (const [lacks, held] of candidates) if (held) return { held, lacks };
  return undefined;
}

/** "granted get, list", with whatever limits that grant. */
export function nearestGrant(gap: Gap, { held, lacks }: NearestRule): RelatedLocation {
  const { rule, binding } = held;
  const limits = {
    verb: "",
    name: ` on ${listed(rule.resourceNames ?? [], "and", 2)} only`,
    namespace: ` ${scopeName([binding.namespace])} only`,
    group: ` on ${resourceName({ group: rule.apiGroups[0] ?? "", resource: gap.need.resource })}, of another API group`,
  };
  const verbs = rule.verbs.toSorted(compareVerbs).join(", ");
  return { ...gap.access.locateRule(held), message: `granted ${verbs}${limits[lacks]}` };
}

/** The first few lines that want these permissions, one line for each permission before any repeats. */
export function neededAt(gaps: Gap[], except?: Gap): RelatedLocation[] {
  const needs = uniqueBy([...gaps.map(({ need }) => need), ...gaps.flatMap(({ needs }) => needs)], ({ location }) =>
    placeKey(location),
  );
  return needs
    .filter(({ location }) => !except || placeKey(location) !== placeKey(except.need.location))
    .slice(0, 3)
    .map((need) => ({ ...need.location, message: `${except ? "also needs" : "needs"} ${wanted(need)}` }));
}

function wanted(permission: Permission): string {
  return `to ${permissionName(permission)}`;
}

/** Where another install gives the same program what this one lacks, which shows that the copies have drifted. */
export function grantedElsewhere({ access, workload, need }: Gap, survey: Survey): RelatedLocation[] {
  for (const other of accessesOf(survey)) {
    if (other.install.path === access.install.path || other.install.variant !== undefined) continue;
    for (const peer of other.workloads.filter(({ program }) => program.path === workload.program.path)) {
      const [held] = other.rulesGiving(peer.subject, need);
      if (!held || shortfallOf(need, peer, other, survey.catalog)) continue;
      return [{ ...other.locateRule(held), message: `${other.install.path} does grant it` }];
    }
  }
  return [];
}
