import type { FieldPath, KubeObject } from "../kube/object.ts";
import type { Permission } from "../kube/request.ts";
import type { Location } from "./location.ts";

/** A rendered object that knows where it was written. */
export interface Manifest {
  object: KubeObject;
  /**
   * The source line of a field, or of the nearest enclosing thing that can be traced; with no path, of the object.
   */
  locate(path?: FieldPath): Location;
  /** It comes from a chart's `crds/` folder, which Helm installs first and never deletes. */
  fromCrdsFolder?: boolean;
  /** The installer adds it of its own accord. It grants like any other, but there is no text to edit or to remove. */
  implicit?: boolean;
}

/** `embedded` is YAML that a program of the repository applies; `cluster` is what a live cluster holds. */
export type InstallKind = "helm" | "kustomize" | "olm" | "yaml" | "embedded" | "cluster";

/** One way to install the project, rendered with one configuration. */
export interface Install {
  kind: InstallKind;
  /** The chart's, kustomization's or bundle's folder, or the YAML file or folder; "-" for standard input. */
  path: string;
  /** The setting that was tried, such as `leaderElection.enabled=true`. Absent for the default or the user's own. */
  variant?: string;
  /** The namespace of the release. Namespaced objects that named none have been given it. */
  namespace: string;
  manifests: Manifest[];
  /** It could not be built, and these are its source files as they stand, so names and namespaces may not line up. */
  raw?: boolean;
  /** Part of it was left out, such as a remote base or a sub-chart, so it may grant more than is seen. */
  partial?: boolean;
  /** It asked for values and was rendered without them, so a field that is empty here is not empty for users. */
  forced?: boolean;
  /** The rest of a live cluster's RBAC. It stands in for the default roles and bindings. */
  surroundings?: KubeObject[];
  /** What had to be assumed or left out, as sentences for the report. */
  assumptions: string[];
  /**
   * A rule for this permission that the sources hold but this configuration leaves out: one under a chart's
   * condition, or in a resource that a kustomization has commented out. It may be meant for any of the accounts.
   * `followsApi` says that the condition asks whether the cluster serves that group.
   */
  couldGrant?(permission: Permission): (Location & { followsApi?: true }) | undefined;
}

/** A file or an install that could not be read. The rest is still checked. */
export interface ReadProblem {
  /** The install that it costs, if any. */
  install?: string;
  location: Location;
  message: string;
  remedy: string;
}

/** Where nothing names a namespace. Not `default`: a binding that forgets its namespace would then work by luck. */
export const ASSUMED_NAMESPACE = "operator-system";
