import type { Catalog } from "../kube/catalog.ts";
import type { Install, ReadProblem } from "./install.ts";
import type { Marker, ProgramNeeds } from "./need.ts";
import type { Container, Workload } from "./workload.ts";

/** Everything that was read from a repository. Rules are functions of this. */
export interface Survey {
  /** Built-in resources and the repository's own. */
  catalog: Catalog;
  /** Each install, followed by its variants. */
  installs: Install[];
  workloads: Workload[];
  /** Containers that run something else. */
  sidecars: Container[];
  /** What the repository's controllers need, when the installs run nothing and so link to none. */
  unlinked?: ProgramNeeds[];
  markers: Marker[];
  problems: ReadProblem[];
}
