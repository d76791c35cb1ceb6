import { nodeVerdict } from "../kube/node.ts";
import type { HeldRule, Policy } from "../kube/policy.ts";
import { isNode, userName } from "../kube/subject.ts";
import { uniqueBy } from "../model/collections.ts";
import type { Install } from "../model/install.ts";
import type { Location } from "../model/location.ts";
import type { Need } from "../model/need.ts";
import type { Access } from "../model/refusal.ts";
import type { Container, Subject, Workload } from "../model/workload.ts";

/** One install's RBAC, as the rules see it. */
export interface InstallAccess {
  install: Install;
  policy: Policy;
  workloads: Workload[];
  sidecars: Container[];
  shippedRules(subject: Subject): HeldRule[];
  locateRule(rule: HeldRule): Location;
}

/** An identity of one install, with the needs of whatever code of the repository runs as it. */
export interface Account {
  install: Install;
  access: InstallAccess;
  subject: Subject;
  /** Absent when none of that code is the repository's Go. */
  needs?: Need[];
}

/** The identities that containers run as, whatever their language. */
export function accountsOf(accesses: InstallAccess[]): Account[] {
  return accesses.flatMap((access) =>
    uniqueBy([...access.workloads, ...access.sidecars], ({ subject }) => userName(subject)).map(({ subject }) => {
      const own = access.workloads.filter((workload) => userName(workload.subject) === userName(subject));
      return {
        install: access.install,
        access,
        subject,
        needs: own.length > 0 ? own.flatMap(({ needs }) => needs) : undefined,
      };
    }),
  );
}

/** Whether a name in a log can be this account. Users choose the namespace, but every namespace has a `default`. */
export function mayBe(account: Subject, seen: Subject): boolean {
  if (account.kind !== seen.kind || account.name !== seen.name) return false;
  return account.name !== "default" || account.namespace === seen.namespace;
}

/** What a request in the sender's own namespace would be, had it been installed as this account. */
export function transposed<T extends Access>(access: T, from: Subject | undefined, to: Subject): T {
  const atHome = "namespace" in access && from?.namespace !== undefined && access.namespace === from.namespace;
  return atHome && to.namespace !== undefined ? { ...access, namespace: to.namespace } : access;
}

export function allows(policy: Policy, subject: Subject, access: Access & { selectsNode?: boolean }): boolean {
  if ("path" in access) return policy.urlAllowedBy(subject, access) !== undefined;
  const request = { ...access, namespace: access.namespace ?? "" };
  return policy.allowedBy(subject, request) !== undefined || (isNode(subject) && nodeVerdict(request) !== "refused");
}
