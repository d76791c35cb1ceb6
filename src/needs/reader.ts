import type { Flow } from "../go/flow/flow.ts";
import type { GoModule } from "../go/program/module.ts";
import type { Kinds } from "./kinds/kinds.ts";

/** What it takes to tell the Kubernetes meaning of a Go value. */
export interface Reader {
  flow: Flow;
  kinds: Kinds;
  /** The module of the program's `main`, whose `go.mod` decides every version. */
  module: GoModule;
}
