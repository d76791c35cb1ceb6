// Where controller-runtime's clients come from, which of their reads are cached, and what a cache watches.

import { returned } from "../../go/flow/calls.ts";
import { elementsOf, entriesOf, keysOf } from "../../go/flow/collections.ts";
import { select } from "../../go/flow/fields.ts";
import type { Flow } from "../../go/flow/flow.ts";
import { isNil, type Result, type Value } from "../../go/flow/value.ts";
import { isWithin } from "../../go/types/symbols.ts";
import { declOf, nameOf } from "../../go/types/type.ts";
import type { Need, Scope } from "../../model/need.ts";
import type { Probe, Target } from "../probe.ts";
import { isElsewhere } from "../values/clusters.ts";
import { CLUSTER, inNamespace, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { resourcesOf } from "../values/objects.ts";
import { narrowing, selectorOf } from "../values/selectors.ts";
import { argOf, fieldOf, isResult, isUnset, parentOf, pathOf, textsOf, typeName } from "../values/terms.ts";

export const CONTROLLER_RUNTIME = "sigs.k8s.io/controller-runtime";
const CLIENT_TYPES =
  /^(Client|Reader|Writer|WithWatch|StatusClient|Cache|Informers|FieldIndexer|SubResourceClientConstructor)$/;

export interface Cache {
  /** Manager options, if it is a manager's cache. */
  manager: Value[];
  options: Value[];
  /** Its options could not be followed. */
  isLost: boolean;
}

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
    if (value.kind === "result" && /Client|Reader/.test(value.callee.name) && isElsewhere(probe, value))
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
  if (!factory || factory.kind === "foreign") return { kind: "cached", cache, optOuts };
  if (factory.kind !== "func") return { kind: "unknown" };
  const text = factory.func.file.text.slice(factory.func.node.start, factory.func.node.end);
  if (/\.Cache(\.Reader)? = nil/.test(text)) return { kind: "live" };
  const [first, ...others] = factory.func.signature?.params.map(({ name }) => name?.name ?? "_") ?? [];
  const carrier = others.length === 1 ? others[0] : first;
  const isHandedOn = carrier !== "_" && (text.match(new RegExp(`\\b${carrier}\\b[,)]`, "g")) ?? []).length > 0;
  if (!isHandedOn) return { kind: "live" };
  if (!/DisableFor|Uncached|Unstructured/.test(text)) return { kind: "cached", cache, optOuts };
  const own = fieldOf(flow, optionsPassedOn(flow, factory), "Cache");
  return own.length > 0 ? { kind: "cached", cache, optOuts: [...optOuts, ...own] } : { kind: "unknown" };
}

/** The options with which a `NewClient` or `NewCache` function calls the library's own, if that is all it returns. */
function optionsPassedOn(flow: Flow, factory: Value): Value[] {
  if (factory.kind !== "func") return [];
  const frame = factory.outer?.closure(factory.func) ?? flow.frameOf(factory.func);
  const made = returned(flow, frame, 0);
  const options = made.flatMap((value) =>
    isResult(value, "New") && pathOf(value).startsWith(CONTROLLER_RUNTIME) ? argOf(flow, value, 1) : [value],
  );
  return options.every((value) => value.kind === "instance" && typeName(value) === "Options") ? options : [];
}

/** The cache of a manager. One that could not be traced is any that the program makes. */
export function cachesOf(probe: Probe, manager: Value | undefined): Cache[] {
  const { memo, table } = probe.flow;
  const isMade = manager?.kind === "result" && isResult(manager, "NewManager", "New");
  const lost = [{ manager: [], options: [], isLost: true }];
  const find = (): Cache[] => findCaches(probe, manager);
  return memo.get(
    isMade ? manager.frame.memo : table,
    isMade ? `caches ${manager.call.start}` : "caches",
    { cycle: lost, cut: lost },
    find,
  );
}

function findCaches(probe: Probe, manager: Value | undefined): Cache[] {
  const { flow } = probe;
  const made = (value: Value): value is Result =>
    isResult(value, "NewManager", "New") && pathOf(value).startsWith(CONTROLLER_RUNTIME);
  const sites = ["NewManager", "New"]
    .flatMap((name) => flow.graph.foreignCalls.get(name))
    .filter(({ func, node }) => {
      const callee = flow.checker.calleeOf(node, func);
      return (
        callee.kind === "foreign" &&
        /controller-runtime(\/pkg\/manager)?$/.test(callee.path) &&
        flow.reach.of(func).level > 0
      );
    });
  const managers = manager && made(manager) ? [manager] : sites.flatMap((site) => flow.valuesAt(site)).filter(made);
  if (managers.length === 0) return [{ manager: [], options: [], isLost: true }];
  return managers.map((one) => {
    const options = argOf(flow, one, 1).filter((value) => !isNil(value));
    const custom = fieldOf(flow, options, "NewCache").filter((value) => !isUnset(value));
    const given = fieldOf(flow, options, "Cache");
    // Where both the manager's options and its NewCache function say something, which of them wins is not followed.
    const isAlone =
      [...given, ...fieldOf(flow, options, "Namespace")].every(isUnset) &&
      fieldOf(flow, given, "DefaultNamespaces").every(isUnset);
    const built = custom.flatMap((value) =>
      isResult(value, "BuilderWithOptions") ? argOf(flow, value, 0) : isAlone ? optionsPassedOn(flow, value) : [],
    );
    const isLost =
      pathOf(one).endsWith("/cluster") ||
      options.some(({ kind }) => kind !== "instance") ||
      (built.length === 0 && custom.some((value) => hidesScope(probe, value)));
    return { manager: options, options: built.length > 0 ? built : given, isLost };
  });
}

function hidesScope({ flow }: Probe, newCache: Value): boolean {
  if (newCache.kind !== "func")
    return !isResult(newCache, "BuilderWithOptions", "MultiNamespacedCacheBuilder") && newCache.kind !== "foreign";
  const touched = ["Namespace", "Namespaces", "DefaultNamespaces", "ByObject", "SelectorsByObject"].flatMap((name) =>
    flow.graph.fieldWrites.get(name),
  );
  const { file, node } = newCache.func;
  return (
    touched.some(({ func }) => isWithin(func, newCache.func)) ||
    /Namespace|Options\{/.test(file.text.slice(node.start, node.end))
  );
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

/** A cache can be told to serve only the kinds that something else has had it watch. */
export function startsInformers({ flow }: Probe, { options }: Cache): boolean {
  const fails = fieldOf(flow, options, "ReaderFailOnMissingInformer");
  return fails.length === 0 || !fails.every((value) => value.kind === "constant" && value.value === true);
}

export function cachesUnstructured({ flow }: Probe, optOuts: Value[]): boolean {
  return ["Unstructured", "CacheUnstructured"]
    .flatMap((name) => fieldOf(flow, optOuts, name))
    .some((value) => value.kind === "constant" && value.value === true);
}

function isSameResource(a: Target | undefined, b: Target): boolean {
  return a?.group === b.group && a.plural === b.plural;
}

/** Where an informer of this cache lists and watches a resource, and how its selector narrows that. */
export function watchOf(
  probe: Probe,
  cache: Cache,
  target: Target,
): { scope: Scope[] } & Pick<Need, "name" | "selectsNode"> {
  const { flow } = probe;
  if (cache.isLost) return { scope: [UNKNOWN_SCOPE], name: true };
  const tables = ["ByObject", "SelectorsByObject"]
    .flatMap((name) => fieldOf(flow, cache.options, name))
    .filter((value) => !isUnset(value));
  const entries = tables
    .flatMap((table) => entriesOf(flow, table).entries)
    .map((entry) => ({ entry, targets: resourcesOf(probe, entry.keys) }));
  const own = entries
    .filter(({ targets }) => targets.some((one) => isSameResource(one, target)))
    .flatMap(({ entry }) => entry.values());
  const selector = selectorOf(probe, fieldOf(flow, own, "Field"));
  const namespaces = fieldOf(flow, own, "Namespaces");
  const selected = selector.get("metadata.namespace");
  const isOpen = own.length === 0 && entries.some(({ targets }) => targets.includes(undefined));
  let scope = namespaces.some((value) => !isUnset(value))
    ? scopesOfNames(
        probe,
        namespaces.filter((value) => !isUnset(value)),
      )
    : defaultScopes(probe, cache);
  if (scope[0]?.kind === "cluster" && (selected || selector.has("?") || isOpen))
    scope = selected ? scopesOf(probe, selected, CLUSTER) : [UNKNOWN_SCOPE];
  return { scope, ...narrowing(probe, selector) };
}

function defaultScopes(probe: Probe, { manager, options }: Cache): Scope[] {
  const { flow } = probe;
  const lists = fieldOf(flow, manager, "NewCache").map((value) =>
    isResult(value, "MultiNamespacedCacheBuilder")
      ? argOf(flow, value, 0)
      : [value.kind === "member" ? value : undefined],
  );
  const candidates = [
    lists.flat().filter((value) => value !== undefined),
    fieldOf(flow, options, "DefaultNamespaces"),
    fieldOf(flow, options, "Namespaces"),
    fieldOf(flow, options, "Namespace"),
    fieldOf(flow, manager, "Namespace"),
  ];
  return (
    candidates.map((values) => scopesOfNames(probe, values)).find(([first]) => first?.kind !== "cluster") ?? [CLUSTER]
  );
}

/** The scope that a namespace, or a list or map of them, stands for. Alternatives that disagree leave it unknown. */
function scopesOfNames({ flow }: Probe, alternatives: Value[]): Scope[] {
  const readings = alternatives.map((value): (string | undefined)[] => {
    if (isUnset(value)) return value.taint.unsure ? [undefined] : [];
    if (value.kind === "constant") return textsOf(flow, [value]);
    const { entries, taint } = entriesOf(flow, value);
    const names = entries.some(({ keys }) => keys.length > 0) ? keysOf(flow, [value]) : elementsOf(flow, [value]);
    return taint.unsure ? [undefined] : textsOf(flow, names);
  });
  const [names = [], ...others] = readings.map((reading) =>
    reading.includes("") && !reading.includes(undefined) ? [] : reading,
  );
  if (
    names.includes(undefined) ||
    others.some((other) => other.join() !== names.join() || other.length !== names.length)
  )
    return [UNKNOWN_SCOPE];
  return names.length === 0 ? [CLUSTER] : names.map((name) => inNamespace(name ?? ""));
}

/** The manager that a builder such as `ctrl.NewControllerManagedBy(mgr).For(…)` was started with. */
export function managersOfBuilder(probe: Probe, builder: Value): Value[] | undefined {
  if (isResult(builder, "NewControllerManagedBy", "ControllerManagedBy", "TypedControllerManagedBy"))
    return argOf(probe.flow, builder, 0);
  const parent = parentOf(builder);
  const found = parent && managersOfBuilder(probe, parent);
  return (
    found ??
    (pathOf(builder).startsWith(CONTROLLER_RUNTIME) && /^(Typed)?Builder$/.test(typeName(builder)) ? [] : undefined)
  );
}
