import { type KubeObject, listAt, textAt, textsAt, valueAt } from "../../kube/object.ts";
import { compareText } from "../../kube/rules-for.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { ObjectRef } from "../../model/stuck.ts";
import type { ServedResource } from "../discovery.ts";
import { nameOf, type Query, type Reader } from "../reader.ts";

/** The little that is kept of each object's metadata. */
export interface Entry {
  type: ServedResource;
  ref: ObjectRef;
  uid: string;
  /** Its `deletionTimestamp`. */
  since?: string;
  labels: unknown;
  /** Each with the field managers that set it. */
  finalizers: { name: string; managers: string[] }[];
  /** The field managers that write its status. */
  statusManagers: string[];
  /** The owners whose deletion it blocks, by uid. */
  blocks: string[];
}

/** It serves the objects of core `events` a second time. */
const MIRROR = "events.events.k8s.io";

/** The metadata of a cluster's objects, listed on demand and once. */
export class Inventory {
  readonly reader: Reader;

  private readonly lists = new Map<string, Promise<Entry[]>>();
  /** Of each resource that was listed across the cluster, its objects by namespace. */
  private readonly swept = new Map<ServedResource, Map<string | undefined, Entry[]>>();
  private readonly resourcesRead = new Set<ServedResource>();
  private readonly objectsRead = new Set<string>();

  constructor(reader: Reader) {
    this.reader = reader;
  }

  get read(): { resources: number; objects: number } {
    return { resources: this.resourcesRead.size, objects: this.objectsRead.size };
  }

  /** Whatever can be deleted, in a namespace or in the whole cluster. */
  everything(namespace?: string): Promise<Entry[]> {
    return this.once(`* ${namespace ?? ""}`, () => this.listEverything(namespace));
  }

  private async listEverything(namespace?: string): Promise<Entry[]> {
    for (const { group, version } of this.reader.discovery.failed) {
      this.reader.noteUnseen({ resource: `${group}/${version}`, reason: "its server does not answer" });
    }
    const types = this.reader.discovery.resources.filter(
      (type) =>
        (type.namespaced || namespace === undefined) &&
        type.verbs.includes("list") &&
        type.verbs.includes("delete") &&
        nameOf(type) !== MIRROR,
    );
    return (await Promise.all(types.map((type) => this.ofType(type, namespace)))).flat();
  }

  async ofType(type: ServedResource, namespace?: string): Promise<Entry[]> {
    const byNamespace = this.swept.get(type);
    if (byNamespace && namespace !== undefined) return byNamespace.get(namespace) ?? [];
    return this.once(`${nameOf(type)} ${namespace ?? ""}`, () => this.fetch(type, { namespace }));
  }

  private once(key: string, read: () => Promise<Entry[]>): Promise<Entry[]> {
    return this.lists.getOrInsertComputed(key, read);
  }

  async named(type: ServedResource, name: string, namespace?: string): Promise<Entry | undefined> {
    return (await this.fetch(type, { name, namespace }))[0];
  }

  /** The objects that foreground deletion of an owner waits for. */
  async blocking(owner: Entry): Promise<Entry[]> {
    const byOwner = dependentsIn(await this.everything(owner.ref.namespace));
    return (byOwner.get(owner.uid) ?? []).map(({ entry }) => entry).sort(byName);
  }

  private async fetch(type: ServedResource, query: Query): Promise<Entry[]> {
    const listing = await this.reader.list(type, { ...query, metadataOnly: true }, (object) => entryOf(object, type));
    for (const { uid } of listing.items) this.objectsRead.add(uid);
    if (listing.complete) this.resourcesRead.add(type);
    if (listing.complete && query.namespace === undefined && query.name === undefined) {
      this.swept.set(
        type,
        groupBy(listing.items, ({ ref }) => ref.namespace),
      );
    }
    return listing.items;
  }
}

const dependentsIn = memoize((entries: Entry[]) =>
  groupBy(
    entries.flatMap((entry) => entry.blocks.map((owner) => ({ owner, entry }))),
    ({ owner }) => owner,
  ),
);

export function byName({ ref: a }: Entry, { ref: b }: Entry): number {
  return compareText(`${a.resource} ${a.namespace} ${a.name}`, `${b.resource} ${b.namespace} ${b.name}`);
}

function entryOf({ metadata }: KubeObject, type: ServedResource): Entry {
  const managersOf = (...path: string[]): string[] =>
    listAt(metadata, "managedFields")
      .filter((entry) => valueAt(entry, "fieldsV1", ...path) !== undefined)
      .flatMap((entry) => textAt(entry, "manager") ?? []);
  const ref = { resource: nameOf(type), name: metadata.name, namespace: metadata.namespace };
  return {
    type,
    ref,
    uid: textAt(metadata, "uid") ?? JSON.stringify(ref),
    since: textAt(metadata, "deletionTimestamp"),
    labels: metadata.labels,
    finalizers: textsAt(metadata, "finalizers").map((name) => ({
      name,
      managers: managersOf("f:metadata", "f:finalizers", `v:${JSON.stringify(name)}`),
    })),
    statusManagers: managersOf("f:status"),
    blocks: listAt(metadata, "ownerReferences")
      .filter((owner) => valueAt(owner, "blockOwnerDeletion") === true)
      .flatMap((owner) => textAt(owner, "uid") ?? []),
  };
}
