// Informers and list-watches, which list and watch for as long as the program runs.

import type { Value } from "../../go/flow/value.ts";
import { pluralOf } from "../../kube/catalog.ts";
import type { Scope } from "../../model/need.ts";
import { each, LIST_WATCH, type Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { typedClientOf } from "../values/clientsets.ts";
import { isElsewhere } from "../values/clusters.ts";
import { CLUSTER, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { typeResource } from "../values/objects.ts";
import { resourceTargets } from "../values/schema.ts";
import { narrowing, type Selector, selectorOf, selectorOfOptions } from "../values/selectors.ts";
import { argOf, isResult, lineage, restOf, textsOf } from "../values/terms.ts";
import { restTargets } from "./client-go-rest.ts";

function inform(probe: Probe, found: (Target | undefined)[], scope: Scope[], selector: Selector): void {
  const namespace = selector.get("metadata.namespace");
  const narrowed = namespace && scope[0]?.kind === "cluster" ? scopesOf(probe, namespace, CLUSTER) : scope;
  for (const target of probe.known(found, LIST_WATCH))
    probe.need(target, LIST_WATCH, {
      cause: "watch",
      reason: "an informer lists and watches",
      scope: narrowed,
      ...narrowing(probe, selector),
    });
}

/** Informs with the namespace and the selector of the factory that a value came from. */
function informVia(probe: Probe, value: Value, found: (Target | undefined)[]): void {
  const { flow } = probe;
  const factory = lineage(value).find(
    (link) => link.kind === "result" && /InformerFactory|^InformersFor$/.test(link.callee.name),
  );
  if (isElsewhere(probe, value)) return;
  if (factory?.kind !== "result") {
    inform(probe, found, [UNKNOWN_SCOPE], new Map([["?", []]]));
    return;
  }
  const { name } = factory.callee;
  if (name === "InformersFor") {
    inform(probe, found, scopesOf(probe, argOf(flow, factory, 0), CLUSTER), new Map());
    return;
  }
  if (name.includes("Filtered")) {
    inform(
      probe,
      found,
      scopesOf(probe, argOf(flow, factory, 2), CLUSTER),
      selectorOfOptions(probe, argOf(flow, factory, 3)),
    );
    return;
  }
  const options = restOf(flow, factory, 2);
  const given = (option: string): Value[] =>
    options.flatMap((one) => (isResult(one, option) ? argOf(flow, one, 0) : []));
  const isOpen = options.some((option) => option.kind !== "result" || option.taint.unsure);
  const scope = isOpen
    ? [UNKNOWN_SCOPE]
    : given("WithNamespace").length > 0
      ? scopesOf(probe, given("WithNamespace"), CLUSTER)
      : [CLUSTER];
  inform(probe, found, scope, selectorOfOptions(probe, given("WithTweakListOptions")));
}

/** A typed informer is registered with its factory by the first call of either method. */
function register(probe: Probe): void {
  if (probe.args.length > 0) return;
  const informers = probe.receivers().flatMap((informer) => {
    // A generic or an injected informer is registered by the call that returns it.
    const typed = isResult(informer, "ForResource", "Get") ? undefined : typedClientOf(probe, informer);
    return typed ? [{ informer, target: typed.target }] : [];
  });
  for (const { informer, target } of probe.several(informers))
    if (isCustomized(probe, target)) probe.isClientCall = true;
    else informVia(probe, informer, [target]);
}

/** After `InformerFor(&Pod{}, build)`, the factory hands out what `build` makes, which is looked at there. */
function isCustomized(probe: Probe, target: Target | undefined): boolean {
  const { graph, checker } = probe.flow;
  return graph.foreignCalls.get("InformerFor").some(
    ({
      func,
      node: {
        args: [object],
      },
    }) => {
      const custom = object && typeResource(probe, checker.typeOf(object, func));
      return custom !== undefined && custom.plural === target?.plural;
    },
  );
}

function forResource(probe: Probe): void {
  if (probe.args.length !== 1 || probe.hasOwnImplementation) return;
  const factories = probe.several(probe.receivers());
  const targets = factories.length > 0 ? resourceTargets(probe, probe.arg(0)) : [];
  for (const factory of factories) informVia(probe, factory, targets);
}

/** `NewPodInformer(client, namespace, …)` and its like. A cluster-scoped kind takes no namespace. */
function standalone(probe: Probe): void {
  const { path, name } = probe;
  if (
    !/\/(informers|externalversions|dynamicinformer|metadatainformer)(\/|$)/.test(path) ||
    probe.arg(0).every((client) => isElsewhere(probe, client))
  )
    return;
  const selector = name.includes("Filtered") ? selectorOfOptions(probe, probe.arg(-1)) : new Map();
  probe.onlyPrepares();
  const kind = name.replace(/^New(Filtered)?|Informer$/g, "");
  if (kind === "Dynamic" || kind === "Metadata")
    inform(probe, resourceTargets(probe, probe.arg(1)), scopesOf(probe, probe.arg(2), CLUSTER), selector);
  else
    inform(
      probe,
      [probe.kinds.ofClientset(undefined, pluralOf(kind), path, probe.module)],
      scopesOf(probe, probe.arg(1), CLUSTER),
      selector,
    );
}

function listWatch(probe: Probe): void {
  if (!probe.path.endsWith("client-go/tools/cache") || probe.arg(0).every((client) => isElsewhere(probe, client)))
    return;
  const selector = probe.name.includes("Filtered")
    ? selectorOfOptions(probe, probe.arg(3))
    : selectorOf(probe, probe.arg(3));
  probe.onlyPrepares();
  const targets = textsOf(probe.flow, probe.arg(1)).flatMap((plural) => restTargets(probe, probe.arg(0), plural));
  inform(probe, targets, scopesOf(probe, probe.arg(2), CLUSTER), selector);
}

export const clientGoInformers: Library = {
  packages: /^k8s\.io\/client-go\//,
  callbacks: {
    ...each(["OnAdd", "OnUpdate", "OnDelete"], /any|interface/),
    ...each(
      ["List", "Watch", "ListWithContext", "WatchWithContext"],
      /ListOptions\) \((runtime\.Object|watch\.Interface)/,
    ),
  },
  calls: {
    ...each(["Informer", "Lister", "TypedInformer"], register),
    ForResource: forResource,
    ...each(["NewListWatchFromClient", "NewFilteredListWatchFromClient"], listWatch),
  },
  callPatterns: [[/^New\w+Informer$/, standalone]],
};
