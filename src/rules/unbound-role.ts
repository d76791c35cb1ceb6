import type { KubeObject } from "../kube/object.ts";
import { writtenRules } from "../kube/rule.ts";
import { userName } from "../kube/subject.ts";
import { groupBy } from "../model/collections.ts";
import type { Access } from "./access/access.ts";
import { breadthOf, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { objectName } from "./findings/words.ts";

export const unboundRole: FaultRule = {
  name: "unbound-role",
  summary: "A role that holds what a program lacks, and that nothing binds",
  find: (access, gaps) =>
    [...groupBy(gaps, ({ workload }) => userName(workload.subject)).values()].flatMap((theirs): Fault[] => {
      const { subject } = theirs[0].workload;
      // Roles for people, such as an editor of one custom resource, are unbound on purpose and cover little.
      const found = bestUnboundRole(access, theirs, access.shippedRules(subject).length === 0 ? 1 : 3);
      if (!found) return [];
      const { role, costs } = found;
      return [
        {
          object: role,
          cause: role.kind,
          message: `nothing binds ${objectName(role)}`,
          reason: "a role grants nothing until a binding names it",
          remedy: `add a ${role.kind}Binding of ${role.metadata.name} to ${subject.kind} ${subject.name}`,
          costs,
        },
      ];
    }),
};

/** The role without a binding that would close the most gaps, if they are about `least` resources or more. */
export function bestUnboundRole(
  access: Access,
  gaps: Gap[],
  least: number,
): { role: KubeObject; costs: Gap[] } | undefined {
  if (gaps.length === 0) return undefined;
  const bound = new Set(
    access.bindings.flatMap(({ roleRef }) => access.policy.roleRules(roleRef) ?? []).map(({ role }) => role),
  );
  const isForPeople = ({ metadata }: KubeObject): boolean =>
    /aggregate-to-/.test(JSON.stringify(metadata.labels ?? {})) || /\b(edit|editor|view|viewer)\b/.test(metadata.name);
  return access.roles
    .filter((role) => !bound.has(role) && !isForPeople(role))
    .map((role) => {
      const [rules, namespace] = [writtenRules(role), role.kind === "Role" ? (role.metadata.namespace ?? "") : ""];
      return { role, costs: gaps.filter((gap) => wouldClose(gap, rules, namespace)) };
    })
    .filter(({ costs }) => breadthOf(costs) >= least)
    .sort((a, b) => b.costs.length - a.costs.length)[0];
}
