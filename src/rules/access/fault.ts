import type { Catalog } from "../../kube/catalog.ts";
import type { FieldPath, KubeObject } from "../../kube/object.ts";
import type { Binding } from "../../kube/policy.ts";
import { type PolicyRule, ruleAllows } from "../../kube/rule.ts";
import type { Severity } from "../../model/finding.ts";
import type { Rule } from "../rule.ts";
import type { Access } from "./access.ts";
import type { Gap } from "./gaps.ts";

/** A mistake in an install's roles or bindings. */
export interface Fault {
  object: KubeObject;
  path?: FieldPath;
  /** What is wrong, in words that hold no name that differs between installs. It tells faults apart. */
  cause: string;
  message: string;
  reason: string;
  remedy: string;
  /** The gaps that mending it would close. They are reported with the fault, and not by themselves. */
  costs: Gap[];
  /** How grave it is whatever it costs. Absent when it matters only for what it costs. */
  atLeast?: Severity;
  /** Why the costs are not certain, if so. */
  doubt?: string;
}

/** A rule about the manifests themselves. */
export interface FaultRule extends Omit<Rule, "run" | "category"> {
  /** `gaps` are those of the install that no earlier rule has accounted for. */
  find(access: Access, gaps: Gap[], catalog: Catalog): Fault[];
}

/** Whether these rules, bound in a namespace or ("") cluster-wide, would close a gap. */
export function wouldClose({ grants, need }: Gap, rules: PolicyRule[], namespace: string): boolean {
  return grants.every(
    (grant) =>
      (namespace === "" || grant.namespace === namespace || need.scope.kind === "unknown") &&
      rules.some((rule) => ruleAllows(rule, grant)),
  );
}

/** The rules of the role that a binding names. */
export function boundRules({ roleRef }: Pick<Binding, "roleRef">, access: Access): PolicyRule[] {
  return access.policy.roleRules(roleRef)?.map(({ rule }) => rule) ?? [];
}

/** How many resources some gaps are about. A subresource counts as its parent. */
export function breadthOf(gaps: Pick<Gap, "need">[]): number {
  return new Set(gaps.map(({ need }) => `${need.group}/${need.resource.split("/", 1)[0]}`)).size;
}

/** The bindings through which the identity of a gap holds this rule of this role. */
export function bindingsHolding({ access, workload }: Gap, role: KubeObject, index: number): Binding[] {
  const held = access.policy.rulesOf(workload.subject).filter((rule) => rule.role === role && rule.index === index);
  return held.map(({ binding }) => binding);
}
