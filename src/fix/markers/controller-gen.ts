// The rules that `controller-gen rbac` writes for some markers.
import type { PolicyRule } from "../../kube/rule.ts";
import { compareText } from "../../kube/rules-for.ts";
import { groupBy } from "../../model/collections.ts";

/** How the output differs between versions. */
export interface Dialect {
  /** From 0.16, rules with the same verbs are joined. */
  joins: boolean;
  /** Older versions sort and compare the group "core" as that word, and only then write it as "". */
  keepsCore: boolean;
}

/** The newest first. */
export const DIALECTS: Dialect[] = [
  { joins: true, keepsCore: false },
  { joins: true, keepsCore: true },
  { joins: false, keepsCore: true },
];

const FIELDS = ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"] as const;
type Field = (typeof FIELDS)[number];

/** `markers` spell the core group as their comments do. */
export function generateRules(markers: PolicyRule[], { joins, keepsCore }: Dialect): PolicyRule[] {
  const split = markers.flatMap((rule) =>
    joins && rule.resources.length > 0 ? rule.resources.map((resource) => ({ ...rule, resources: [resource] })) : rule,
  );
  const order: Field[] = joins ? ["verbs", "resources", "apiGroups", "nonResourceURLs"] : ["verbs"];
  const sortKey = (rule: PolicyRule): string =>
    FIELDS.slice(0, 4)
      .map((field) => listKey(rule, field))
      .join(" + ");
  return order
    .reduce(joinAlong, keepsCore ? split : split.map(withoutCore))
    .sort((a, b) => compareText(sortKey(a), sortKey(b)))
    .map(withoutCore)
    .map((rule) => (!keepsCore && rule.verbs.includes("*") ? { ...rule, verbs: ["*"] } : rule));
}

export function withoutCore(rule: PolicyRule): PolicyRule {
  return { ...rule, apiGroups: rule.apiGroups.map((group) => (group === "core" ? "" : group)) };
}

function sorted(words: string[] = []): string[] {
  return [...new Set(words)].sort(compareText);
}

function listKey(rule: PolicyRule, field: Field): string {
  return sorted(rule[field]).join("&");
}

/** Joins the rules that agree in every other field. */
function joinAlong(rules: PolicyRule[], joined: Field): PolicyRule[] {
  const keyOf = (rule: PolicyRule): string =>
    FIELDS.map((field) => (field === joined ? "" : listKey(rule, field))).join(" + ");
  return [...groupBy(rules, keyOf).values()].map((same) => {
    const rule: PolicyRule = { apiGroups: [], resources: [], verbs: [] };
    for (const field of FIELDS) {
      const words = sorted(same.flatMap((one) => one[field] ?? []));
      if (words.length > 0) rule[field] = words;
    }
    return rule;
  });
}
