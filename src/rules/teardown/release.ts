// What an uninstall deletes.

import { groupOf, type KubeObject, listAt, textAt } from "../../kube/object.ts";
import type { Binding, HeldRule } from "../../kube/policy.ts";
import type { Permission } from "../../kube/request.ts";
import { ruleAllowsSome } from "../../kube/rule.ts";
import type { Install, Manifest } from "../../model/install.ts";
import type { Access } from "../access/access.ts";

function annotation({ object }: Manifest, name: string): string {
  return textAt(object, "metadata", "annotations", name) ?? "";
}

/** Why `helm uninstall` leaves an object behind, if it does. */
export function whyKept(manifest: Manifest, { kind }: Install): string | undefined {
  if (kind !== "helm") return undefined;
  if (manifest.fromCrdsFolder) return "it is in crds/";
  if (annotation(manifest, "helm.sh/resource-policy").trim().toLowerCase() === "keep") return "its policy is keep";
  return annotation(manifest, "helm.sh/hook") ? "it is a hook" : undefined;
}

export function isHook(manifest: Manifest, event: string): boolean {
  return annotation(manifest, "helm.sh/hook").includes(event);
}

/** Whether one command deletes the install, with no step of the project's own before it. */
export function isDeletedAtOnce({ kind, raw, manifests }: Install): boolean {
  if (kind === "helm") return !manifests.some((manifest) => isHook(manifest, "pre-delete"));
  // A kustomization with these is the input of a bundle, and is never applied.
  const feedsBundle = ({ object }: Manifest): boolean =>
    object.kind === "ClusterServiceVersion" || groupOf(object.apiVersion) === "scorecard.operatorframework.io";
  return (kind === "kustomize" || kind === "yaml") && !raw && !manifests.some(feedsBundle);
}

/** Whether the uninstall that deletes one manifest deletes the other. Loose YAML is deleted file by file. */
export function goesWith(one: Manifest, other: Manifest, install: Install): boolean {
  if (whyKept(one, install) || whyKept(other, install)) return false;
  return install.kind !== "yaml" || one.locate().file === other.locate().file;
}

/** An object that has a finalizer stays, and keeps working, while it terminates. */
export function isProtected(object: KubeObject): boolean {
  return listAt(object, "metadata", "finalizers").length > 0;
}

/** The objects whose deletion ends each of these grants, or none if one grant survives. */
export function endsOf(rules: HeldRule[], isDeleted: (object: KubeObject) => boolean): KubeObject[] {
  const ends = rules.map(({ binding, role }) =>
    [binding.object, role].filter((object) => !isProtected(object) && isDeleted(object)),
  );
  return ends.every((objects) => objects.length > 0) ? [...new Set(ends.flat())] : [];
}

/**
 * The rules with which a release gives a permission to an account that it does not ship, as to a controller that is
 * installed apart. A chart may look that account up as it installs, so its name need not be known.
 */
export function lentRules(access: Access, permission: Permission): HeldRule[] {
  const { policy } = access;
  return bindingsToOutsiders(access)
    .flatMap((binding) => (policy.roleRules(binding.roleRef) ?? []).map((rule) => ({ ...rule, binding })))
    .filter(({ rule }) => ruleAllowsSome(rule, permission));
}

export function bindingsToOutsiders({ install, bindings }: Access): Binding[] {
  const shipped = install.manifests.flatMap(({ object }) =>
    object.kind === "ServiceAccount" ? object.metadata.name : [],
  );
  return bindings.filter(({ subjects }) =>
    subjects.some(({ kind, name }) => kind === "ServiceAccount" && !shipped.includes(name)),
  );
}

export function uninstallCommand({ kind }: Install): string {
  return kind === "helm" ? "helm uninstall" : "kubectl delete";
}
