import { type KubeObject, listAt, textAt } from "../kube/object.ts";
import { isBinding, isRole } from "../kube/validation.ts";
import type { Install } from "../model/install.ts";
import { accountOf, isWorkload, runsAsNode } from "../model/pods.ts";
import { boundAccounts } from "./namespace.ts";

/** Roles that a cluster has of its own. */
const BUILT_IN = /^(system:.*|cluster-admin|admin|edit|view|extension-apiserver-authentication-reader)$/;

/** Whether an object is a binding for a workload's identity. Namespaces are not compared: they may be unset yet. */
export function binds(object: KubeObject, workload: KubeObject): boolean {
  if (!runsAsNode(workload)) return boundAccounts(object).some(({ name }) => name === accountOf(workload));
  return isBinding(object) && listAt(object, "subjects").some((subject) => textAt(subject, "name") === "system:nodes");
}

/** Whether the objects hold a workload, bindings for it, and the roles of those bindings. */
export function isSelfContained(objects: KubeObject[]): boolean {
  const workloads = objects.filter(isWorkload);
  const roles = new Set(objects.filter(isRole).map(({ metadata }) => metadata.name));
  const bound = objects
    .filter((object) => workloads.some((workload) => binds(object, workload)))
    .map((binding) => textAt(binding, "roleRef", "name") ?? "");
  return bound.length > 0 && bound.every((name) => roles.has(name) || BUILT_IN.test(name));
}

/**
 * A static pod is copied to each node, so its RBAC often ships apart, in an install that runs nothing. An install
 * whose node pods have no binding at all is given that RBAC.
 */
export function withNodeGrants(installs: Install[]): Install[] {
  return installs.map((install) => {
    const pod = install.manifests.find(({ object }) => isWorkload(object) && runsAsNode(object))?.object;
    const grants = ({ manifests }: Install): boolean => manifests.some(({ object }) => pod && binds(object, pod));
    if (!pod || grants(install)) return install;
    const lender = installs.find((other) => grants(other) && !other.manifests.some(({ object }) => isWorkload(object)));
    if (!lender) return install;
    return {
      ...install,
      manifests: [
        ...install.manifests,
        ...lender.manifests.filter(({ object }) => isRole(object) || isBinding(object)),
      ],
      assumptions: [...install.assumptions, `Its nodes get their RBAC from ${lender.path}.`],
    };
  });
}
