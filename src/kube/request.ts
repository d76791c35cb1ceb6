/** One cell of an RBAC rule. The core group is "", and a subresource is written "pods/log". */
export interface Permission {
  group: string;
  resource: string;
  verb: string;
}

/** A request for a resource, as an authorizer sees it. */
export interface ResourceRequest extends Permission {
  /** "" for a cluster-scoped resource, and for a request across all namespaces. */
  namespace: string;
  /** The object's name, or the value of an exact `metadata.name` selector on a list or watch. */
  name?: string;
  /** A list or watch narrowed to one node by `spec.nodeName`, which the Node authorizer looks for. */
  selectsNode?: boolean;
}

/** Writes a resource as kubectl does: `pods/log`, `deployments.apps`, `deployments.apps/scale`. */
export function resourceName({ group, resource }: Omit<Permission, "verb">): string {
  if (group === "") return resource;
  const slash = resource.indexOf("/");
  return slash < 0 ? `${resource}.${group}` : `${resource.slice(0, slash)}.${group}${resource.slice(slash)}`;
}

/** Writes a permission as `watch deployments.apps`. Equal permissions give equal text, so it serves as a key. */
export function permissionName(permission: Permission): string {
  return `${permission.verb} ${resourceName(permission)}`;
}
