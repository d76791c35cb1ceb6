import type { Binding } from "../kube/policy.ts";
import { ruleAllowsSome } from "../kube/rule.ts";
import type { Need } from "../model/need.ts";
import type { Access } from "./access/access.ts";
import { boundRules, breadthOf, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { isClusterScoped } from "./access/shortfall.ts";
import { objectName, scopeName } from "./findings/words.ts";

export const wrongNamespace: FaultRule = {
  name: "wrong-namespace",
  summary: "A role that is bound in one namespace and needed in another, or in all",
  find(access, gaps, catalog) {
    const namespaced = gaps.filter(({ need }) => !isClusterScoped(need, catalog));
    return access.bindings
      .filter(({ namespace }) => namespace !== "" && namespaced.length > 0)
      .flatMap((binding) => faultOf(binding, access, namespaced));
  },
};

function faultOf(binding: Binding, access: Access, gaps: Gap[]): Fault[] {
  const { object, namespace } = binding;
  const rules = boundRules(binding, access);
  const holders = access.workloads.filter(({ subject }) =>
    access.policy.rulesOf(subject).some((held) => held.binding.object === object),
  );
  const costs = gaps.filter((gap) => holders.includes(gap.workload) && wouldClose(gap, rules, ""));
  // A Role that does a job where it is, as the one for leader election does, is not misplaced: another is lacking.
  const isLocal = ({ scope }: Need): boolean => scope.kind === "namespace" && scope.name === namespace;
  const served = holders
    .flatMap(({ needs }) => needs)
    .filter((need) => isLocal(need) && rules.some((rule) => ruleAllowsSome(rule, need)));
  const isLock = rules.some(({ resources }) => resources.includes("leases")) && rules.length <= 3;
  const lacksLock = costs.some(({ need }) => need.cause === "leader-election");
  if (breadthOf(costs) < 2 || (isLock && !lacksLock)) return [];
  if (breadthOf(costs) <= breadthOf(served.map((need) => ({ need })))) return [];

  const certain = costs.filter(({ severity }) => severity === "error");
  const wanted = (certain.length > 0 ? certain : costs).flatMap(({ grants }) => grants.map((grant) => grant.namespace));
  const isClusterWide = wanted.includes(undefined);
  return [
    {
      object,
      path: ["metadata", "namespace"],
      cause: scopeName(wanted),
      message: `${objectName(object)} grants in namespace ${namespace} only`,
      reason: `the program makes these requests ${scopeName(wanted)}`,
      remedy: isClusterWide
        ? `keep the program to namespace ${namespace}, or bind these rules with a ClusterRoleBinding`
        : `put the role and its binding ${scopeName(wanted)}`,
      costs,
      // An install that could never have started is less likely than a limit that was not seen.
      ...(isClusterWide && { doubt: "the program may be kept to that namespace in a way that was not recognized" }),
    },
  ];
}
