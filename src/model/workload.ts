import type { FieldPath } from "../kube/object.ts";
import type { Install, Manifest } from "./install.ts";
import type { ProgramNeeds } from "./need.ts";
import type { Invocation, Program } from "./program.ts";

/** Whom the API server takes a request to be from. A node is the group `system:nodes`. */
export interface Subject {
  kind: "ServiceAccount" | "User" | "Group";
  name: string;
  namespace?: string;
}

/** A container of an install, with its identity and, if it is ours, its program. */
export interface Container {
  install: Install;
  /** The Deployment, Job, Pod or the like that holds it. */
  manifest: Manifest;
  path: FieldPath;
  name: string;
  image: string;
  subject: Subject;
  invocation: Invocation;
  /** Absent for a sidecar from another project, whose needs are unknown. */
  program?: Program;
  /** Why it is taken to run that program, as short phrases. */
  evidence: string[];
  /** Why it does not act as its pod's account, if it does not. The install's RBAC then says nothing of it. */
  unchecked?: string;
}

/** A container that runs one of the repository's programs, with what it needs there. */
export interface Workload extends Container, ProgramNeeds {
  program: Program;
}
