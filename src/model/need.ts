import type { Permission } from "../kube/request.ts";
import type { FinalizerUse } from "./finalizer.ts";
import type { ChainStep, Location } from "./location.ts";

/** Where a request goes. */
export type Scope =
  /** A cluster-scoped resource, or all namespaces at once. */
  | { kind: "cluster" }
  | { kind: "namespace"; name: string }
  /** The namespace of an object that the program handles: one of `namespaces`, or any if there is no list. */
  | { kind: "watched"; namespaces?: string[] }
  /** One namespace, or all: the code does not say. */
  | { kind: "unknown" };

/** Why a request is made, which also tells what a refusal does in production. */
export type NeedCause =
  /** The line makes the request itself. */
  | "call"
  /** A read through a cache, which starts an informer. */
  | "cached-read"
  /** A controller's watch, an index or an informer. */
  | "watch"
  | "leader-election"
  | "event"
  /** Server-side apply creates an object that is absent. */
  | "apply-create"
  /** An owner reference blocks deletion, which takes update on the owner's finalizers. */
  | "owner-finalizers"
  /** Owner references change on an existing object, which takes delete on it. */
  | "owner-delete"
  /** The program writes a role, or binds one, and so must hold what that role grants. */
  | "escalation"
  /** A library makes the request on the program's behalf. */
  | "library"
  /** A comment or the configuration says so. */
  | "declared";

/** How a container's arguments and environment bear on a request. */
export interface Gate {
  /** `off`: a setting rules the request out. `unsure`: it hangs on a setting whose value is not known. */
  state: "on" | "off" | "unsure";
  /** The settings that have a say, as users write them: `--leader-elect`, `$WATCH_NAMESPACE`. */
  settings: string[];
  /** For a request that is off, the settings of which any one alone can switch it on. This takes more analysis. */
  deciding?(): string[];
}

/** A request that a program can make. */
export interface Need extends Permission {
  scope: Scope;
  /** The name that RBAC sees: a string if known, true if there is one but it is not known, else absent. */
  name?: string | true;
  /** A list or watch narrowed by `spec.nodeName`. */
  selectsNode?: boolean;
  cause: NeedCause;
  /** A clause that fits under the code, such as "the manager's client reads from a cache, which lists and watches". */
  reason: string;
  location: Location;
  /** From `main` down to the function that holds `location`. */
  chain: ChainStep[];
  gate: Gate;
  /** Why the request may be harmless or never made, if so: the code tolerates a refusal, say. Never an error. */
  doubt?: string;
  /** Every path to the request passes a test that could not be decided, other than an error check. */
  conditional?: boolean;
  /** Holding this instead also lets the request pass: `escalate` or `bind`. */
  alternative?: Permission & { name?: string };
}

/** A client call whose resources are not all known. What is known of it narrows what it may need. */
export interface UnresolvedCall {
  location: Location;
  reason: string;
  verbs?: string[];
}

/** A role, shipped or built in, that the program binds. It must hold all of that role, or `bind` on it. */
export interface BoundRole {
  kind: "Role" | "ClusterRole";
  name: string;
  scope: Scope;
  location: Location;
  chain: ChainStep[];
  gate: Gate;
}

/** What one program needs when run with one set of arguments and environment. */
export interface ProgramNeeds {
  needs: Need[];
  boundRoles: BoundRole[];
  unresolved: UnresolvedCall[];
  /** Every reachable client call, resolved or not. */
  calls: Location[];
  finalizers: FinalizerUse[];
  /** What any subcommand does with finalizers, chosen or not. That takes an analysis of the whole program. */
  otherFinalizers?(): FinalizerUse[];
  /** One of the needs, after a closer look at what guards it. That takes more analysis, so it is for those not met. */
  reconsider?(need: Need): Need;
}

/** A `+kubebuilder:rbac` comment. It is a grant to check, never evidence of a need. */
export interface Marker {
  location: Location;
  groups: string[];
  resources: string[];
  verbs: string[];
  resourceNames: string[];
  urls: string[];
  namespace?: string;
}
