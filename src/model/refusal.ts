import type { Grant } from "./finding.ts";
import type { ChainStep, Location } from "./location.ts";
import type { Subject } from "./workload.ts";

export type RefusalCause =
  "rbac" | "owner-finalizers" | "owner-delete" | "escalation" | "node-authorizer" | "scc" | "not-rbac";

/** The permission that is missing. A field is null where the text does not say. */
export interface Missing {
  /** The user name that the API server saw, such as `system:serviceaccount:shop:operator`. */
  subject: string | null;
  verb: string | null;
  group: string | null;
  resource: string | null;
  namespace: string | null;
  /** For a request that is not for a resource, such as `/metrics`. */
  path: string | null;
  scope: "cluster" | "namespace" | "unknown";
}

/** A request that was turned down, however often. */
export interface Refusal extends Missing {
  cause: RefusalCause;
  /** Present when the rule should be limited to this name. */
  name?: string;
  /** The fields that come from around the sentence, from an option or from the repository. */
  inferred: (keyof Missing)[];
  /** What happened, in a sentence. */
  why: string;
  /** What to do instead of, or before, adding a rule. */
  advice: string[];
  count: number;
  /** What made the request, which tells what else it will ask for. */
  sender?: "informer" | "leader-election" | "apply";
  /** The kind that the text names, where the resource is unknown or is a guess from it. */
  kind?: string;
  /** The resource that the request was for, where that is not the one whose permission is missing. */
  target?: { group: string; resource: string };
  /** The name of that object, at the first sighting. */
  targetName?: string;
  /** The text holds only a status code or a URL, so RBAC is merely the likeliest cause. */
  vague?: boolean;
}

/** Whether a rule for the refused identity is the remedy. */
export function isGrantable({ cause }: Refusal): boolean {
  return cause !== "not-rbac" && cause !== "node-authorizer" && cause !== "scc";
}

/** A permission to grant, on a resource or on a path. */
export type Access = Grant | { verb: string; path: string };

/** The whole fix for one refusal. */
export interface Fix {
  /** Verbs that were not refused yet, and will be next. */
  predicted: string[];
  /** Why those are expected. */
  because?: string;
  /** The refused and the predicted permissions. Empty when no rule should be added, or too little is known. */
  grants: Access[];
  /** Whether it is known where the grants must hold. If not, no role is written for them. */
  placed?: boolean;
  /** What keeps the fix from being a role and a binding that can be applied. */
  open: string[];
}

/** Where the repository makes a refused request, and which installs do not allow it. */
export interface Origin {
  /** Where the text leaves several permissions open, each place has its `candidate`, and the likeliest comes first. */
  code: { location: Location; reason: string; chain: ChainStep[]; candidate?: string }[];
  lacking: { install: string; variant?: string; subject: Subject }[];
  /** Installs that do grant it, which means that the cluster runs something else. */
  granting: string[];
}

export interface ExplainedRefusal extends Refusal {
  fix: Fix;
  /** Present with a repository. */
  origin?: Origin;
}

/** What one identity is to be granted. Without a subject, the roles have no binding. */
export interface RoleSet {
  subject?: Subject;
  grants: Access[];
}

/** A request that the code makes and the same install lacks too. */
export interface NextRefusal {
  grant: Grant;
  location: Location;
  installs: string[];
}

export interface ExplainReport {
  /** In the order in which they first appear. */
  refusals: ExplainedRefusal[];
  /** With a repository: what will be refused once these are fixed. */
  next: NextRefusal[];
  /** Every fix whose scope is known, by identity. */
  roles: RoleSet[];
  /** What was skipped or cut short. */
  notices: string[];
}
