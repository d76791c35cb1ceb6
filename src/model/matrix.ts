import type { Permission } from "../kube/request.ts";
import type { Location } from "./location.ts";
import type { Need, UnresolvedCall } from "./need.ts";
import type { Subject } from "./workload.ts";

/** How a permission stands for one identity. */
export type CellState =
  /** Needed, and not granted everywhere that it is needed. */
  | "missing"
  /** Needed and granted. */
  | "used"
  /** Granted, and certainly not needed. */
  | "unused"
  /** Granted with no need in sight, though something that could not be read may need it. */
  | "unproven"
  /** Not granted, and perhaps not needed: a setting rules the request out, say. */
  | "off";

/** A rule that grants a permission. */
export interface GrantSource {
  /** Such as "ClusterRole manager-role". */
  role: string;
  /** Absent when it holds cluster-wide. */
  namespace?: string;
  names?: string[];
  /** Of the rule or, for a role that Kubernetes ships, of the binding. Tracing may render again, so it is lazy. */
  locate(): Location;
}

export interface Cell extends Permission {
  state: CellState;
  needs: Need[];
  grants: GrantSource[];
}

/** What one identity of one install needs and is granted. */
export interface Matrix {
  install: string;
  /** The setting that was tried, if this is not the install as it ships. */
  variant?: string;
  subject: Subject;
  programs: string[];
  cells: Cell[];
  unresolved: UnresolvedCall[];
}
