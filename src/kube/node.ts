import { Policy } from "./policy.ts";
import { type ResourceRequest, resourceName } from "./request.ts";
import { ruleAllows } from "./rule.ts";

/** `if-related`: allowed when the object is the node's own, or one that a pod on the node uses. */
export type NodeVerdict = "allowed" | "if-related" | "refused";

const reads = ["get", "list", "watch"];
const writes = ["update", "patch"];

/** The resources that the authorizer decides object by object: verbs open to any node, and verbs on related objects. */
const guarded: Record<string, { any?: string[]; related?: string[] }> = {
  nodes: { any: ["create", ...writes], related: reads },
  "nodes/status": { any: writes },
  pods: { any: ["create", "delete"], related: reads },
  "pods/status": { any: writes },
  "pods/eviction": { any: ["create"] },
  secrets: { related: reads },
  configmaps: { related: reads },
  serviceaccounts: { related: ["get"] },
  "serviceaccounts/token": { related: ["create"] },
  persistentvolumes: { related: ["get"] },
  persistentvolumeclaims: { related: ["get"] },
  "persistentvolumeclaims/status": { related: writes },
  "leases.coordination.k8s.io": { any: ["create"], related: ["get", ...writes, "delete"] },
  "csinodes.storage.k8s.io": { any: ["create"], related: ["get", ...writes, "delete"] },
  "volumeattachments.storage.k8s.io": { related: ["get"] },
  "resourceclaims.resource.k8s.io": { related: ["get"] },
  "resourceslices.resource.k8s.io": { any: ["create"], related: ["get", ...writes, "delete"] },
};

let kubelet: Policy | undefined;

/** What the Node authorizer of a current cluster says. It only adds to RBAC; NodeRestriction may still refuse a write. */
export function nodeVerdict(request: ResourceRequest): NodeVerdict {
  const { verb, resource, name, namespace, selectsNode } = request;
  const key = resourceName(request);
  if (!Object.hasOwn(guarded, key)) {
    kubelet ??= new Policy([]);
    const rules = kubelet.roleRules({ kind: "ClusterRole", name: "system:node" }) ?? [];
    return rules.some(({ rule }) => ruleAllows(rule, request)) ? "allowed" : "refused";
  }
  if (resource === "leases" && namespace !== "kube-node-lease") return "refused";
  if (selectsNode && ["pods", "resourceslices"].includes(resource) && ["list", "watch"].includes(verb))
    return "allowed";
  if (selectsNode && resource === "resourceslices" && verb === "deletecollection") return "allowed";
  if (guarded[key]?.any?.includes(verb)) return "allowed";
  return name && guarded[key]?.related?.includes(verb) ? "if-related" : "refused";
}
