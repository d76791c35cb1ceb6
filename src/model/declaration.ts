import type { Permission } from "../kube/request.ts";
import type { Location } from "./location.ts";

/** Requests that a comment or the configuration says a program makes. */
export interface DeclaredNeed {
  location: Location;
  permissions: Permission[];
  /** A namespace's name, or "." for the pod's own. Absent: cluster-wide. */
  namespace?: string;
  names?: string[];
  reason: string;
  /** For a comment, the line of code that it speaks of. */
  target?: number;
}

/** A comment that accepts the findings of one rule at a line. */
export interface AcceptingComment {
  location: Location;
  rule: string;
  /** The line of code that it speaks of. */
  target: number;
}

/** What the `rbacheck:` comments of some Go files say. */
export interface Comments {
  needs: DeclaredNeed[];
  acceptances: AcceptingComment[];
}

/** An entry or a comment that accepts a finding which is not there. */
export interface StaleAcceptance {
  location: Location;
  rule: string;
  /** The permissions or the message that it names. */
  about?: string;
  isComment: boolean;
}
