import { servedResources } from "./catalog.generated.ts";
import { type KubeObject, textAt } from "./object.ts";
import { removedResources, virtualResources } from "./unserved.ts";

/** A resource of the API, across all of its versions. */
export interface ApiResource {
  group: string;
  /** "" for a resource that exists only in authorization, such as `signers`. */
  kind: string;
  plural: string;
  namespaced: boolean;
  subresources: string[];
}

let builtin: Catalog | undefined;

/** The resources that are known to exist. */
export class Catalog {
  private readonly plurals = new Map<string, ApiResource>();
  private readonly kinds = new Map<string, ApiResource>();
  private readonly groups = new Set<string>();

  private constructor(resources: Iterable<ApiResource>) {
    for (const resource of resources) {
      const { group, plural, subresources } = resource;
      // Some subresources exist only in authorization, and are listed apart.
      const earlier = this.byPlural(group, plural);
      const merged = earlier
        ? { ...earlier, subresources: [...new Set([...earlier.subresources, ...subresources])] }
        : resource;
      this.groups.add(group);
      this.plurals.set(`${group}/${plural}`, merged);
      if (merged.kind !== "") this.kinds.set(`${group}/${merged.kind}`, merged);
    }
  }

  /** What Kubernetes serves, with every alpha and beta API on, and what it once served. */
  static builtin(): Catalog {
    builtin ??= new Catalog([...servedResources, ...removedResources, ...virtualResources]);
    return builtin;
  }

  /** A catalog that holds these too. Where a resource is given twice, the first one's kind and scope stand. */
  with(resources: Iterable<ApiResource>): Catalog {
    return new Catalog([...this.all(), ...resources]);
  }

  byKind(group: string, kind: string): ApiResource | undefined {
    return this.kinds.get(`${group}/${kind}`);
  }

  /** A subresource, such as `pods/log`, gives its parent. */
  byPlural(group: string, plural: string): ApiResource | undefined {
    return this.plurals.get(`${group}/${plural.split("/", 1)[0]}`);
  }

  /** False when the group is known and has no such resource, as with the `pods.apps` that a rule's cross product yields. */
  mayHold({ group, resource }: { group: string; resource: string }): boolean {
    return !this.groups.has(group) || resource.startsWith("*") || this.byPlural(group, resource) !== undefined;
  }

  /** The kinds that Kubernetes itself does not serve. */
  customKinds(): string[] {
    return this.all().flatMap(({ group, kind }) => (kind === "" || Catalog.builtin().byKind(group, kind) ? [] : kind));
  }

  all(): ApiResource[] {
    return [...this.plurals.values()];
  }
}

/** The resource that a CustomResourceDefinition defines. Any other object, or an incomplete one, gives undefined. */
export function resourceOfCrd(object: KubeObject): ApiResource | undefined {
  if (object.kind !== "CustomResourceDefinition") return undefined;
  const group = textAt(object, "spec", "group");
  const kind = textAt(object, "spec", "names", "kind");
  const plural = textAt(object, "spec", "names", "plural");
  if (!group || !kind || !plural) return undefined;
  // These are the only two that a CRD can have.
  const subresources = ["status", "scale"];
  return { group, kind, plural, namespaced: textAt(object, "spec", "scope") !== "Cluster", subresources };
}

/** English endings, most specific first. controller-gen pluralizes with a dictionary; these are its everyday cases. */
const pluralEndings: [RegExp, string][] = [
  [/(ata|ia|equipment|information|fish|sheep)$/, "$1"],
  [/child$/, "children"],
  [/person$/, "people"],
  [/(ind|vert)ex$/, "$1ices"],
  [/trix$/, "trices"],
  [/ium$/, "ia"],
  [/(y|the|gno)sis$/, "$1ses"],
  [/(i|l|t|o|an)o$/, "$1os"],
  [/(ss|us|^alias|x|tz|ch|sh|o)$/, "$1es"],
  [/([^aeou])y$/, "$1ies"],
  [/([lr])f$/, "$1ves"],
  [/s$/, "s"],
  [/$/, "s"],
];

/** The plural that controller-gen gives a kind when no marker names one. */
export function pluralOf(kind: string): string {
  const word = kind.toLowerCase();
  const [ending, replacement] = pluralEndings.find(([pattern]) => pattern.test(word)) ?? [/$/, "s"];
  return word.replace(ending, replacement);
}
