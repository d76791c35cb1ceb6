import type { Catalog } from "../kube/catalog.ts";

/** What the repository's YAML says about API resources. It is how a Go type gets its group, plural and scope. */
export interface KnownApis {
  /** Built-in resources, and those of every CRD in the repository. */
  catalog: Catalog;
  /** False if no rule has this in a resource's name, which is far quicker to tell than what the rules name. */
  mayMention(word: string): boolean;
  /** Each group and plural that some RBAC rule names together, under whatever template condition. */
  mentioned(): { group: string; resource: string }[];
}
