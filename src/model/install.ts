import type { FieldPath, KubeObject } from "../kube/object.ts";
import type { Location } from "./location.ts";

/** A rendered object that knows where it was written. */
export interface Manifest {
  object: KubeObject;
  /**
   * The source line of a field, or of the nearest enclosing thing that can be traced; with no path, of the object.
   * Tracing may render again, so ask only for what a finding shows.
   */
  locate(path?: FieldPath): Location;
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
  /** What had to be assumed or left out, as sentences for the report. */
  assumptions: string[];
}

/** A file or an install that could not be read. The rest is still checked. */
export interface ReadProblem {
  /** The install that it costs, if any. */
  install?: string;
  location: Location;
  message: string;
  remedy: string;
}
