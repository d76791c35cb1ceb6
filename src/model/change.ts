import type { Permission } from "../kube/request.ts";
import type { Affected, Finding } from "./finding.ts";
import type { Location } from "./location.ts";

/** A need or a grant that one side of a change has and the other lacks. */
export interface PermissionChange extends Permission {
  /** Where it holds, such as "cluster-wide" or "in kube-system, only for lock". */
  scope: string;
  installs: Affected[];
  /** On the side that has it. */
  location: Location;
}

export interface Changes<Item> {
  added: Item[];
  removed: Item[];
}

/** How the work tree differs from a commit. */
export interface DiffReport {
  ref: string;
  commit: string;
  /** Why the commit could not be checked, if so. Everything then counts as added. */
  unreadable?: string;
  needs: Changes<PermissionChange>;
  grants: Changes<PermissionChange>;
  /** A finding counts as added when it has grown graver, or has spread to another install or permission. */
  findings: Changes<Finding> & { unchanged: number };
}
