// Every resource that something speaks of, from the surest source to the weakest: the catalog, CRDs in Go strings,
// well-known modules, and the repository's RBAC rules.
import type { GoRepository } from "../../go/program/repository.ts";
import type { KnownApis } from "../../model/apis.ts";
import { groupBy } from "../../model/collections.ts";
import { builtinGroup, isCustomGroup } from "./builtin.ts";
import { affinity, best, labelOf } from "./path-words.ts";
import { only, type Resource } from "./resource.ts";
import { crdsInStrings } from "./string-crds.ts";
import { wellKnownResources } from "./well-known.ts";

type Test = (resource: Resource) => boolean;

export class KnownResources {
  private readonly catalog: Resource[];
  private readonly byGroup: Map<string, Resource[]>;
  private inRules: Resource[] | undefined;
  private candidates: Resource[] | undefined;
  private inStrings: Resource[] | undefined;

  constructor(
    private readonly repository: GoRepository,
    private readonly apis: KnownApis,
  ) {
    this.catalog = apis.catalog
      .all()
      .map(({ group, plural, kind, namespaced }) => ({ group, plural, kind, namespaced }));
    this.byGroup = groupBy(this.catalog, ({ group }) => group);
  }

  /** Without a group, only one group may have such a resource. The kind is given to a resource that lacks one. */
  find(group: string | undefined, test: Test, kind?: string): Resource | undefined {
    if (group === undefined) return this.findAnywhere(test, kind);
    const matches = (resource: Resource): boolean => resource.group === group && test(resource);
    const defined =
      this.definitions(group).find(test) ?? (isCustomGroup(group) ? this.crdsInStrings().find(matches) : undefined);
    // The core group takes no new resources. And a plural may change a kind's last letter.
    if (defined || group === "" || (kind && !this.apis.mayMention(kind.slice(0, -1).toLowerCase()))) return defined;
    return withKind(only(this.mentioned().filter(matches)), kind);
  }

  /** Of a well-known module's groups, the one that has such a resource. Rules count only if there is no choice. */
  findAmong(groups: string[], test: Test, kind?: string): Resource | undefined {
    const group = only(groups) ?? only(groups.filter((candidate) => wellKnownResources(candidate).some(test)));
    return group === undefined ? undefined : this.find(group, test, kind);
  }

  findBuiltin(label: string | undefined, test: Test): Resource | undefined {
    const group = builtinGroup(label);
    if (label !== undefined) return group === undefined ? undefined : this.find(group, test);
    return only(
      this.catalog.filter((resource) => !isCustomGroup(resource.group) && isCurrent(resource) && test(resource)),
    );
  }

  /**
   * The custom resource that a package of unknown group most likely means. The surer it is that a group belongs to
   * other code, the more the import path must resemble it.
   */
  guess(importPath: string, label: string | undefined, test: Test, kind?: string): Resource | undefined {
    const groups = this.groupsWith(test);
    const score = (candidate: string): number => affinity(candidate, importPath, label);
    const group = best(groups, score, 0);
    if (group === undefined) return undefined;
    let least = groups.length === 1 ? 0 : 1;
    if (importPath === "" || this.definitions(group).length > 0) least = 2;
    if (importPath !== "" && wellKnownResources(group).length > 0) least = 3;
    return score(group) >= least ? this.find(group, test, kind) : undefined;
  }

  /** The custom groups that have such a resource. */
  groupsWith(test: Test): string[] {
    const matching = this.custom().filter(test);
    return [...new Set(matching.map(({ group }) => group))];
  }

  /** The group that has the expected first label and shares another word with the import path. */
  guessGroup(importPath: string, label: string | undefined): string | undefined {
    const labelled = this.groupsWith(({ group }) => labelOf(group) === label);
    return best(labelled, (group) => affinity(group, importPath, label), 3);
  }

  private findAnywhere(test: Test, kind: string | undefined): Resource | undefined {
    const served = this.catalog.filter((resource) => isCurrent(resource) && test(resource));
    if (served.length > 0) return only(served);
    const group = only(this.groupsWith(test));
    return group === undefined ? undefined : this.find(group, test, kind);
  }

  private definitions(group: string): Resource[] {
    return [...(this.byGroup.get(group) ?? []), ...wellKnownResources(group)];
  }

  private custom(): Resource[] {
    this.candidates ??= [
      ...this.catalog.filter(({ group }) => isCustomGroup(group)),
      ...this.crdsInStrings(),
      ...this.mentioned().filter((resource) => isCustomGroup(resource.group) && !this.isByProduct(resource)),
    ];
    return this.candidates;
  }

  /** A rule's groups and resources multiply, so it may pair a group with a resource that is another group's. */
  private isByProduct({ group, plural }: Resource): boolean {
    const defined = this.definitions(group);
    if (defined.length === 0 || defined.some((resource) => resource.plural === plural)) return false;
    return this.mentioned().some((other) => other.plural === plural && other.group !== group);
  }

  private mentioned(): Resource[] {
    if (this.inRules) return this.inRules;
    const plurals = new Set(this.catalog.map(({ plural }) => plural));
    this.inRules = this.apis
      .mentioned()
      // A built-in group's resource counts only if it is newer than the catalog.
      .filter(
        ({ group, resource }) => (isCustomGroup(group) || !plurals.has(resource)) && /^[a-z][a-z\d-]*$/.test(resource),
      )
      .map(({ group, resource }) => ({ group, plural: resource, namespaced: undefined }));
    return this.inRules;
  }

  private crdsInStrings(): Resource[] {
    this.inStrings ??= crdsInStrings(this.repository);
    return this.inStrings;
  }
}

/** `extensions` once held copies of several resources, and some resources exist only in authorization. */
function isCurrent({ group, kind }: Resource): boolean {
  return group !== "extensions" && kind !== "";
}

function withKind(resource: Resource | undefined, kind: string | undefined): Resource | undefined {
  return resource && kind ? { ...resource, kind } : resource;
}
