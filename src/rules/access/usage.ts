import type { Permission } from "../../kube/request.ts";
import { rbacGroup } from "../../kube/validation.ts";
import { groupBy } from "../../model/collections.ts";
import type { Need } from "../../model/need.ts";
import type { Container, Workload } from "../../model/workload.ts";

/** What some programs may ask for, erring towards more: a grant is spare only when this rules it out. */
export interface Usage {
  /** The needs on a resource, in whatever API group, since a group is sometimes a guess. */
  needsOn(resource: string): Need[];
  /** Whether a call that was not resolved may use this verb. */
  isOpen(verb: string): boolean;
  mayUse(permission: Permission): boolean;
}

const reads = ["get", "list", "watch"];
/** Libraries ask for these in many ways that are not modelled. */
const plumbing = /^(events|leases|\w+reviews)$/;
/** Admission, the kubelet and plain HTTP clients use these, with no client call to show for it. */
const indirect = /\/(finalizers|proxy)$|^nodes\/(?!status$)|^(securitycontextconstraints|podsecuritypolicies|signers)$/;

/** The proxy that kubebuilder once scaffolded makes only token and access reviews. Other sidecars may do anything. */
export function hasKnownNeeds({ image }: Container): boolean {
  return image.includes("kube-rbac-proxy");
}

/** Undefined when the programs may need anything at all. */
export function usageOf(workloads: Workload[]): Usage | undefined {
  const needs = [...new Set(workloads.map((workload) => workload.needs))].flat();
  const unresolved = [...new Set(workloads.map((workload) => workload.unresolved))].flat();
  // Whoever writes a role or a binding must hold all that it hands out, and not all of that is seen.
  const handsOut = ({ group, verb }: Need): boolean =>
    group === rbacGroup && ["create", "update", "patch"].includes(verb);
  if (needs.length === 0 || needs.some(handsOut) || unresolved.some(({ verbs }) => !verbs)) return undefined;

  const openVerbs = new Set(unresolved.flatMap(({ verbs }) => verbs ?? []));
  const byResource = groupBy(needs, ({ resource }) => resource);
  const needsOn = (resource: string): Need[] => byResource.get(resource) ?? [];
  const isOpen = (verb: string): boolean => verbsUsing(verb).some((other) => openVerbs.has(other));
  const mayUse = ({ resource, verb }: Permission): boolean =>
    plumbing.test(resource) ||
    indirect.test(resource) ||
    isOpen(verb) ||
    // The verb of a stream depends on the protocol and on the cluster's version.
    (/\/(exec|attach|portforward)$/.test(resource) && needsOn(resource).length > 0) ||
    needsOn(resource).some((need) => verbsUsing(verb).includes(need.verb));
  return { needsOn, isOpen, mayUse };
}

/** The verbs whose use may take this one too: through a cache, an apply, or a change of owner. */
function verbsUsing(verb: string): string[] {
  if (reads.includes(verb)) return reads;
  if (verb === "create") return ["create", "patch"];
  return verb === "delete" ? ["delete", "update", "patch"] : [verb];
}
