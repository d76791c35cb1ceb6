import type { Unseen } from "./connection.ts";
import type { Location } from "./location.ts";

export interface ObjectRef {
  /** As kubectl writes it, such as `deployments.apps`. */
  resource: string;
  name: string;
  namespace?: string;
}

export type CauseKind =
  /** No workload looks like the finalizer's controller, or it is scaled to zero or being deleted. */
  | "controller-gone"
  /** The controller has no ready pod. */
  | "controller-down"
  /** The controller runs and is allowed to remove the finalizer, but has not. */
  | "controller-failing"
  | "account-gone"
  | "binding-gone"
  | "dead-webhook"
  /** A fail-closed webhook is in the way, and reading cannot tell whether it answers. */
  | "unverified-webhook"
  | "dead-conversion-webhook"
  | "unavailable-apiservice"
  | "pod-holds-namespace"
  /** A pod's node has not confirmed that it stopped. */
  | "pod-not-stopped"
  /** A claim that a pod mounts, or a volume that is claimed. */
  | "in-use"
  /** The namespace was forced away from under the object. */
  | "namespace-gone"
  /** What would tell could not be read, or shows nothing wrong. */
  | "unknown";

/** One reason why an object stays. */
export interface Cause {
  kind: CauseKind;
  message: string;
  /** What to mend: a workload, a webhook configuration, an APIService, a node. */
  about?: ObjectRef;
  /** The webhook's name within its configuration. */
  webhook?: string;
  /** For a lost binding, the namespace where a new one can be made. One that is terminating takes none. */
  bindIn?: string;
}

/** Who should remove a finalizer. */
export interface Remover {
  /** The field managers that set it, from `managedFields`. */
  managers: string[];
  workload?: ObjectRef;
  account?: ObjectRef;
  /** Why it is taken to be that workload, as short phrases. */
  evidence: string[];
  /** The lines that remove it, when a repository was given. */
  code: Location[];
}

/** One thing that keeps an object: a finalizer or, without one, a deletion that has not gone through. */
export interface Hold {
  finalizer?: string;
  /** Its place in `metadata.finalizers`. Absent for those in a namespace's `spec`. */
  index?: number;
  /** Absent where Kubernetes removes the finalizer itself, once what it waits for is gone. */
  remover?: Remover;
  causes: Cause[];
  waitsFor: StuckObject[];
}

export interface StuckObject extends ObjectRef {
  /** Its `deletionTimestamp`. Absent when its turn has not come. */
  since?: string;
  holds: Hold[];
  /** The messages of a namespace's conditions that report trouble. */
  conditions?: string[];
}

/** In order: changes nothing; puts back what is missing; turns a safeguard off; skips a cleanup. */
export type Risk = "inspect" | "repair" | "bypass" | "force";

export interface Step {
  risk: Risk;
  title: string;
  /** Shell commands, in order. None where only the user knows how, as for reinstalling. */
  commands: string[];
  /** What undoes the step, for when the objects are gone. */
  afterwards?: string[];
  /** What the step costs, or leaves behind. */
  warning?: string;
}

export interface StuckReport {
  /** The object that was asked about, if one was. */
  target?: ObjectRef;
  /** The top of each chain. */
  stuck: StuckObject[];
  /** Safest first. */
  steps: Step[];
  /** How many more objects are terminating, but not yet for long enough to count. */
  recent: number;
  /** How many resources were listed, and how many objects they held. */
  read: { resources: number; objects: number };
  unseen: Unseen[];
}

/** `deployments.apps/web`, as kubectl takes it. */
export function refName({ resource, name }: ObjectRef): string {
  return `${resource}/${name}`;
}

/** `deployments.apps/web in shop`. Each object gives its own text, so it serves as a key. */
export function describeRef(ref: ObjectRef): string {
  return ref.namespace ? `${refName(ref)} in ${ref.namespace}` : refName(ref);
}
