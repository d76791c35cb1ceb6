/** A `main` package of the repository. */
export interface Program {
  /** Its folder, relative to the checked folder; "." for the root. */
  path: string;
  importPath: string;
  /** The folder of its `go.mod`. */
  modulePath: string;
}

/** What linking may ask about a program. Each answer costs some parsing, so they are functions. */
export interface ProgramTraits {
  /** Whether it imports a Kubernetes client, directly or through other packages of the repository. */
  usesKubernetes(program: Program): boolean;
  /** How many of its packages do. */
  clientPackages(program: Program): number;
  /** Whether its code spells this word as a string, as it would a flag (without dashes), subcommand or variable. */
  mentions(program: Program, word: string): boolean;
}

/** How a container starts its program. */
export interface Invocation {
  /** The arguments after the program's own name, with `$(VAR)` expanded. Null stands for one that is not known. */
  args: (string | null)[];
  /** Null stands for a variable that is set to something unknown, such as a Secret's value. */
  env: Record<string, string | null>;
  /** Whether more variables may be set, by an `envFrom` that the install does not ship. */
  openEnv: boolean;
  /** The pod's namespace. */
  namespace: string;
  /** Files that the install mounts from its ConfigMaps, by path in the container. */
  files: Record<string, string>;
}
