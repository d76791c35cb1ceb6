// Fills in a sentence from the rest of its entry.
import { Catalog, pluralOf } from "../../kube/catalog.ts";
import { isGrantable, type Missing, type Refusal } from "../../model/refusal.ts";
import { fromInformer } from "./clients.ts";
import { matchesOf, placed, words } from "./sentence.ts";

function field(name: string, value: string): RegExp {
  return words(String.raw`(?<![\w.])(?:${name})"*(?:: |=)${value}`, "g");
}

const OWNER_KIND = field("controllerKind|reconciler kind|reconcilerKind", String.raw`"*([A-Z]\w*)`);
const OWNER_GROUP = field("controllerGroup|reconciler group|reconcilerGroup", `"+([a-z0-9.-]*)"`);
const BARE_OWNER_GROUP = field("controllerGroup", "([a-z0-9.-]+)");
const NAMESPACE = field(String.raw`namespace|Request\.Namespace|Namespace`, `(?:"+([a-z0-9-]*)"|(?<==)([a-z0-9-]+))`);
const OBJECT_KEY = field(String.raw`request|key|[A-Z]\w+`, String.raw`"*([a-z0-9-]+)/[a-z0-9.-]+(?=["\s]|$)`);
const LEADER_ELECTION = words(
  String.raw`leaderelection\.go|resource lock|leader election record|failed to update lock`,
);
const APPLY = words("error when retrieving current configuration|error when applying patch");
const RECONCILING = words(String.raw`reconcil|controller"*[:=]|Request\.Name|GroupVersionKind`);

/** The value of a field, unless the entry gives it several. */
function only(entry: string, pattern: RegExp): string | undefined {
  const values = new Set(matchesOf(pattern, entry).map((match) => match[1] ?? match[2]));
  return values.size === 1 ? [...values][0] : undefined;
}

/** Sets fields that are unknown so far, and records that they were inferred. */
export function infer(refusal: Refusal, values: Partial<Missing>): void {
  for (const name of Object.keys(values) as (keyof Missing)[]) {
    const unknown = name === "scope" ? refusal.scope === "unknown" : refusal[name] === null;
    if (!unknown || values[name] === null || values[name] === undefined) continue;
    Object.assign(refusal, { [name]: values[name] });
    refusal.inferred = [...refusal.inferred, name];
  }
}

/** What a controller logs about the object that it is reconciling. */
export interface Context {
  sender?: Refusal["sender"];
  owner?: { group: string; kind: string };
  /** "" for a cluster-scoped object. */
  namespace?: string;
}

function senderOf(entry: string): Refusal["sender"] {
  if (LEADER_ELECTION.test(entry)) return "leader-election";
  if (APPLY.test(entry)) return "apply";
  return fromInformer(entry) ? "informer" : undefined;
}

export function readContext(entry: string): Context {
  const sender = senderOf(entry);
  if (!RECONCILING.test(entry)) return { sender };
  const kind = only(entry, OWNER_KIND);
  const group = only(entry, OWNER_GROUP) ?? only(entry, BARE_OWNER_GROUP);
  const namespace = only(entry, NAMESPACE) ?? only(entry, OBJECT_KEY);
  if (kind === undefined || group === undefined) return { sender, namespace };
  return { sender, namespace, owner: { group, kind } };
}

/** Names the owner in a refusal over an owner's finalizers. */
export function inferOwner(refusal: Refusal, group: string, kind: string): void {
  if (refusal.cause !== "owner-finalizers" || refusal.resource !== null) return;
  const builtin = Catalog.builtin().byKind(group, kind);
  refusal.kind = kind;
  infer(refusal, { group, resource: `${builtin?.plural ?? pluralOf(kind)}/finalizers` });
  if (builtin?.namespaced === false) infer(refusal, placed(""));
}

function isClusterScoped({ group, resource }: Pick<Missing, "group" | "resource">): boolean {
  return group !== null && resource !== null && Catalog.builtin().byPlural(group, resource)?.namespaced === false;
}

export function applyContext(refusal: Refusal, { sender, owner, namespace }: Context): void {
  const { cause, verb, target } = refusal;
  if (!isGrantable(refusal)) return;
  const reads = cause === "rbac" && (verb === "list" || verb === "watch");
  if (cause === "rbac" && sender && reads === (sender === "informer")) refusal.sender = sender;
  if (owner) inferOwner(refusal, owner.group, owner.kind);
  // Only a cluster-scoped object can own a cluster-scoped one.
  if (isClusterScoped(refusal) || (cause === "owner-finalizers" && target && isClusterScoped(target)))
    infer(refusal, placed(""));
  // A cache is filled for all the namespaces that it covers, whichever object is being reconciled.
  if (reads || namespace === undefined || refusal.scope === "cluster") return;
  if (namespace !== "" || cause === "owner-finalizers") infer(refusal, placed(namespace));
}
