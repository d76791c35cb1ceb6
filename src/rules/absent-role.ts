import type { Binding } from "../kube/policy.ts";
import { writtenRules } from "../kube/rule.ts";
import type { Access } from "./access/access.ts";
import { breadthOf, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { objectName } from "./findings/words.ts";
import { bestUnboundRole } from "./unbound-role.ts";

/** Roles that a distribution or a cloud supplies. */
const platformRoles =
  /^(system|psp|eks|gce|aks|vmware-system)[:-]|^(cluster-(monitoring|reader)|openshift-|monitoring-)/;

export const absentRole: FaultRule = {
  name: "absent-role",
  summary: "A binding to a role that neither the install nor the cluster has",
  find: (access, gaps) =>
    access.bindings
      .filter(({ roleRef }) => !access.policy.roleRules(roleRef) && !platformRoles.test(roleRef.name))
      .flatMap((binding) => faultOf(binding, access, gaps)),
};

function faultOf(binding: Binding, access: Access, gaps: Gap[]): Fault[] {
  const { object, roleRef, namespace } = binding;
  const isBound = ({ subject }: Gap["workload"]): boolean =>
    access.policy.bindingsOf(subject).some((other) => other.object === object);
  if (!access.workloads.some(isBound)) return [];
  const theirs = gaps.filter(({ workload }) => isBound(workload));
  const namesake = access.roles.find(({ metadata }) => metadata.name === roleRef.name);
  const meant = namesake ?? bestUnboundRole(access, theirs, 1)?.role;
  const fault = {
    object,
    path: ["roleRef", "name"],
    cause: `${object.kind} ${roleRef.kind}`,
    message: `${objectName(object)} binds ${roleRef.kind} ${roleRef.name}, which the install does not have`,
    reason: "a binding to an absent role is stored, and grants nothing",
  };
  if (meant) {
    const costs = theirs.filter((gap) => wouldClose(gap, writtenRules(meant), namespace));
    const remedy =
      meant.kind === roleRef.kind && namesake
        ? `move ${objectName(meant)} to namespace ${namespace}, where the binding looks for it`
        : `point roleRef at ${objectName(meant)}`;
    return [{ ...fault, remedy, costs, atLeast: "note" }];
  }
  // What the role would have granted is not known, so it is blamed only when much is missing.
  const inReach = theirs.filter((gap) =>
    wouldClose(gap, [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }], namespace),
  );
  const isAll = inReach.every(({ workload }) => access.shippedRules(workload.subject).length === 0);
  return [
    {
      ...fault,
      remedy: `ship ${roleRef.kind} ${roleRef.name}, or correct the name`,
      costs: isAll || breadthOf(inReach) > 3 ? inReach : [],
      ...(!access.isWhole && { doubt: "the role may be made elsewhere" }),
      ...(!access.install.partial && { atLeast: "note" }),
    },
  ];
}
