import { type KubeObject, listAt } from "./object.ts";
import type { Permission } from "./request.ts";

/** One entry of a role's `rules`, shaped as in a manifest. */
export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  nonResourceURLs?: string[];
  verbs: string[];
}

/** A permission that may be limited to one object. */
export interface NamedPermission extends Permission {
  name?: string | undefined;
}

/** A request for a path such as `/metrics`. The verb is the HTTP method in lower case. */
export interface UrlRequest {
  verb: string;
  path: string;
}

/** The rules written in a Role or ClusterRole, at the same indexes as in the object. */
export function writtenRules(role: KubeObject): PolicyRule[] {
  return listAt(role, "rules").map((rule) => {
    // The server reads a null item, which is what a bare "-" is, as "".
    const texts = (field: string): string[] => listAt(rule, field).map((item) => String(item ?? ""));
    const [resourceNames, nonResourceURLs] = [texts("resourceNames"), texts("nonResourceURLs")];
    return {
      apiGroups: texts("apiGroups"),
      resources: texts("resources"),
      ...(resourceNames.length > 0 && { resourceNames }),
      ...(nonResourceURLs.length > 0 && { nonResourceURLs }),
      verbs: texts("verbs"),
    };
  });
}

function lists(values: string[], wanted: string): boolean {
  return values.includes(wanted) || values.includes("*");
}

/** Whether a rule is about this resource, whatever its verbs and names. */
export function ruleNamesResource(rule: PolicyRule, { group, resource }: Omit<Permission, "verb">): boolean {
  if (!lists(rule.apiGroups, group)) return false;
  const slash = resource.indexOf("/");
  return lists(rule.resources, resource) || (slash >= 0 && rule.resources.includes(`*${resource.slice(slash)}`));
}

/** Whether a rule allows this verb on some object of the resource. */
export function ruleAllowsSome(rule: PolicyRule, permission: Permission): boolean {
  return lists(rule.verbs, permission.verb) && ruleNamesResource(rule, permission);
}

export function ruleAllows(rule: PolicyRule, request: NamedPermission): boolean {
  return ruleAllowsSome(rule, request) && (!rule.resourceNames || rule.resourceNames.includes(request.name ?? ""));
}

export function ruleAllowsUrl(rule: PolicyRule, { verb, path }: UrlRequest): boolean {
  const matches = (url: string): boolean =>
    url === path || (url.endsWith("*") && path.startsWith(url.replace(/\*+$/, "")));
  return lists(rule.verbs, verb) && (rule.nonResourceURLs ?? []).some(matches);
}

/** Every cell of a rule's cross product. Wildcards stay as they are written. */
export function permissionsOf(rule: PolicyRule): NamedPermission[] {
  return rule.apiGroups.flatMap((group) =>
    rule.resources.flatMap((resource) =>
      rule.verbs.flatMap(
        (verb) => rule.resourceNames?.map((name) => ({ group, resource, verb, name })) ?? [{ group, resource, verb }],
      ),
    ),
  );
}

/**
 * What `wanted` grants and `held` does not, as the server works it out before it lets a role be written or bound.
 * A wildcard is covered only by a wildcard.
 */
export function uncovered(held: PolicyRule[], wanted: PolicyRule[]): NamedPermission[] {
  const covers = (rule: PolicyRule, cell: NamedPermission): boolean =>
    ruleAllows(rule, cell) && (cell.name !== undefined || !rule.resourceNames);
  return wanted.flatMap(permissionsOf).filter((cell) => !held.some((rule) => covers(rule, cell)));
}
