import type { Permission } from "../kube/request.ts";
import type { ChainStep, Location, RelatedLocation } from "./location.ts";
import type { Subject } from "./workload.ts";

export type Severity = "error" | "warning" | "note";
export type Category = "permission" | "install" | "drift" | "excess" | "teardown";

/** A permission to add or to take away, exactly. */
export interface Grant extends Permission {
  /** Absent when it has to hold cluster-wide. */
  namespace?: string;
  /** Present when a rule limited to this name is enough. */
  name?: string;
}

/** An install and identity that a finding holds for. */
export interface Affected {
  path: string;
  /** Present when only a setting that was tried shows the finding. */
  variant?: string;
  subject?: Subject;
  /** What this identity lacks here or, for an unused grant, has to spare. */
  grants?: Grant[];
}

export interface Finding {
  rule: string;
  category: Category;
  severity: Severity;
  /** One line, such as "operator may not watch nodes". */
  message: string;
  installs: Affected[];
  permissions: Permission[];
  location: Location;
  /** Goes under the line at `location`, and says what that line has to do with it. */
  reason?: string;
  chain?: ChainStep[];
  /** Why a finding is less than certain, or which setting brings it out. */
  condition?: string;
  /** The request is not made as things are installed, but would be under another setting. */
  switchedOff?: true;
  /** The nearest grants, other calls with the same need, and so on. */
  related: RelatedLocation[];
  /** For a teardown hazard, the events that lead to it, in order. */
  sequence?: string[];
  /** What users would see in production. */
  impact?: string;
  remedy: string;
}

/** What a check looked at. */
export interface Checked {
  installs: { path: string; kind: string; namespace: string; variants: string[]; assumptions: string[] }[];
  links: {
    install: string;
    container: string;
    subject: Subject;
    program?: string;
    evidence: string[];
    /** Why its program is not held to the install's RBAC, if it is not. */
    unchecked?: string;
  }[];
  programs: string[];
}

export interface CheckReport {
  /** Most important first. */
  findings: Finding[];
  /** Reachable client calls, and those among them whose resources are all known. */
  coverage: { calls: number; resolved: number };
  checked: Checked;
  /** How many findings the project has accepted, which `findings` leaves out. */
  accepted: number;
}
