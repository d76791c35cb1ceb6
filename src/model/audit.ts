import type { Permission } from "../kube/request.ts";
import type { Location } from "./location.ts";
import type { Access, ExplainedRefusal, RoleSet } from "./refusal.ts";
import type { Subject } from "./workload.ts";

/** A permission that requests took, and how many did. */
export type Use = Access & { count: number };

/** A grant that no request in the log took. */
export interface UnusedGrant extends Permission {
  name?: string;
  location: Location;
  /** The source has a request that takes it, so the log merely missed that path. */
  inCode: boolean;
}

/** One identity's requests against the roles that one install gives its account. */
export interface Comparison {
  install: string;
  subject: Subject;
  lacking: Use[];
  unused: UnusedGrant[];
  /** Requests that the source analysis did not find. Absent when the account runs no Go program of the repository. */
  unpredicted?: Permission[];
}

export interface AuditedIdentity {
  /** The name in the log. */
  user: string;
  /** Whom its roles are for: itself, or the account that it was mapped to. */
  subject: Subject;
  requests: number;
  /** What RBAC allowed it, apart from what every authenticated user may do. */
  used: Use[];
  refused: ExplainedRefusal[];
  /** Present with a repository or an install. */
  comparisons?: Comparison[];
}

export interface AuditReport {
  /** Those with refusals first, then by name. */
  identities: AuditedIdentity[];
  /** The least roles for what was used and refused or, with installs, for what those lack. */
  roles: RoleSet[];
  /** `requests` counts each once, whatever its stages. `unauthenticated` got a 401. */
  totals: { events: number; requests: number; unauthenticated: number; damaged: number };
  notices: string[];
}
