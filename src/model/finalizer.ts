import type { Permission } from "../kube/request.ts";
import type { ChainStep, Location } from "./location.ts";
import type { Gate } from "./need.ts";

/** A place where a program puts a finalizer on objects of one kind, or takes it off. */
export interface FinalizerUse {
  action: "add" | "remove";
  /** Both are absent when the kind is not known. */
  group?: string;
  resource?: string;
  /** Absent when it is not known, and for a removal of them all. */
  finalizer?: string;
  /** With a shared helper, the call that says which object and finalizer it is. */
  location: Location;
  /** The helper's own line, in that case. */
  helper?: Location;
  chain: ChainStep[];
  gate: Gate;
  /** `location` is in YAML that the program embeds and applies. */
  embedded?: boolean;
  /** It is added only to objects in the pod's own namespace. */
  ownNamespace?: boolean;
  /** No removal of what is added here was found, but there are signs of one that is not followed. */
  othersMayRemove?: boolean;
  /** For a removal that waits for the object to be deleted, what the program does on the way to it. */
  cleanup?: Cleanup;
}

/** A deletion branch: the code under a test of `deletionTimestamp`, up to the removal, and all that it calls. */
export interface Cleanup {
  /** The write that saves the removal is among them. */
  requests: CleanupRequest[];
  /** The finalizers that it takes off other objects. */
  removes: Finalized[];
  /** If it deletes anything: the kinds that it gets or lists, as a wait for them does. */
  reads: Finalized[];
}

export interface CleanupRequest extends Permission {
  location: Location;
  /** The YAML files that the call names, as one that deletes embedded manifests does. */
  files: string[];
  /** The cleanup goes on if it fails, or makes it only for a kind of object that may never come. */
  doubtful: boolean;
}

/** A kind and a finalizer, either of which may not be known. */
export type Finalized = Pick<FinalizerUse, "group" | "resource" | "finalizer">;

export function isSameKind(a: Finalized, b: Finalized): boolean {
  return a.group === b.group && a.resource === b.resource;
}

/** Whether a request is of the sort that saves a change to an object's finalizers. */
export function isSave(request: Permission, finalized: Finalized): boolean {
  return (request.verb === "update" || request.verb === "patch") && isSameKind(request, finalized);
}

/** Whether two uses may be about the same finalizer on the same kind. */
export function mayMatch(a: Finalized, b: Finalized): boolean {
  const sameKind = !a.resource || !b.resource || isSameKind(a, b);
  return sameKind && (!a.finalizer || !b.finalizer || a.finalizer === b.finalizer);
}

export function mayRemove(use: FinalizerUse, added: Finalized): boolean {
  return use.action === "remove" && mayMatch(use, added);
}
