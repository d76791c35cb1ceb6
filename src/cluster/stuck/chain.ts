import { listAt, textAt, textsAt } from "../../kube/object.ts";
import type { Cause, Hold, StuckObject } from "../../model/stuck.ts";
import type { Reader } from "../reader.ts";
import type { Controllers } from "./controllers.ts";
import { byName, type Entry, type Inventory } from "./inventory.ts";
import { claimUsers, kubeletCauses, volumeUsers } from "./pods.ts";
import { apiServiceCauses, CRDS, conversionCauses, webhookCauses } from "./servers.ts";

type Reasons = Pick<Hold, "causes" | "waitsFor">;

const OUTERMOST = ["namespaces", CRDS];

/** Follows what one object waits for, down to the causes. */
export class Chain {
  /** The objects in this chain, by uid. Each appears once, which also ends a cycle of owners. */
  readonly seen = new Set<string>();

  private readonly inventory: Inventory;
  private readonly controllers: Controllers;
  private readonly reader: Reader;
  /** What the namespace at the top of the chain complains of. */
  private complaints: string[] = [];

  /** The finalizers that Kubernetes removes by itself, with what each waits for. */
  private readonly builtIn = new Map<string, (entry: Entry) => Promise<Reasons>>([
    ["customresourcecleanup.apiextensions.k8s.io", (entry) => this.instancesOf(entry)],
    ["foregroundDeletion", async (entry) => ({ causes: [], waitsFor: await this.all(this.inventory.blocking(entry)) })],
    ["orphan", async () => ({ causes: [], waitsFor: [] })],
    ["kubernetes.io/pvc-protection", async (entry) => ({ causes: await claimUsers(this.reader, entry), waitsFor: [] })],
    ["kubernetes.io/pv-protection", async (entry) => ({ causes: await volumeUsers(this.reader, entry), waitsFor: [] })],
  ]);

  constructor(inventory: Inventory, controllers: Controllers) {
    this.inventory = inventory;
    this.controllers = controllers;
    this.reader = inventory.reader;
  }

  async follow(entry: Entry): Promise<StuckObject> {
    this.seen.add(entry.uid);
    const object: StuckObject = { ...entry.ref, since: entry.since, holds: [] };
    if (entry.ref.resource === "namespaces" && entry.since) await this.addNamespaceHolds(entry, object);

    const isPod = entry.ref.resource === "pods";
    // A pod is deleted twice: once to stop it, and once more by its kubelet.
    const undeleted = [
      ...(!entry.since || (isPod && entry.finalizers.length === 0) ? await this.webhooks(entry, "DELETE") : []),
      ...(isPod ? await kubeletCauses(this.reader, entry) : []),
    ];
    if (undeleted.length > 0) object.holds.push({ causes: undeleted, waitsFor: [] });

    for (const [index, finalizer] of entry.finalizers.entries()) {
      const hold = await this.finalizerHold(entry, finalizer);
      if (hold) object.holds.push({ finalizer: finalizer.name, index, ...hold });
    }
    return object;
  }

  /** Before an object's turn has come, only what is sure to be in its way counts. */
  private async finalizerHold(entry: Entry, finalizer: Entry["finalizers"][number]): Promise<Hold | undefined> {
    const blockers = [...(await this.missingNamespace(entry)), ...(await this.webhooks(entry, "UPDATE"))];
    const waitsFor = this.builtIn.get(finalizer.name);
    if (waitsFor) {
      if (!entry.since) return undefined;
      const reasons = await waitsFor(entry);
      return orUnknown({ ...reasons, causes: [...blockers, ...reasons.causes] });
    }
    const { remover, causes } = await this.controllers.explain(entry, finalizer);
    const isExplained = blockers.some(({ kind }) => kind !== "unverified-webhook");
    const own = causes.filter(({ kind }) => kind !== "controller-failing" || (entry.since && !isExplained));
    if (!entry.since && !isExplained && own.length === 0) return undefined;
    return { remover, causes: [...blockers, ...own], waitsFor: [] };
  }

  private webhooks(entry: Entry, operation: "UPDATE" | "DELETE"): Promise<Cause[]> {
    return webhookCauses(this.reader, entry, operation, this.complaints);
  }

  private async missingNamespace({ ref: { namespace: name } }: Entry): Promise<Cause[]> {
    if (name === undefined) return [];
    const { items, complete } = await this.reader.objects("namespaces", { name });
    if (!complete || items.length > 0) return [];
    const message = `namespace ${name} was removed by force, so every update here gets 404`;
    return [{ kind: "namespace-gone", message, about: { resource: "namespaces", name } }];
  }

  private async addNamespaceHolds(entry: Entry, object: StuckObject): Promise<void> {
    const [namespace] = (await this.reader.objects("namespaces", { name: entry.ref.name })).items;
    const conditions = listAt(namespace, "status", "conditions");
    this.complaints = conditions
      .filter((condition) => textAt(condition, "status") === "True")
      .flatMap((condition) => textAt(condition, "message") ?? []);
    object.conditions = this.complaints;

    for (const finalizer of namespace ? textsAt(namespace, "spec", "finalizers") : ["kubernetes"]) {
      const reasons =
        finalizer === "kubernetes"
          ? await this.contentsOf(entry.ref.name, conditions.length > 0 && this.complaints.length === 0)
          : { ...(await this.controllers.explain(entry, { name: finalizer, managers: [] })), waitsFor: [] };
      object.holds.push({ finalizer, ...orUnknown(reasons) });
    }
  }

  private async contentsOf(namespace: string, looksWell: boolean): Promise<Reasons> {
    const contents = (await this.inventory.everything(namespace)).toSorted(outermostFirst);
    const causes = [...(await apiServiceCauses(this.reader)), ...(await this.conversions(namespace))];
    const pods = contents.filter(({ ref }) => ref.resource === "pods");
    // Newer namespace controllers delete pods first. Older ones delete everything together.
    const othersWait =
      contents.every(({ ref, since }) => ref.resource === "pods" || !since) && contents.length > pods.length;
    if (pods.length > 0 && (looksWell || othersWait)) {
      const although = looksWell ? ", although the namespace's conditions say that all is well" : "";
      causes.push({ kind: "pod-holds-namespace", message: `nothing else is deleted while a pod remains${although}` });
    }
    return { causes, waitsFor: await this.all([...pods, ...contents]) };
  }

  private async instancesOf({ ref: { name } }: Entry): Promise<Reasons> {
    const type = this.reader.served(name);
    const instances = type ? (await this.inventory.ofType(type)).toSorted(byName) : [];
    const causes = (await this.conversions()).filter(({ about }) => about?.name === name);
    return { causes, waitsFor: await this.all(instances) };
  }

  /** A list fails as a whole when one object cannot be converted. */
  private conversions(namespace?: string): Promise<Cause[]> {
    const failed = this.reader.unseen.filter(
      (unseen) => unseen.namespace === namespace && /^(429|5\d\d)/.test(unseen.reason),
    );
    return conversionCauses(
      this.reader,
      failed.map(({ resource }) => resource),
    );
  }

  /** Those of the objects that are terminating, or that something will hold when they are. */
  private async all(entries: Entry[] | Promise<Entry[]>): Promise<StuckObject[]> {
    const objects: StuckObject[] = [];
    for (const entry of await entries) {
      if (this.seen.has(entry.uid)) continue;
      const object = await this.follow(entry);
      if (object.since || object.holds.length > 0) objects.push(object);
    }
    return objects;
  }
}

/** Whatever holds others comes before them, so that they show beneath it. */
export function outermostFirst(a: Entry, b: Entry): number {
  const rank = ({ ref, blocks }: Entry): number => {
    const index = OUTERMOST.indexOf(ref.resource);
    return index >= 0 ? index : OUTERMOST.length + Math.sign(blocks.length);
  };
  return rank(a) - rank(b) || byName(a, b);
}

function orUnknown<T extends Reasons>(reasons: T): T {
  if (reasons.causes.length > 0 || reasons.waitsFor.length > 0) return reasons;
  const message = "nothing that could be read is in the way; the control plane may not have got to it yet";
  return { ...reasons, causes: [{ kind: "unknown", message }] };
}
