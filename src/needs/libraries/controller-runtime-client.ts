// Requests through controller-runtime's client.

import { judgeSite } from "../../go/flow/conditions.ts";
import type { Value } from "../../go/flow/value.ts";
import { MAYBE } from "../../go/flow/verdict.ts";
import { type Func, funcText, lastName } from "../../go/types/symbols.ts";
import { declOf } from "../../go/types/type.ts";
import type { Scope } from "../../model/need.ts";
import { each, LIST_WATCH, type Library, type Model } from "../library.ts";
import type { Probe, Request, Target } from "../probe.ts";
import { CONTROLLER_RUNTIME, startsInformers, watchOf } from "../values/caches.ts";
import {
  type Client,
  cachesUnstructured,
  calledClients,
  clientsOf,
  distinctClients,
  isHere,
  isOptedOut,
} from "../values/clients.ts";
import { isLent } from "../values/lent.ts";
import { CLUSTER, glance, objectName, objectScopes, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { isUnstructured, resourcesOf, typeResource } from "../values/objects.ts";
import { narrowing, selectorOf } from "../values/selectors.ts";
import { argOf, fieldOf, isResult, isUnset, parentOf, pathOf, textOf, typeName } from "../values/terms.ts";

/** A get or a list, which is a list and a watch wherever a cache serves it. */
export function read(
  probe: Probe,
  clients: Client[],
  target: Target,
  verb: "get" | "list",
  live: () => Partial<Request>,
  isUnstructuredRead: boolean,
): void {
  for (const client of clients) {
    if (client.kind === "elsewhere") continue;
    const bypasses =
      client.kind !== "cached"
        ? client.kind === "live"
        : isUnstructuredRead && !cachesUnstructured(probe, client.optOuts)
          ? true
          : isOptedOut(probe, client.optOuts, target);
    if (client.kind === "unknown" || bypasses === undefined) {
      // Either way of reading would do, so ask for what they have in common.
      const alternative = verb === "get" ? { group: target.group, resource: target.plural, verb: "watch" } : undefined;
      probe.need(target, [verb], {
        cause: "call",
        reason: `this reads through a client that may or may not be cached`,
        name: true,
        alternative,
      });
      probe.need(target, LIST_WATCH, {
        cause: "cached-read",
        reason: "the client may read from a cache",
        optional: true,
      });
    } else if (bypasses || client.kind === "live")
      probe.need(target, [verb], {
        cause: "call",
        reason: `this reads from the API server itself`,
        ...live(),
        ...(client.kind === "live" && client.namespace && { scope: scopesOf(probe, client.namespace, CLUSTER) }),
      });
    else if (startsInformers(probe, client.cache)) {
      const reason = `${client.kind === "cached" ? "the manager's client reads from a cache" : "this reads from a cache"}, which lists and watches`;
      probe.need(target, LIST_WATCH, { cause: "cached-read", reason, ...watchOf(probe, client.cache, target) });
    } else probe.isClientCall = true;
  }
}

/** Each resource of an argument with the values that are of it, so that a namespace goes with its own kind. */
function objectsOf(probe: Probe, index: number, verbs: string[]): { target: Target; objects: () => Value[] }[] {
  const targets = probe.targets(index, verbs);
  const isOf = (target: Target, object: Value): boolean =>
    resourcesOf(probe, [object]).some((one) => one?.plural === target.plural);
  return targets.map((target) => ({
    target,
    objects: () =>
      (typeResource(probe, probe.argType(index)) ? glance(probe, () => probe.arg(index)) : probe.arg(index)).filter(
        (object) => targets.length === 1 || isOf(target, object),
      ),
  }));
}

function addressed(probe: Probe, objects: Value[]): Pick<Request, "scope" | "name"> {
  return { scope: scopeOf(probe, objects), name: objectName(probe, objects) };
}

function scopeOf(probe: Probe, objects: Value[]): Scope[] {
  const scope = objectScopes(probe, objects);
  probe.isAmbiguous ||=
    objects.length > 1 &&
    scope[0]?.kind === "unknown" &&
    objects.some((object) => objectScopes(probe, [object])[0]?.kind !== "unknown");
  return scope;
}

/** The scope and selector that list options give. */
function listed(probe: Probe, options: Value[]): Pick<Request, "scope" | "name" | "selectsNode"> {
  const { flow } = probe;
  const structs = options
    .filter((option) => /ListOptions$|DeleteAllOfOptions$/.test(typeName(option)))
    .flatMap((option) => [option, ...fieldOf(flow, [option], "ListOptions").filter((one) => !isUnset(one))]);
  const namespaces = [
    ...options.flatMap((option) => (isResult(option, "InNamespace") ? argOf(flow, option, 0) : [])),
    ...fieldOf(flow, structs, "Namespace").filter((value) => !isUnset(value)),
  ];
  const isOpen = options.some((option) => mayHideNamespace(probe, option));
  const fields = [
    ...options.filter((option) => /^MatchingFields/.test(typeName(option)) || isResult(option, "MatchingFields")),
    ...fieldOf(flow, structs, "FieldSelector"),
  ];
  const scope: Scope[] =
    namespaces.length > 0 ? scopesOf(probe, namespaces, CLUSTER) : [isOpen ? UNKNOWN_SCOPE : CLUSTER];
  return { scope, ...narrowing(probe, selectorOf(probe, fields)) };
}

function mayHideNamespace({ flow }: Probe, option: Value): boolean {
  if (option.kind === "unknown" || option.kind === "member") return true;
  if (option.kind === "result") return !pathOf(option).startsWith(CONTROLLER_RUNTIME);
  // The project may have an option of its own.
  const apply = declOf(option.type)?.methods.get("ApplyToList");
  if (apply) return funcText(apply).includes("Namespace");
  return typeName(option).endsWith("Options") && isLent(flow, option);
}

/** The client behind `Status()` or `SubResource("x")`, and that subresource. */
function subresourceOf(probe: Probe): { subresource: string | undefined; parents: Value[] } | undefined {
  for (const receiver of probe.receivers()) {
    const parent = parentOf(receiver);
    const parents = probe.receivers().flatMap((one) => parentOf(one) ?? []);
    if (parent && isResult(receiver, "Status")) return { subresource: "status", parents };
    if (parent && isResult(receiver, "SubResource"))
      return { subresource: textOf(probe.flow, argOf(probe.flow, receiver, 0)), parents };
    if (typeName(receiver) === "StatusWriter" || typeName(receiver) === "SubResourceWriter")
      return {
        subresource: "status",
        parents: [{ ...receiver, type: { kind: "foreign", path: CONTROLLER_RUNTIME, name: "Client", args: [] } }],
      };
  }
  return undefined;
}

function isApply(probe: Probe): boolean {
  const applies = (patch: Value): boolean =>
    (patch.kind === "foreign" && /^Apply(PatchType)?$/.test(patch.name)) ||
    (isResult(patch, "RawPatch") && argOf(probe.flow, patch, 0).some(applies));
  return probe.name === "Apply" || (probe.name === "Patch" && probe.arg(2).some(applies));
}

function applyCreates(probe: Probe, target: Target, request: Partial<Request>): void {
  // An apply to the kind that is being reconciled finds its object there.
  const isPresent =
    [request.scope].flat()[0]?.kind === "watched" &&
    probe.arg(1).every(({ kind }) => kind !== "instance" && kind !== "result");
  probe.need(target, ["create"], {
    ...request,
    cause: "apply-create",
    reason: "server-side apply creates the object if it is absent",
    doubt: "the object may always exist by then",
    optional: isPresent,
  });
}

/** Whether this is a method of the project's own wrapper of a client, which takes an object and then options. */
function wrapsClient({ owner, name, signature }: Func): boolean {
  const [, object, ...rest] = signature?.params ?? [];
  const isVerb = owner !== undefined && /\.(List|Watch|Create|Update|Patch|Delete)$/.test(name);
  return isVerb && /^Object(List)?$/.test(lastName(object?.type) ?? "") && rest.at(-1)?.type.kind === "Ellipsis";
}

/** A wrapper's `Delete` is given every kind that the program deletes, and may patch only some of them first. */
function isAsideOfWrapper({ flow, frame, name, node }: Probe): boolean {
  const own = frame.func.name.split(".").at(-1);
  return wrapsClient(frame.func) && own !== name && judgeSite(flow, { func: frame.func, node }, frame).level <= MAYBE;
}

/** A request that always goes to the API server, for the object that is its second argument. */
function direct(verb: string): Model {
  return (probe) => {
    const sub = probe.args.length >= 2 ? subresourceOf(probe) : undefined;
    if (probe.args.length < 2 || (verb === "get" && !sub)) return;
    if (!isHere(calledClients(probe, 1, sub?.parents))) return;
    if (isAsideOfWrapper(probe)) probe.doubt = "a wrapper of the client sends this only for some objects";
    if (sub && sub.subresource === undefined) {
      probe.unresolved("its subresource is not known", [verb]);
      return;
    }
    for (const { target, objects } of objectsOf(probe, 1, [verb])) {
      // RBAC sees no name in a create.
      const address = verb === "create" && !sub ? { scope: scopeOf(probe, objects()) } : addressed(probe, objects());
      const request = { subresource: sub?.subresource, ...address };
      probe.need(target, [verb], {
        cause: "call",
        reason: `this ${sub ? `${verb === "get" ? "reads" : "writes"} the ${sub.subresource} subresource` : `sends ${verb === "update" ? "an" : "a"} ${verb}`}`,
        ...request,
      });
      if (!sub && isApply(probe)) applyCreates(probe, target, request);
    }
  };
}

function get(probe: Probe): void {
  if (probe.args.length < 3) return;
  if (subresourceOf(probe)) {
    direct("get")(probe);
    return;
  }
  const clients = calledClients(probe, 2);
  if (!isHere(clients)) return;
  for (const { target, objects } of objectsOf(probe, 2, ["get", ...LIST_WATCH]))
    read(
      probe,
      clients,
      target,
      "get",
      () =>
        addressed(
          probe,
          glance(probe, () => probe.arg(1)),
        ),
      !typeResource(probe, probe.argType(2)) && objects().every(({ type }) => isUnstructured(type)),
    );
}

function list(probe: Probe): void {
  const clients = probe.args.length >= 2 ? calledClients(probe, 1) : [];
  if (!isHere(clients)) return;
  for (const { target, objects } of objectsOf(probe, 1, LIST_WATCH))
    read(
      probe,
      clients,
      target,
      "list",
      () => listed(probe, probe.rest(2)),
      !typeResource(probe, probe.argType(1)) && objects().every(({ type }) => isUnstructured(type)),
    );
}

function overCollection(verb: string, reason: string): Model {
  return (probe) => {
    if (probe.args.length < 2 || !isHere(clientsOf(probe, probe.receivers()))) return;
    for (const target of probe.targets(1, [verb]))
      probe.need(target, [verb], { cause: "call", reason, ...listed(probe, probe.rest(2)) });
  };
}

function createOr(verb: "update" | "patch"): Model {
  return (probe) => {
    if (!probe.path.startsWith(CONTROLLER_RUNTIME)) return;
    const found = clientsOf(probe, probe.arg(1));
    const clients: Client[] = found.length > 0 ? distinctClients(probe, found) : [{ kind: "unknown" }];
    if (!isHere(clients)) return;
    for (const { target, objects } of objectsOf(probe, 2, ["get", ...LIST_WATCH, "create", verb])) {
      const { scope, name } = addressed(probe, objects());
      read(
        probe,
        clients,
        target,
        "get",
        () => ({ scope, name }),
        objects().length > 0 && objects().every(({ type }) => isUnstructured(type)),
      );
      probe.need(target, ["create"], {
        cause: "call",
        reason: `${probe.name} creates the object if it is absent`,
        scope,
      });
      probe.need(target, [verb], {
        cause: "call",
        reason: `${probe.name} sends ${verb === "update" ? "an update" : "a patch"} if the object differs`,
        scope,
        name,
        optional: changesNothing(probe),
      });
      if (verb === "patch")
        probe.need(target, [verb], {
          cause: "call",
          reason: "CreateOrPatch patches a status that changed",
          scope,
          name,
          subresource: "status",
          optional: true,
        });
    }
  };
}

/** With a mutate function that does nothing, the object never differs. */
function changesNothing(probe: Probe): boolean {
  return probe
    .arg(3)
    .every(
      (mutate) =>
        mutate.kind === "func" &&
        mutate.func.node.kind === "FuncLit" &&
        mutate.func.node.body.statements.length === 1 &&
        probe.flow.checker.bodyOf(mutate.func).calls.length === 0,
    );
}

export const controllerRuntimeClient: Library = {
  packages: /^sigs\.k8s\.io\/controller-runtime/,
  calls: {
    Get: get,
    List: list,
    Create: direct("create"),
    Update: direct("update"),
    Delete: direct("delete"),
    ...each(["Patch", "Apply"], direct("patch")),
    DeleteAllOf: overCollection(
      "deletecollection",
      "DeleteAllOf deletes a whole collection, which is a verb of its own",
    ),
    Watch: overCollection("watch", "this opens a watch"),
    CreateOrUpdate: createOr("update"),
    CreateOrPatch: createOr("patch"),
  },
};
