import { Catalog } from "../../kube/catalog.ts";
import { labelOf } from "./path-words.ts";

/** Folders whose subfolders are named after the built-in groups. */
const BUILTIN_PACKAGES = /^(k8s\.io\/(api|client-go)|knative\.dev\/pkg\/(client\/)?injection\/kube)(\/|$)/;

/** Labels that are not the start of their group's name. */
const ODD_LABELS = new Map([
  ["core", ""],
  ["apiserverinternal", "internal.apiserver.k8s.io"],
]);

let groupsByLabel: Map<string, string> | undefined;

export function isBuiltinPackage(importPath: string): boolean {
  return BUILTIN_PACKAGES.test(importPath);
}

export function builtinGroup(label: string | undefined): string | undefined {
  groupsByLabel ??= new Map([
    ...Catalog.builtin()
      .all()
      .map(({ group }): [string, string] => [labelOf(group), group]),
    ...ODD_LABELS,
  ]);
  return label ? groupsByLabel.get(label) : undefined;
}

/** A CRD's group must have a dot, so any group without one is Kubernetes' own, or a wildcard. */
export function isCustomGroup(group: string): boolean {
  return /^[a-z\d-]+(\.[a-z\d-]+)+$/.test(group) && builtinGroup(labelOf(group)) !== group;
}
