// controller-runtime's caches: which one a manager has, and where it watches each kind.
import { returned } from "../../go/flow/calls.ts";
import { elementsOf, entriesOf, keysOf } from "../../go/flow/collections.ts";
import type { Flow } from "../../go/flow/flow.ts";
import { isNil, type Result, type Value } from "../../go/flow/value.ts";
import { funcText, isWithin } from "../../go/types/symbols.ts";
import type { Need, Scope } from "../../model/need.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { isLent } from "./lent.ts";
import { CLUSTER, inNamespace, scopesOf, UNKNOWN_SCOPE } from "./namespaces.ts";
import { resourcesOf } from "./objects.ts";
import { narrowing, selectorOf } from "./selectors.ts";
import { argOf, fieldOf, isResult, isUnset, parentOf, pathOf, textsOf, typeName } from "./terms.ts";

export const CONTROLLER_RUNTIME = "sigs.k8s.io/controller-runtime";

export interface Cache {
  /** Manager options, if it is a manager's cache. */
  manager: Value[];
  options: Value[];
  /** Its options could not be followed. */
  isLost: boolean;
}

type Watch = { scope: Scope[] } & Pick<Need, "name" | "selectsNode">;

const ANY_WATCH: Watch = { scope: [UNKNOWN_SCOPE], name: true };

/** The cache of a manager. One that could not be traced is any that the program makes. */
export function cachesOf(reader: Reader, manager: Value | undefined): Cache[] {
  const { memo, table } = reader.flow;
  const isMade = manager?.kind === "result" && isResult(manager, "NewManager", "New");
  const lost = [{ manager: [], options: [], isLost: true }];
  const find = (): Cache[] => findCaches(reader, manager);
  return memo.get(
    isMade ? manager.frame.memo : table,
    isMade ? `caches ${manager.call.start}` : "caches",
    { cycle: lost, cut: lost },
    find,
  );
}

function findCaches(reader: Reader, manager: Value | undefined): Cache[] {
  const { flow } = reader;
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
      options.some((value) => value.kind !== "instance") ||
      [...options, ...given].some((value) => isLent(flow, value)) ||
      (built.length === 0 && custom.some((value) => hidesScope(reader, value)));
    return { manager: options, options: built.length > 0 ? built : given, isLost };
  });
}

/** The options with which a `NewClient` or `NewCache` function calls the library's own, if that is all it returns. */
export function optionsPassedOn(flow: Flow, factory: Value): Value[] {
  if (factory.kind !== "func") return [];
  const made = returned(flow, flow.runOf(factory), 0);
  const options = made.flatMap((value) =>
    isResult(value, "New") && pathOf(value).startsWith(CONTROLLER_RUNTIME) ? argOf(flow, value, 1) : [value],
  );
  return options.every((value) => value.kind === "instance" && typeName(value) === "Options") ? options : [];
}

function hidesScope({ flow }: Reader, newCache: Value): boolean {
  if (newCache.kind === "foreign") return !newCache.path.startsWith(CONTROLLER_RUNTIME);
  if (newCache.kind !== "func") return !isResult(newCache, "BuilderWithOptions", "MultiNamespacedCacheBuilder");
  const touched = ["Namespace", "Namespaces", "DefaultNamespaces", "ByObject", "SelectorsByObject"].flatMap((name) =>
    flow.graph.fieldWrites.get(name),
  );
  return (
    touched.some(({ func }) => isWithin(func, newCache.func)) || /Namespace|Options\{/.test(funcText(newCache.func))
  );
}

/** A cache can be told to serve only the kinds that something else has had it watch. */
export function startsInformers({ flow }: Reader, { options }: Cache): boolean {
  const fails = fieldOf(flow, options, "ReaderFailOnMissingInformer");
  return fails.length === 0 || !fails.every((value) => value.kind === "constant" && value.value === true);
}

export function isSameResource(a: Target | undefined, b: Target): boolean {
  return a?.group === b.group && a.plural === b.plural;
}

/** Where an informer of this cache lists and watches a resource, and how its selector narrows that. */
export function watchOf(reader: Reader, cache: Cache, target: Target): Watch {
  if (cache.isLost) return ANY_WATCH;
  const { flow } = reader;
  const key = `${target.group}/${target.plural}`;
  return flow.memo.get(flow.tableOf(cache), key, { cycle: ANY_WATCH, cut: ANY_WATCH }, () =>
    findWatch(reader, cache, target),
  );
}

function findWatch(reader: Reader, cache: Cache, target: Target): Watch {
  const { flow } = reader;
  const tables = ["ByObject", "SelectorsByObject"]
    .flatMap((name) => fieldOf(flow, cache.options, name))
    .filter((value) => !isUnset(value));
  const entries = tables
    .flatMap((table) => entriesOf(flow, table).entries)
    .map((entry) => ({ entry, targets: resourcesOf(reader, entry.keys) }));
  const own = entries
    .filter(({ targets }) => targets.some((one) => isSameResource(one, target)))
    .flatMap(({ entry }) => entry.values());
  const selector = selectorOf(reader, fieldOf(flow, own, "Field"));
  const namespaces = fieldOf(flow, own, "Namespaces");
  const selected = selector.get("metadata.namespace");
  const isOpen = own.length === 0 && entries.some(({ targets }) => targets.includes(undefined));
  let scope = namespaces.some((value) => !isUnset(value))
    ? scopesOfNames(
        reader,
        namespaces.filter((value) => !isUnset(value)),
      )
    : flow.memo.get(flow.tableOf(cache), "scope", { cycle: ANY_WATCH.scope, cut: ANY_WATCH.scope }, () =>
        defaultScopes(reader, cache),
      );
  if (scope[0]?.kind === "cluster" && (selected || selector.has("?") || isOpen))
    scope = selected ? scopesOf(reader, selected, CLUSTER) : [UNKNOWN_SCOPE];
  return { scope, ...narrowing(reader, selector) };
}

function defaultScopes(reader: Reader, { manager, options }: Cache): Scope[] {
  const { flow } = reader;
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
    candidates.map((values) => scopesOfNames(reader, values)).find(([first]) => first?.kind !== "cluster") ?? [CLUSTER]
  );
}

/** The scope that a namespace, or a list or map of them, stands for. Alternatives that disagree leave it unknown. */
function scopesOfNames({ flow }: Reader, alternatives: Value[]): Scope[] {
  const readings = alternatives.map((value): (string | undefined)[] => {
    if (isUnset(value)) return value.taint.unsure ? [undefined] : [];
    if (value.kind === "constant") return textsOf(flow, [value]);
    const { entries, taint } = entriesOf(flow, value);
    const names = entries.some(({ keys }) => keys.length > 0) ? keysOf(flow, [value]) : elementsOf(flow, [value]);
    return taint.unsure || isLent(flow, value) ? [undefined] : textsOf(flow, names);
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
export function managersOfBuilder(reader: Reader, builder: Value): Value[] | undefined {
  if (isResult(builder, "NewControllerManagedBy", "ControllerManagedBy", "TypedControllerManagedBy"))
    return argOf(reader.flow, builder, 0);
  const parent = parentOf(builder);
  const found = parent && managersOfBuilder(reader, parent);
  return (
    found ??
    (pathOf(builder).startsWith(CONTROLLER_RUNTIME) && /^(Typed)?Builder$/.test(typeName(builder)) ? [] : undefined)
  );
}
