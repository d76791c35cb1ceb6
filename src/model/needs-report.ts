import type { Grant } from "./finding.ts";
import type { Need, UnresolvedCall } from "./need.ts";
import type { Subject } from "./workload.ts";

/** What one identity needs. Installs in which it needs the same share an entry. */
export interface IdentityNeeds {
  /** Empty when the repository has no manifests. */
  installs: { path: string; subject: Subject }[];
  /** The first install's or, with none, an account named after the program. */
  subject: Subject;
  /** The namespace of its pods there. */
  namespace: string;
  programs: string[];
  needs: Need[];
  /** The least that must be granted, leaving out what a setting rules out. */
  grants: Grant[];
  /** The calls that may need more. */
  unresolved: UnresolvedCall[];
}

export interface NeedsReport {
  identities: IdentityNeeds[];
  /** Why the lists may be incomplete apart from unresolved calls: a file or install that could not be read. */
  problems: string[];
}
