import type { Catalog } from "../../kube/catalog.ts";
import { nodeVerdict } from "../../kube/node.ts";
import type { ResourceRequest } from "../../kube/request.ts";
import { isNode } from "../../kube/subject.ts";
import type { Need } from "../../model/need.ts";
import type { Workload } from "../../model/workload.ts";
import type { Access } from "./access.ts";

/** How an identity's grants fall short of a need. */
export interface Shortfall {
  /** Where the permission is lacking; "" is cluster-wide. */
  namespaces: string[];
  /** Set when the grants may do after all, for a namespace or a name that is not known. */
  hangsOn?: "namespace" | "name";
}

/** Undefined when the need is met. */
export function shortfallOf(need: Need, workload: Workload, access: Access, catalog: Catalog): Shortfall | undefined {
  const { subject, install } = workload;
  const giving = access.rulesGiving(subject, need);
  const grantedIn = [...new Set(giving.map(({ binding }) => binding.namespace))];
  const passes = (namespace: string, name = need.name): boolean => {
    // A raw install has all of its Roles in one namespace, which stands for any.
    const where = install.raw && namespace !== "" ? install.namespace : namespace;
    const request = { ...need, namespace: where, name: typeof name === "string" ? name : undefined };
    const allowed = (asked: Partial<ResourceRequest>): boolean =>
      access.policy.allowedBy(subject, { ...request, ...asked } as ResourceRequest) !== undefined;
    if (allowed({}) || (need.alternative && allowed({ name: undefined, ...need.alternative }))) return true;
    return isNode(subject) && nodeMay(need, namespace);
  };

  const scope = isClusterScoped(need, catalog) ? ({ kind: "cluster" } as const) : need.scope;
  const listed = scope.kind === "namespace" ? [scope.name] : scope.kind === "watched" ? scope.namespaces : undefined;
  const namespaces = (listed ?? [""]).filter((namespace) => !passes(namespace));
  // Where several namespaces are watched, each may be meant for other kinds.
  if (namespaces.length === 0 || (scope.kind === "watched" && namespaces.length < (listed?.length ?? 0)))
    return undefined;

  const isOpen = scope.kind !== "cluster" && !listed;
  const somewhere = [...grantedIn, ...bindingNamespaces(need, workload, access)];
  if (isOpen && somewhere.some((namespace) => passes(namespace))) {
    return scope.kind === "unknown" ? undefined : { namespaces, hangsOn: "namespace" };
  }
  if (need.name === true) {
    // A RoleBinding in a namespace grants requests for that Namespace object, as a name would.
    const names = giving.flatMap(({ rule, binding }) => rule.resourceNames ?? [binding.namespace]);
    const someName = (namespace: string): boolean => names.some((name) => passes(namespace, name));
    if (isOpen ? grantedIn.some(someName) : namespaces.every(someName)) return { namespaces, hangsOn: "name" };
  }
  // A lock is in one namespace, which is nearly always the program's own.
  if (scope.kind === "unknown" && need.cause === "leader-election")
    return { namespaces: [workload.invocation.namespace] };
  // An identity with nothing but Roles is meant to stay in them, so that is where an unplaced need belongs.
  const own = access.shippedRules(subject).map(({ binding }) => binding.namespace);
  return {
    namespaces: scope.kind === "unknown" && own.length > 0 && !own.includes("") ? [...new Set(own)] : namespaces,
  };
}

/** The namespaces in which something other than the permission itself may let a request through. */
function bindingNamespaces({ alternative }: Need, { subject }: Workload, access: Access): string[] {
  const instead = alternative ? access.rulesGiving(subject, alternative) : [];
  return [...instead.map(({ binding }) => binding.namespace), ...(isNode(subject) ? ["kube-node-lease"] : [])];
}

/** An escalation check is made in the role's namespace, whatever the scope of the resources in that role. */
export function isClusterScoped(need: Need, catalog: Catalog): boolean {
  return need.cause !== "escalation" && catalog.byPlural(need.group, need.resource)?.namespaced === false;
}

/** A node's program is taken to ask for the node's own objects, unless a ConfigMap or Secret has a fixed name, or is watched in a fixed place. */
function nodeMay(need: Need, namespace: string): boolean {
  const verdict = nodeVerdict({ ...need, namespace, name: need.name ? String(need.name) : "" });
  const isFixed =
    (typeof need.name === "string" || (need.scope.kind === "namespace" && need.cause === "watch")) &&
    ["configmaps", "secrets"].includes(need.resource);
  return verdict === "allowed" || (verdict === "if-related" && !isFixed);
}
