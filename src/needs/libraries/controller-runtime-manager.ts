// What controller-runtime's manager and controllers request on their own: watches, the leader's lock, metrics reviews.
import { isTrue } from "../../go/flow/conditions.ts";
import { constant, type Value } from "../../go/flow/value.ts";
import { chosenBy, NO } from "../../go/flow/verdict.ts";
import { each, LIST_WATCH, type Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { type Cache, CONTROLLER_RUNTIME, cachesOf, managersOfBuilder, watchOf } from "../values/caches.ts";
import { clientsOf } from "../values/clients.ts";
import { isElsewhere } from "../values/clusters.ts";
import { givenName, ownNamespace, scopesOf } from "../values/namespaces.ts";
import { resourcesOf, typeResource } from "../values/objects.ts";
import { kindTargets } from "../values/schema.ts";
import { fieldOf, isUnset, textsOf } from "../values/terms.ts";
import { delegatedReviews } from "./apiserver.ts";
import { CORE_EVENTS } from "./events.ts";
import { holdLock } from "./leader-election.ts";

function watch(probe: Probe, caches: Cache[], targets: Target[], reason: string): void {
  for (const cache of caches)
    for (const target of targets)
      probe.need(target, LIST_WATCH, { cause: "watch", reason, ...watchOf(probe, cache, target) });
}

function cachesIn(probe: Probe, values: Value[]): Cache[] {
  const clients = clientsOf(probe, values);
  const caches = clients.flatMap((client) => ("cache" in client ? [client.cache] : []));
  return clients.length > 0 ? caches : cachesOf(probe, undefined);
}

function builderWatch(probe: Probe): void {
  const managers = probe
    .receivers()
    .map((builder) => managersOfBuilder(probe, builder))
    .find(Boolean);
  // Before v0.15, Watches took a source, which is looked at where it is made.
  const takesSource = probe.name === "Watches" && probe.minor(CONTROLLER_RUNTIME) < 15;
  if (!managers || takesSource || (managers.length > 0 && managers.every((manager) => isElsewhere(probe, manager))))
    return;
  // A loop over a list of further kinds, which no caller fills.
  if (probe.arg(0).length === 0 && !typeResource(probe, probe.argType(0))) return;
  const caches =
    managers.length > 0
      ? [...new Set(managers)].slice(0, 4).flatMap((manager) => cachesOf(probe, manager))
      : cachesOf(probe, undefined);
  probe.onlyPrepares();
  watch(probe, caches, probe.targets(0, LIST_WATCH), `${probe.name} starts an informer, which lists and watches`);
}

function kindSource(probe: Probe): void {
  if (probe.path !== `${CONTROLLER_RUNTIME}/pkg/source`) return;
  const [cache, object] = probe.name === "NewKindWithCache" ? [1, 0] : [0, 1];
  const caches = cachesIn(probe, probe.arg(cache));
  probe.onlyPrepares();
  if (caches.length > 0)
    watch(
      probe,
      caches,
      probe.targets(object, LIST_WATCH),
      "a Kind source starts an informer, which lists and watches",
    );
}

function kindSourceLiteral(probe: Probe): void {
  const targets = probe.known(resourcesOf(probe, fieldOf(probe.flow, probe.own(), "Type")), LIST_WATCH);
  watch(probe, cachesOf(probe, undefined), targets, "a Kind source starts an informer, which lists and watches");
}

function informer(probe: Probe): void {
  const receivers = probe.receivers();
  if (probe.args.length === 0 || clientsOf(probe, receivers).length === 0) return;
  // These took no context before v0.6.
  const index = probe.args.length === (probe.name === "IndexField" ? 3 : 1) ? 0 : 1;
  const targets =
    probe.name === "GetInformerForKind"
      ? probe.known(kindTargets(probe, probe.arg(index)), LIST_WATCH)
      : probe.targets(index, LIST_WATCH);
  watch(probe, cachesIn(probe, receivers), targets, `${probe.name} starts an informer, which lists and watches`);
}

function newManager(probe: Probe): void {
  if (
    !/controller-runtime(\/pkg\/manager)?$/.test(probe.path) ||
    probe.own().every((manager) => isElsewhere(probe, manager))
  )
    return;
  const options = probe.arg(1);
  const option = (...path: string[]): Value[] => fieldOf(probe.flow, options, ...path);
  elect(probe, option);
  const filter = option("Metrics", "FilterProvider").find(
    (value) => value.kind === "foreign" && value.name === "WithAuthenticationAndAuthorization",
  );
  const isServed = !textsOf(probe.flow, option("Metrics", "BindAddress")).every((address) => address === "0");
  if (filter && isServed)
    delegatedReviews(probe, {
      reason: "the metrics endpoint has the API server review each scrape",
      when: chosenBy(filter.taint),
    });
}

function elect(probe: Probe, option: (name: string) => Value[]): void {
  const { flow } = probe;
  const enabled = option("LeaderElection").map((value) => (isUnset(value) ? constant(false, value.taint) : value));
  const when = isTrue(flow, enabled);
  if (when.level === NO || option("LeaderElectionResourceLockInterface").some((value) => !isUnset(value))) return;
  if (option("LeaderElectionConfig").some((config) => isElsewhere(probe, config) && !isUnset(config))) return;
  const minor = probe.minor(CONTROLLER_RUNTIME);
  const usual = minor < 7 ? "configmaps" : minor < 12 ? "configmapsleases" : "leases";
  const kinds = textsOf(
    flow,
    option("LeaderElectionResourceLock").map((value) => (isUnset(value) ? constant("") : value)),
  ).map((kind) => kind || usual);
  const namespaces = option("LeaderElectionNamespace").map((value) => (isUnset(value) ? constant("") : value));
  const scope = scopesOf(probe, namespaces, ownNamespace(probe));
  // Options read from a file may or may not turn it on.
  const doubt = enabled.some((value) => value.kind !== "constant" && !value.taint.unsure)
    ? "it is not known whether leader election is on"
    : undefined;
  holdLock(probe, kinds, { scope, name: givenName(probe, option("LeaderElectionID")), when, doubt });
  const events = {
    cause: "event",
    reason: "leader election records a core event when it wins",
    scope,
    when,
    doubt,
  } as const;
  probe.need(CORE_EVENTS, ["create"], events);
  probe.need(CORE_EVENTS, ["patch"], { ...events, optional: true });
}

export const controllerRuntimeManager: Library = {
  packages: /^sigs\.k8s\.io\/controller-runtime/,
  callbacks: {
    Reconcile: /Result/,
    Start: /^\([^,]*(Context|chan struct\{\})\) (\(\w+ )?error/,
    Handle: /\.Response/,
    Default: /Context|^\(\)$/,
    ...each(["ValidateCreate", "ValidateUpdate", "ValidateDelete"], /error/),
    ...each(["Create", "Update", "Delete", "Generic"], /(Create|Update|Delete|Generic)Event/),
    ...each(
      ["InjectClient", "InjectAPIReader", "InjectCache", "InjectConfig", "InjectMapper", "InjectDecoder"],
      /error/,
    ),
    ...each(["ConvertTo", "ConvertFrom"], /Hub/),
  },
  calls: {
    ...each(["For", "Owns", "Watches", "WatchesMetadata"], builderWatch),
    ...each(["Kind", "TypedKind", "NewKindWithCache"], kindSource),
    ...each(["IndexField", "GetInformer", "GetInformerForKind"], informer),
    ...each(["NewManager", "New"], newManager),
  },
  literals: { [`${CONTROLLER_RUNTIME}/pkg/source.Kind`]: kindSourceLiteral },
};
