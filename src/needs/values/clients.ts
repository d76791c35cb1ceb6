import { elementsOf } from "../../go/flow/collections.ts";
import { select } from "../../go/flow/fields.ts";
import type { Result, Value } from "../../go/flow/value.ts";
import { funcText } from "../../go/types/symbols.ts";
import { declOf, nameOf } from "../../go/types/type.ts";
import type { Probe, Target } from "../probe.ts";
import { type Cache, CONTROLLER_RUNTIME, cachesOf, isSameResource, optionsPassedOn } from "./caches.ts";
import { isElsewhere } from "./clusters.ts";
import { resourcesOf, typeResource } from "./objects.ts";
import { argOf, fieldOf, isUnset, parentOf, pathOf, typeName } from "./terms.ts";

const CLIENT_TYPES =
  /^(Client|Reader|Writer|WithWatch|StatusClient|Cache|Informers|FieldIndexer|SubResourceClientConstructor)$/;

export type Client =
  /** Reads go to `cache`, unless `optOuts`, which are client cache options or manager options, say otherwise. */
  | { kind: "cached"; cache: Cache; optOuts: Value[] }
  | { kind: "cache"; cache: Cache }
  /** `namespace` is there if a wrapper keeps it to one. */
  | { kind: "live"; namespace?: Value[] }
  | { kind: "elsewhere" }
  | { kind: "unknown" };

/** What kind of client each value is. A value that is no client gives nothing. */
export function clientsOf(probe: Probe, values: Value[], depth = 0): Client[] {
  return values.flatMap((value): Client[] => {
    const found = value.kind === "result" && depth < 6 ? madeBy(probe, value, depth) : [];
    if (found.length > 0) return isElsewhere(probe, value) ? [{ kind: "elsewhere" }] : found;
    if (value.kind === "result" && /Client|Reader|^Build$/.test(value.callee.name) && isElsewhere(probe, value))
      return [{ kind: "elsewhere" }];
    if (declOf(value.type)) return depth < 4 ? heldBy(probe, value, depth) : [];
    const isClient = pathOf(value).startsWith(CONTROLLER_RUNTIME) && CLIENT_TYPES.test(typeName(value));
    if (!isClient || isUnset(value)) return [];
    return /Cache|Informers|FieldIndexer/.test(typeName(value))
      ? cachesOf(probe, undefined).map((cache) => ({ kind: "cache", cache }))
      : untraced(probe, value);
  });
}

/** In a program that makes no live client, one that could not be traced is its manager's. */
function untraced(probe: Probe, value: Value): Client[] {
  const { graph, checker } = probe.flow;
  const makesLive = ["New", "NewWithWatch"]
    .flatMap((name) => graph.foreignCalls.get(name))
    .map(({ func, node }) => checker.calleeOf(node, func))
    .some((callee) => callee.kind === "foreign" && callee.path.startsWith(`${CONTROLLER_RUNTIME}/pkg/cl`));
  const caches =
    makesLive || graph.foreignCalls.has("GetAPIReader") || value.kind === "result" ? [] : cachesOf(probe, undefined);
  return caches.length === 1 && caches[0]?.isLost === false ? [managerClient(probe, caches[0])] : [{ kind: "unknown" }];
}

/** A struct that embeds a client, as a reconciler does, or that wraps one, makes its requests through it. */
function heldBy(probe: Probe, holder: Value, depth: number): Client[] {
  const { flow } = probe;
  const { types } = flow.checker;
  const get = types.member(holder.type, "Get");
  if (get.kind !== "method") {
    const embedded =
      get.kind === "foreign" && get.vias.some((via) => via.length > 0) ? select(flow, holder, "Get") : [];
    return clientsOf(
      probe,
      embedded.flatMap((term) => parentOf(term) ?? []),
      depth + 1,
    );
  }
  const fields = types
    .fieldsOf(holder.type)
    .filter(
      ({ type }) => nameOf(type)?.path.startsWith(CONTROLLER_RUNTIME) && CLIENT_TYPES.test(nameOf(type)?.name ?? ""),
    );
  // With several, its own Get chooses between them.
  if (fields.length !== 1) return fields.length > 0 ? [{ kind: "unknown" }] : [];
  return clientsOf(
    probe,
    fields.flatMap(({ name }) => select(flow, holder, name)),
    depth + 1,
  );
}

function madeBy(probe: Probe, value: Result, depth: number): Client[] {
  const { flow } = probe;
  const { callee, call } = value;
  if (callee.kind === "member") {
    if (call.args.length > 0) return [];
    if (callee.name === "GetAPIReader") return isManager(callee.of) ? [{ kind: "live" }] : [];
    if (!/^Get(Client|Cache|FieldIndexer)$/.test(callee.name) || !isManager(callee.of)) return [];
    return cachesOf(probe, callee.of).map((cache) =>
      callee.name === "GetClient" ? managerClient(probe, cache) : { kind: "cache", cache },
    );
  }
  if (callee.path === `${CONTROLLER_RUNTIME}/pkg/cache` && callee.name === "New")
    return [{ kind: "cache", cache: { manager: [], options: argOf(flow, value, 1), isLost: false } }];
  if (callee.path === `${CONTROLLER_RUNTIME}/pkg/client` && /^New(WithWatch|DelegatingClient)?$/.test(callee.name)) {
    const optOuts =
      callee.name === "NewDelegatingClient"
        ? argOf(flow, value, 0)
        : fieldOf(flow, argOf(flow, value, 1), "Cache").filter((one) => !isUnset(one));
    const readers = clientsOf(
      probe,
      ["Reader", "CacheReader"].flatMap((name) => fieldOf(flow, optOuts, name)),
      depth + 1,
    );
    if (readers.length > 0)
      return readers.map((reader) => ("cache" in reader ? { kind: "cached", cache: reader.cache, optOuts } : reader));
    return [{ kind: optOuts.some((one) => one.kind !== "instance") ? "unknown" : "live" }];
  }
  // A wrapper such as NewDryRunClient or WithFieldOwner makes its requests through the client that it is given.
  const isWrapper = /Client$|^With|^Wrap/.test(callee.name) || CLIENT_TYPES.test(typeName(value));
  const wrapped = isWrapper
    ? call.args.flatMap((_, index) => clientsOf(probe, argOf(flow, value, index), depth + 1))
    : [];
  if (callee.name !== "NewNamespacedClient") return wrapped;
  return wrapped.map((client) => (client.kind === "live" ? { ...client, namespace: argOf(flow, value, 1) } : client));
}

function isManager(value: Value): boolean {
  return (
    pathOf(value).startsWith(CONTROLLER_RUNTIME) ||
    value.type.kind === "unknown" ||
    /Manager|Cluster/.test(typeName(value))
  );
}

/** A custom `NewClient` stays cached as long as it hands on the options or the cache that it is given. */
function managerClient({ flow }: Probe, cache: Cache): Client {
  const custom = fieldOf(flow, cache.manager, "NewClient").filter((value) => !isUnset(value));
  const optOuts = [...cache.manager, ...fieldOf(flow, cache.manager, "Client", "Cache")];
  const [factory] = custom;
  if (!factory || (factory.kind === "foreign" && factory.path.startsWith(CONTROLLER_RUNTIME)))
    return { kind: "cached", cache, optOuts };
  if (factory.kind !== "func") return { kind: "unknown" };
  const text = funcText(factory.func);
  if (/\.Cache(\.Reader)? = nil/.test(text)) return { kind: "live" };
  const [first, ...others] = factory.func.signature?.params.map(({ name }) => name?.name ?? "_") ?? [];
  const carrier = others.length === 1 ? others[0] : first;
  const isHandedOn = carrier !== "_" && (text.match(new RegExp(`\\b${carrier}\\b[,)]`, "g")) ?? []).length > 0;
  if (!isHandedOn) return { kind: "live" };
  if (!/DisableFor|Uncached|Unstructured/.test(text)) return { kind: "cached", cache, optOuts };
  const own = fieldOf(flow, optionsPassedOn(flow, factory), "Cache");
  return own.length > 0 ? { kind: "cached", cache, optOuts: [...optOuts, ...own] } : { kind: "unknown" };
}

/** Whether reads of this resource bypass the cache. Undefined if that cannot be told. */
export function isOptedOut(probe: Probe, optOuts: Value[], target: Target): boolean | undefined {
  const { flow } = probe;
  const lists = ["DisableFor", "ClientDisableCacheFor", "UncachedObjects"].flatMap((name) =>
    fieldOf(flow, optOuts, name),
  );
  const objects = elementsOf(
    flow,
    lists.filter((value) => !isUnset(value)),
  );
  const found = objects.map((object) => ({ object, targets: resourcesOf(probe, [object]) }));
  const match = found.find(({ targets }) => targets.some((one) => isSameResource(one, target)));
  if (match) return match.object.taint.unsure ? undefined : true;
  return found.some(({ targets }) => targets.includes(undefined)) ? undefined : false;
}

export function cachesUnstructured({ flow }: Probe, optOuts: Value[]): boolean {
  return ["Unstructured", "CacheUnstructured"]
    .flatMap((name) => fieldOf(flow, optOuts, name))
    .some((value) => value.kind === "constant" && value.value === true);
}

/** The clients that a method is called on. None means that the call is someone else's. */
export function calledClients(probe: Probe, objectIndex: number, receivers = probe.receivers()): Client[] {
  const clients = clientsOf(probe, receivers);
  if (clients.length > 0) return distinctClients(probe, clients);
  // A receiver that could not be traced is still a client if it is handed an API object in just the client's way.
  const isLost = receivers.some(
    (value) =>
      value.kind !== "instance" &&
      !isOtherHelper(value) &&
      (value.type.kind !== "foreign" || pathOf(value).startsWith(CONTROLLER_RUNTIME)),
  );
  const takesOptions = probe.args.some((_, index) =>
    /^(Create|Update|Patch|Delete|Get|List|Apply)Options$/.test(nameOf(probe.argType(index))?.name ?? ""),
  );
  const type = probe.argType(objectIndex);
  const usesRuntime = probe.module.version(CONTROLLER_RUNTIME) !== undefined;
  return isLost &&
    usesRuntime &&
    !takesOptions &&
    !probe.hasOwnImplementation &&
    (typeResource(probe, type) ||
      (nameOf(type)?.path.startsWith(CONTROLLER_RUNTIME) && /^Object/.test(nameOf(type)?.name ?? "")))
    ? [{ kind: "unknown" }]
    : [];
}

/** What another library makes may take objects just as a client does, and send something else. */
function isOtherHelper(value: Value): boolean {
  return (
    value.kind === "result" &&
    value.callee.kind === "foreign" &&
    !/client|reader/i.test(`${value.callee.path} ${value.callee.name}`)
  );
}

export function distinctClients(probe: Probe, clients: Client[]): Client[] {
  const keyOf = (client: Client): unknown =>
    "cache" in client
      ? ((client.kind === "cache" ? client.cache.options[0] : client.cache.manager[0]) ?? client.kind)
      : `${client.kind} ${"namespace" in client}`;
  const unique = [...new Map(clients.map((client) => [keyOf(client), client])).values()];
  if (unique.some(({ kind }) => kind === "elsewhere")) probe.mayGoElsewhere(unique.length > 1);
  const traced = unique.filter(({ kind }) => kind !== "unknown");
  return probe.several(traced.length > 0 ? traced : unique);
}

export function isHere(clients: Client[]): boolean {
  return clients.some(({ kind }) => kind !== "elsewhere");
}
