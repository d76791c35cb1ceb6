import type { JobOptions } from "./options.ts";

/** How to reach a live cluster. Each option means what it does for kubectl. */
export interface ConnectionOptions extends JobOptions {
  /** By default the files in `$KUBECONFIG`, then `~/.kube/config`, then the pod's own account. */
  kubeconfig?: string;
  context?: string;
  /** Look only here. By default, everywhere. */
  namespace?: string;
}

/** Something that could not be read, and so is not known to be in order. */
export interface Unseen {
  /** A resource as kubectl writes it, or an API version whose resources are not known. */
  resource: string;
  /** Absent when the request was for the whole cluster. */
  namespace?: string;
  reason: string;
}
