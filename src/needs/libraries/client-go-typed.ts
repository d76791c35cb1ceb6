// Typed and generated clientsets, and the dynamic, metadata and scale clients, which share their methods.
import type { Result, Value } from "../../go/flow/value.ts";
import { lastName, textOf as sourceOf } from "../../go/types/symbols.ts";
import { nameOf } from "../../go/types/type.ts";
import type { Scope } from "../../model/need.ts";
import type { Library, Model } from "../library.ts";
import type { Probe, Request, Target } from "../probe.ts";
import { typedClientOf } from "../values/clientsets.ts";
import { isElsewhere } from "../values/clusters.ts";
import { CLUSTER, givenName, glance, objectName, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { resourcesOf } from "../values/objects.ts";
import { resourceTargets } from "../values/schema.ts";
import { narrowing, selectorOfOptions } from "../values/selectors.ts";
import { argOf, isResult, isUnset, lineage, parentOf, pathOf, textsOf, typeName } from "../values/terms.ts";

/** Method: its verb and subresource. */
const METHODS: Record<string, [verb: string, subresource?: string]> = {
  Get: ["get"],
  List: ["list"],
  Watch: ["watch"],
  Create: ["create"],
  Update: ["update"],
  Patch: ["patch"],
  Apply: ["patch"],
  Delete: ["delete"],
  DeleteCollection: ["deletecollection"],
  UpdateStatus: ["update", "status"],
  ApplyStatus: ["patch", "status"],
  PatchStatus: ["patch", "status"],
  GetScale: ["get", "scale"],
  UpdateScale: ["update", "scale"],
  ApplyScale: ["patch", "scale"],
  GetLogs: ["get", "log"],
  ProxyGet: ["get", "proxy"],
  Evict: ["create", "eviction"],
  EvictV1: ["create", "eviction"],
  EvictV1beta1: ["create", "eviction"],
  Bind: ["create", "binding"],
  UpdateEphemeralContainers: ["update", "ephemeralcontainers"],
  UpdateResize: ["update", "resize"],
  CreateToken: ["create", "token"],
  Finalize: ["update", "finalize"],
  UpdateApproval: ["update", "approval"],
  Search: ["list"],
  SearchWithContext: ["list"],
  CreateWithEventNamespace: ["create"],
  UpdateWithEventNamespace: ["update"],
  PatchWithEventNamespace: ["patch"],
};
const PODS: Target = { group: "", plural: "pods", namespaced: true };
const OVER_COLLECTION = new Set(["list", "watch", "deletecollection"]);

interface Endpoint {
  targets: (Target | undefined)[];
  /** Absent if the client was made for no namespace. */
  namespace: Value[] | undefined;
  subresource?: string;
}

function endpointOf(probe: Probe, client: Value, first: number): Endpoint | undefined {
  const { flow } = probe;
  const namespaceIn = (accessor: Result): Value[] | undefined =>
    accessor.call.args.length > 0 ? glance(probe, () => argOf(flow, accessor, 0)) : undefined;
  const resource = isResult(client, "Namespace") ? parentOf(client) : client;
  if (
    resource &&
    isResult(resource, "Resource") &&
    resource.call.args.length === 1 &&
    resource.callee.kind === "member" &&
    hasOptions(probe)
  )
    return {
      targets: resourceTargets(probe, argOf(flow, resource, 0)),
      namespace: isResult(client, "Namespace") ? namespaceIn(client) : undefined,
    };
  if (isResult(client, "Scales"))
    return { targets: resourceTargets(probe, probe.arg(first)), namespace: namespaceIn(client), subresource: "scale" };
  if (isResult(client, "Evictions")) return { targets: [PODS], namespace: namespaceIn(client) };
  if (
    /(Lister|Informer|ListerWatcher)$/.test(typeName(client)) ||
    lineage(client).some((link) => isResult(link, "Lister"))
  )
    return undefined;
  const typed = typedClientOf(probe, client);
  if (typed) return { targets: [typed.target], namespace: typed.accessor ? namespaceIn(typed.accessor) : [] };
  // The client could not be traced, but the call has the shape of one, and its object may tell the rest.
  if (!hasOptions(probe) || client.kind === "instance" || probe.hasOwnImplementation) return undefined;
  return pathOf(client).includes("controller-runtime") || isResult(client, "GetClient")
    ? undefined
    : {
        targets: /^(Create|Update)/.test(probe.name) ? resourcesOf(probe, probe.arg(first)) : [undefined],
        namespace: [],
      };
}

function hasOptions(probe: Probe): boolean {
  return probe.args.some((arg, index) => {
    const type = nameOf(probe.argType(index));
    return type
      ? type.path.endsWith("/meta/v1") && type.name.endsWith("Options")
      : index > 0 &&
          /^(list|get|create|update|patch|delete)?opt(ion)?s?$/i.test(lastName(arg) ?? "") &&
          !(probe.node.kind === "Call" && probe.node.spread);
  });
}

/** Clients before v0.18 took no context. */
function firstArgument(probe: Probe): number {
  const [first] = probe.args;
  const isContext =
    nameOf(probe.argType(0))?.name === "Context" ||
    (first && /ctx|context/i.test(sourceOf({ func: probe.frame.func, node: first })));
  return isContext ? 1 : 0;
}

function request(verb: string, fixed: string | undefined): Model {
  return (probe) => {
    if (probe.args.length === 0) return;
    const first = firstArgument(probe);
    // A lister has a List and a Get too, but no context and no options.
    if (first === 0 && /^(Get|List)$/.test(probe.name) && !hasOptions(probe)) return;
    const clients = probe.receivers().filter((client) => !isUnset(client));
    const here = clients.filter((client) => !isElsewhere(probe, client));
    const endpoints = here.flatMap((client) => endpointOf(probe, client, first) ?? []);
    if (here.length < clients.length) probe.mayGoElsewhere(endpoints.length > 0);
    if (endpoints.length === 0) return;
    probe.several([...new Set(endpoints.flatMap(({ targets }) => targets.map((target) => target?.plural)))]);
    for (const { targets, namespace, subresource = fixed ?? trailingSubresource(probe) } of endpoints)
      for (const target of probe.known(targets, [verb])) {
        const details = {
          subresource,
          scope: scopes(probe, verb, namespace),
          ...naming(probe, verb, subresource, first),
        };
        probe.need(target, [verb], {
          cause: "call",
          reason: `this sends ${/^[aeiou]/.test(verb) ? "an" : "a"} ${verb} to the API server`,
          ...details,
        });
        if (!subresource && isApply(probe, first))
          probe.need(target, ["create"], {
            ...details,
            cause: "apply-create",
            reason: "server-side apply creates the object if it is absent",
            doubt: "the object may always exist by then",
          });
      }
  };
}

function scopes(probe: Probe, verb: string, namespace: Value[] | undefined): Scope[] {
  if (!namespace) return [OVER_COLLECTION.has(verb) ? CLUSTER : UNKNOWN_SCOPE];
  const found = scopesOf(probe, namespace, OVER_COLLECTION.has(verb) ? CLUSTER : UNKNOWN_SCOPE);
  probe.isAmbiguous ||= namespace.length > 1 && namespace.some(({ kind }) => kind === "constant");
  return found;
}

function naming(probe: Probe, verb: string, subresource: string | undefined, first: number): Partial<Request> {
  if (verb === "list" || verb === "watch") return narrowing(probe, selectorOfOptions(probe, probe.arg(-1)));
  if (verb === "deletecollection" || (verb === "create" && !subresource)) return {};
  const given = glance(probe, () => probe.arg(first));
  return { name: given.some(({ kind }) => kind === "instance") ? objectName(probe, given) : givenName(probe, given) };
}

/** Strings after the options name a subresource, as in `Patch(ctx, name, type, data, opts, "status")`. */
function trailingSubresource(probe: Probe): string | undefined {
  const options = probe.args.findLastIndex((_, index) => nameOf(probe.argType(index))?.name.endsWith("Options"));
  const last = options >= 0 ? options + 1 : probe.name === "Patch" ? firstArgument(probe) * 2 + 3 : probe.args.length;
  return last < probe.args.length
    ? textsOf(probe.flow, probe.rest(last)).filter(Boolean).join("/") || undefined
    : undefined;
}

function isApply(probe: Probe, first: number): boolean {
  return (
    probe.name === "Apply" ||
    (probe.name === "Patch" &&
      probe.arg(first + 1).some((type) => type.kind === "foreign" && type.name === "ApplyPatchType"))
  );
}

export const clientGoTyped: Library = {
  packages:
    /^k8s\.io\/(client-go|api|apimachinery|apiextensions-apiserver|kube-aggregator|metrics|utils|klog|component-base|kube-openapi)(\/|$)/,
  calls: Object.fromEntries(
    Object.entries(METHODS).map(([name, [verb, subresource]]) => [name, request(verb, subresource)]),
  ),
};
