import { defaultObjects } from "./defaults.generated.ts";
import { type KubeObject, listAt, textAt } from "./object.ts";
import type { ResourceRequest } from "./request.ts";
import {
  type NamedPermission,
  type PolicyRule,
  ruleAllows,
  ruleAllowsUrl,
  type UrlRequest,
  uncovered,
  writtenRules,
} from "./rule.ts";
import { selects } from "./selector.ts";
import { appliesTo, type RbacSubject, senderOf } from "./subject.ts";
import { isBinding, isRole, rejectionsOf } from "./validation.ts";

/** A role as a binding names it. A ClusterRole's namespace is ignored. */
export interface RoleRef {
  kind: string;
  name: string;
  namespace?: string | undefined;
}

export interface Binding {
  object: KubeObject;
  /** Where it grants; "" for a ClusterRoleBinding. */
  namespace: string;
  roleRef: RoleRef;
  /** At the same indexes as in the object. An account that names no namespace has the RoleBinding's. */
  subjects: RbacSubject[];
}

/** A rule and where it is written. For an aggregated ClusterRole, that is one of the roles that it selects. */
export interface RoleRule {
  rule: PolicyRule;
  role: KubeObject;
  /** Its place in the role's `rules`. */
  index: number;
}

/** A rule that a subject holds, in `binding.namespace`. */
export interface HeldRule extends RoleRule {
  binding: Binding;
}

export function readBinding(object: KubeObject): Binding {
  const namespace = object.kind === "RoleBinding" ? object.metadata.namespace || "default" : "";
  const named = (item: unknown): RoleRef => ({ kind: textAt(item, "kind") ?? "", name: textAt(item, "name") ?? "" });
  const subjects = listAt(object, "subjects").map((item) =>
    textAt(item, "kind") === "ServiceAccount"
      ? { ...named(item), namespace: textAt(item, "namespace") || namespace }
      : named(item),
  );
  return { object, namespace, roleRef: { ...named(object.roleRef), namespace }, subjects };
}

function roleKey({ kind, name, namespace }: RoleRef): string {
  return kind === "Role" ? `${namespace || "default"}/${name}` : `/${name}`;
}

/** The roles and bindings of a cluster, and what RBAC makes of them. */
export class Policy {
  /** Those of the given objects come first, then the defaults. */
  readonly bindings: Binding[] = [];
  private readonly roles = new Map<string, KubeObject[]>();
  private readonly held = new Map<string, HeldRule[]>();

  /**
   * Objects of other kinds are ignored, and so are those that the server would reject. Of a role that is given
   * twice, both copies count. Pass `defaults: false` when the objects are all that a live cluster holds.
   */
  constructor(objects: Iterable<KubeObject>, { defaults = true }: { defaults?: boolean } = {}) {
    const stored = [...objects].filter((object) => rejectionsOf(object).length === 0);
    for (const object of defaults ? [...stored, ...defaultObjects] : stored) {
      if (isBinding(object)) this.bindings.push(readBinding(object));
      if (!isRole(object)) continue;
      const key = roleKey({ ...object.metadata, kind: object.kind });
      this.roles.getOrInsert(key, []).push(object);
    }
  }

  /** The rules of a role after aggregation, or undefined if there is no such role. */
  roleRules(ref: RoleRef): RoleRule[] | undefined {
    const copies = this.roles.get(roleKey(ref));
    if (!copies) return undefined;
    const rules: RoleRule[] = [];
    const reached = new Set(copies);
    for (const role of reached) {
      const members = this.aggregatedInto(role);
      for (const member of members) reached.add(member);
      // The controller overwrites hand-written rules, but only once something matches.
      if (members.length === 0) rules.push(...writtenRules(role).map((rule, index) => ({ rule, role, index })));
    }
    return rules;
  }

  private aggregatedInto(role: KubeObject): KubeObject[] {
    const selectors = role.kind === "ClusterRole" ? listAt(role, "aggregationRule", "clusterRoleSelectors") : [];
    if (selectors.length === 0) return [];
    return [...this.roles.values()]
      .flat()
      .filter((other) => other.kind === "ClusterRole" && other.metadata.name !== role.metadata.name)
      .filter((other) => selectors.some((selector) => selects(selector, other.metadata.labels)));
  }

  /** The bindings that name a subject or one of its groups, whether or not their roles exist. */
  bindingsOf(subject: RbacSubject): Binding[] {
    const sender = senderOf(subject);
    return this.bindings.filter((binding) => binding.subjects.some((bound) => appliesTo(bound, sender)));
  }

  /** Every rule that a subject holds or, given a namespace, those in force there. "" is cluster scope. */
  rulesOf(subject: RbacSubject, namespace?: string): HeldRule[] {
    const key = JSON.stringify([subject.kind, subject.name, subject.namespace, subject.groups, namespace]);
    let rules = this.held.get(key);
    rules ??=
      namespace === undefined
        ? this.bindingsOf(subject).flatMap(
            (binding) => this.roleRules(binding.roleRef)?.map((rule) => ({ ...rule, binding })) ?? [],
          )
        : this.rulesOf(subject).filter(({ binding }) => binding.namespace === "" || binding.namespace === namespace);
    this.held.set(key, rules);
    return rules;
  }

  /** The first rule that allows a request, or undefined if RBAC refuses it. For a node, ask `nodeVerdict` too. */
  allowedBy(subject: RbacSubject, request: ResourceRequest): HeldRule | undefined {
    return this.rulesOf(subject, authorizedIn(request)).find(({ rule }) => ruleAllows(rule, request));
  }

  urlAllowedBy(subject: RbacSubject, request: UrlRequest): HeldRule | undefined {
    return this.rulesOf(subject, "").find(({ rule }) => ruleAllowsUrl(rule, request));
  }

  /** What a subject must still gain to write or bind a role with these rules in a namespace. */
  lacks(subject: RbacSubject, rules: PolicyRule[], namespace: string): NamedPermission[] {
    const held = this.rulesOf(subject, namespace).map(({ rule }) => rule);
    return uncovered(held, rules);
  }
}

/** A request for Namespace X counts as one inside X, apart from a list or watch, which has no name in its path. */
function authorizedIn({ group, resource, verb, name, namespace }: ResourceRequest): string {
  const isNamespace = group === "" && resource.split("/", 1)[0] === "namespaces";
  return isNamespace && name && verb !== "list" && verb !== "watch" ? name : namespace;
}

/** Whether an object is one of the roles and bindings that every cluster starts with. */
export function isDefault(object: KubeObject): boolean {
  return defaultObjects.includes(object);
}
