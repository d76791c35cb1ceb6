import { Catalog } from "../kube/catalog.ts";

/** What a URL of the Kubernetes API refers to. */
export interface ApiPath {
  group: string;
  /** With its subresource, if any. */
  resource: string;
  namespace: string;
  name?: string;
  /** The old form of a watch: `/api/v1/watch/pods`. */
  watch: boolean;
}

const PREFIX = /^\/(?:api|apis\/([a-z0-9.-]+))\/v\d\w*\/(watch\/)?([^?#]+)/;

/** Splits a path as the API server does. Another service's `/api/v1/…` gives undefined. */
export function parseApiPath(path: string): ApiPath | undefined {
  const [, group = "", watch, rest] = PREFIX.exec(path) ?? [];
  if (!rest) return undefined;
  let parts = rest.split("/").filter((part) => part !== "");
  let namespace = "";
  if (parts[0] === "namespaces" && parts[1]) {
    // A Namespace counts as inside itself.
    namespace = parts[1];
    if (parts[2] && parts[2] !== "status" && parts[2] !== "finalize") parts = parts.slice(2);
  }
  const [plural = "", name, subresource] = parts;
  if (!group.includes(".") && !Catalog.builtin().byPlural(group, plural)?.kind) return undefined;
  return { group, resource: subresource ? `${plural}/${subresource}` : plural, namespace, name, watch: Boolean(watch) };
}

/** The verb that RBAC sees for an HTTP method. */
export function verbOf(method: string, named: boolean, watch: boolean): string | undefined {
  const read = named ? "get" : watch ? "watch" : "list";
  const verbs: Record<string, string> = {
    get: read,
    post: "create",
    put: "update",
    patch: "patch",
    delete: named ? "delete" : "deletecollection",
  };
  return verbs[method.toLowerCase()];
}
