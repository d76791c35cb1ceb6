import type { Probe } from "./probe.ts";

/** What an informer sends. */
export const LIST_WATCH = ["list", "watch"];

/** Says what one place in the code requests, by telling the probe. It stays silent if the place is not its own. */
export type Model = (probe: Probe) => void;

/** What a library does, since its source is not there to read. */
export interface Library {
  /** Its import paths. They are not read even when vendored, and handing them a client is no blind spot. */
  packages: RegExp;
  /**
   * Methods that it calls on values that it is given, each with a pattern for the text of its signature. That keeps
   * an unused `Delete` of the project's own from being taken for an event handler.
   */
  callbacks?: Record<string, RegExp>;
  /** By the name of a function or method. */
  calls?: Record<string, Model>;
  /** For functions and methods whose names follow a pattern. */
  callPatterns?: [RegExp, Model][];
  /** By the import path and name of a literal's type, as in `k8s.io/api/rbac/v1.Role`. */
  literals?: Record<string, Model>;
}

/** The same entry under several names. */
export function each<Entry>(names: string[], entry: Entry): Record<string, Entry> {
  return Object.fromEntries(names.map((name) => [name, entry]));
}
