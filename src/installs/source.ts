import type { Catalog } from "../kube/catalog.ts";
import type { Install, InstallKind, ReadProblem } from "../model/install.ts";
import type { RenderOptions } from "../model/options.ts";
import type { Repository } from "./repository.ts";
import type { Workshop } from "./workshop.ts";

export interface RenderSettings extends RenderOptions {
  /** Whether to try other settings too. True unless `values` or `set` is given. */
  variants?: boolean;
}

/** An install that was found or named, before it is read. */
export interface InstallSource {
  kind: Exclude<InstallKind, "cluster">;
  path: string;
  /** The files that make it up, where no tool decides that. */
  files: string[];
}

/** What every kind of install is read with. */
export interface ReadContext {
  repository: Repository;
  workshop: Workshop;
  settings: RenderSettings;
  /** A function, so that renders can start before the repository's CRDs are read. */
  catalog(): Catalog;
}

export interface Reading {
  installs: Install[];
  problems: ReadProblem[];
}

/** The reading of an install that yields nothing. */
export function unreadable(install: string, file: string, cause: string, remedy: string, line = 1): Reading {
  return {
    installs: [],
    problems: [{ install, location: { file, line }, message: `${install} could not be read: ${cause}`, remedy }],
  };
}

export function wantsVariants({ variants, values = [], set = [] }: RenderSettings): boolean {
  return variants !== false && values.length + set.length === 0;
}
