import { InputError } from "../../model/error.ts";
import { describeRef, type StuckObject, type StuckReport } from "../../model/stuck.ts";
import type { ServedResource } from "../discovery.ts";
import { nameOf, type Reader } from "../reader.ts";
import { Chain, outermostFirst } from "./chain.ts";
import { Controllers, type Removal } from "./controllers.ts";
import { type Entry, Inventory } from "./inventory.ts";

export interface Search {
  /** `KIND/NAME`. Without it, everything that has been terminating for `olderThan` seconds. */
  target?: string;
  namespace?: string;
  olderThan: number;
  removals: Removal[];
}

/** Finds what is terminating, and follows each chain to its causes. */
export async function findStuck(reader: Reader, search: Search): Promise<Omit<StuckReport, "steps">> {
  const inventory = new Inventory(reader);
  const controllers = new Controllers(reader, search.removals);
  const target = search.target === undefined ? undefined : await lookUp(inventory, search.target, search.namespace);
  const terminating = (target ? [target] : await sweep(inventory, search.namespace)).filter(({ since }) => since);
  const deadline = reader.serverTime - search.olderThan * 1000;
  const isOld = ({ since = "" }: Entry): boolean => target !== undefined || Date.parse(since) <= deadline;

  const stuck: StuckObject[] = [];
  const shown = new Set<string>();
  for (const entry of terminating.filter(isOld).sort(outermostFirst)) {
    if (shown.has(entry.uid)) continue;
    const chain = new Chain(inventory, controllers);
    stuck.push(await chain.follow(entry));
    for (const uid of chain.seen) shown.add(uid);
  }
  const recent = terminating.filter(({ uid }) => !shown.has(uid)).length;
  return { target: target?.ref, stuck, recent, read: inventory.read, unseen: reader.unseen };
}

async function sweep(inventory: Inventory, namespace: string | undefined): Promise<Entry[]> {
  const contents = await inventory.everything(namespace);
  const namespaces = inventory.reader.served("namespaces");
  if (namespace === undefined || !namespaces) return contents;

  const itself = await inventory.named(namespaces, namespace);
  if (itself) return [itself, ...contents];
  if (contents.length > 0 || failureFor(inventory.reader, namespaces)) return contents;
  throw new InputError(`there is no namespace "${namespace}".`);
}

async function lookUp(inventory: Inventory, target: string, given: string | undefined): Promise<Entry> {
  const { reader } = inventory;
  const [kind = "", name = ""] = target.split("/");
  const type = reader.discovery.resources.find((each) => spellings(each).includes(kind.toLowerCase()));
  if (!type) throw new InputError(`the cluster serves no resource called "${kind}".`);

  const namespace = type.namespaced ? (given ?? reader.defaultNamespace) : undefined;
  const entry = await inventory.named(type, name, namespace);
  if (entry) return entry;
  const what = describeRef({ resource: nameOf(type), name, namespace });
  const failure = failureFor(reader, type);
  const hint = type.namespaced && given === undefined ? " Name its namespace with -n." : "";
  throw new InputError(failure ? `cannot read ${what}: ${failure}` : `there is no ${what}.${hint}`);
}

/** Every way that kubectl lets a resource be written. */
function spellings({ group, version, kind, plural, aliases }: ServedResource): string[] {
  return [plural, kind.toLowerCase(), ...aliases].flatMap((name) => [
    name,
    `${name}.${group}`,
    `${name}.${version}.${group}`,
  ]);
}

function failureFor(reader: Reader, type: ServedResource): string | undefined {
  return reader.unseen.find(({ resource }) => resource === nameOf(type))?.reason;
}
