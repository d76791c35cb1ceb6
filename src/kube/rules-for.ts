import { permissionName } from "./request.ts";
import type { NamedPermission, PolicyRule } from "./rule.ts";

/** The verbs of ordinary requests, in the order that people write them. */
export const requestVerbs = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function compareVerbs(a: string, b: string): number {
  const rank = (verb: string): number => (requestVerbs.includes(verb) ? requestVerbs.indexOf(verb) : Infinity);
  return rank(a) - rank(b) || compareText(a, b);
}

/**
 * A short list of rules that grants these permissions and no other, in an order that does not depend on theirs.
 * Rules have no namespace, so call this once for each role.
 */
export function rulesFor(permissions: readonly NamedPermission[]): PolicyRule[] {
  const unlimited = new Set(permissions.filter(({ name }) => name === undefined).map(permissionName));
  const cells = permissions
    .filter((permission) => permission.name === undefined || !unlimited.has(permissionName(permission)))
    .map(({ group, resource, verb, name }) => ({
      apiGroups: [group],
      resources: [resource],
      ...(name !== undefined && { resourceNames: [name] }),
      verbs: [verb],
    }));
  const rules = fields.reduce<PolicyRule[]>(mergeAlong, cells);
  const order = (rule: PolicyRule): string =>
    [rule.apiGroups, rule.resources, rule.resourceNames, rule.verbs].map((list) => list?.join("\t")).join("\0");
  return rules.sort((a, b) => compareText(order(a), order(b)));
}

const fields = ["resourceNames", "verbs", "resources", "apiGroups"] as const;

/** Joins rules that differ in one field alone, which is the only kind of merge that adds no cell. */
function mergeAlong(rules: PolicyRule[], field: (typeof fields)[number]): PolicyRule[] {
  const merged = new Map<string, { rule: PolicyRule; values: Set<string> }>();
  for (const rule of rules) {
    const key = JSON.stringify(fields.map((other) => (other === field ? other in rule : rule[other])));
    const entry = merged.getOrInsert(key, { rule, values: new Set() });
    for (const value of rule[field] ?? []) entry.values.add(value);
  }
  const compare = field === "verbs" ? compareVerbs : compareText;
  return [...merged.values()].map(({ rule, values }) =>
    values.size > 0 ? { ...rule, [field]: [...values].sort(compare) } : rule,
  );
}
