import type { Catalog } from "../kube/catalog.ts";
import { groupOf, type KubeObject, listAt, textAt } from "../kube/object.ts";
import { isBinding } from "../kube/validation.ts";
import { ASSUMED_NAMESPACE, type Manifest } from "../model/install.ts";
import { accountOf, isWorkload } from "../model/pods.ts";
import type { ReadContext } from "./source.ts";

/** The service accounts among a binding's subjects. Any other object has none. */
export function boundAccounts(object: KubeObject): { name: string; namespace?: string }[] {
  return (isBinding(object) ? listAt(object, "subjects") : [])
    .filter((subject) => textAt(subject, "kind") === "ServiceAccount")
    .map((subject) => ({ name: textAt(subject, "name") ?? "", namespace: textAt(subject, "namespace") }));
}

/** The namespaces in which the bindings expect the workloads' accounts. A name that no namespace can have is left out. */
export function namespacesBound(workloads: KubeObject[], objects: KubeObject[]): string[] {
  const accounts = new Set(workloads.map(accountOf));
  return objects
    .flatMap(boundAccounts)
    .flatMap(({ name, namespace = "" }) => (accounts.has(name) && /^[\w${}<>-]+$/.test(namespace) ? [namespace] : []));
}

/** Gives a namespace to a namespaced object that names none, as `kubectl apply` would. */
export function inNamespace(object: KubeObject, namespace: string, catalog: Catalog): KubeObject {
  const namespaced = catalog.byKind(groupOf(object.apiVersion), object.kind)?.namespaced;
  if (object.metadata.namespace || !(namespaced ?? !object.kind.startsWith("Cluster"))) return object;
  return { ...object, metadata: { ...object.metadata, namespace } };
}

/** Decides the namespace of an install that is applied as it stands, and gives it to the objects that lack one. */
export function settleNamespace(
  manifests: Manifest[],
  { settings, catalog }: ReadContext,
): { namespace: string; manifests: Manifest[] } {
  const objects = manifests.map(({ object }) => object);
  const workloads = objects.filter(isWorkload);
  const homeless = workloads.filter(({ metadata }) => !metadata.namespace);
  const named = homeless.length > 0 ? namespacesBound(homeless, objects)[0] : undefined;
  const own = named ?? workloads.find(({ metadata }) => metadata.namespace)?.metadata.namespace;
  const fallback = settings.namespace ?? own ?? ASSUMED_NAMESPACE;
  return {
    namespace: homeless.length > 0 ? fallback : (own ?? fallback),
    manifests: manifests.map((manifest) => ({
      ...manifest,
      object: inNamespace(manifest.object, fallback, catalog()),
    })),
  };
}
