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
  /** Not granted, and needed only with a setting that is off. */
  | "off";

/** A rule that grants a permission. */
export interface GrantSource {
  /** Such as "ClusterRole manager-role". */
  role: string;
  /** Absent when it holds cluster-wide. */
  namespace?: string;
  names?: string[];
  /** Absent for a role that Kubernetes ships. */
  location?: Location;
}

export interface Cell extends Permission {
  state: CellState;
  needs: Need[];
  grants: GrantSource[];
}

/** What one identity of one install needs and is granted. */
export interface Access {
  install: string;
  subject: Subject;
  programs: string[];
  cells: Cell[];
  unresolved: UnresolvedCall[];
}
