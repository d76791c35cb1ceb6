import { runs } from "../../go/flow/conditions.ts";
import { taintOf, type Value } from "../../go/flow/value.ts";
import { bySettingsOnly, some, type Verdict } from "../../go/flow/verdict.ts";
import { each, type Library, type Model } from "../library.ts";
import type { Probe, Request, Target } from "../probe.ts";
import { isElsewhere } from "../values/clusters.ts";
import { givenName, scopesOf } from "../values/namespaces.ts";
import { fieldOf, isUnset, textOf, textsOf } from "../values/terms.ts";
import { CORE_EVENTS } from "./events.ts";

const RESOURCE_LOCK = "k8s.io/client-go/tools/leaderelection/resourcelock";
const LOCKS: Target[] = [
  { group: "", plural: "configmaps", namespaced: true },
  { group: "", plural: "endpoints", namespaced: true },
  { group: "coordination.k8s.io", plural: "leases", namespaced: true },
];

/** `kinds` are lock types such as "leases" or "configmapsleases". With several, only what they share is sure. */
export function holdLock(probe: Probe, kinds: (string | undefined)[], { name, ...request }: Partial<Request>): void {
  for (const lock of LOCKS) {
    const uses = kinds.map((kind) => (kind ?? "leases").includes(lock.plural));
    if (!uses.includes(true)) continue;
    const common = {
      ...request,
      cause: "leader-election",
      reason: "leader election reads, creates and renews its lock",
      optional: request.optional || (uses.includes(false) && lock.plural !== "leases"),
    } as const;
    probe.need(lock, ["get", "update"], { ...common, name: name ?? true });
    probe.need(lock, ["create"], common);
  }
}

function lock(probe: Probe, kinds: (string | undefined)[], namespace: Value[], name: Value[], config: Value[]): void {
  const scope = scopesOf(probe, namespace);
  probe.when = whenElecting(probe);
  const isUnplaced = textOf(probe.flow, namespace) === "" && taintOf(namespace).settings.length > 0;
  const doubt = isUnplaced ? `${taintOf(namespace).settings[0]} is not set, so the lock has no namespace` : undefined;
  holdLock(probe, kinds, { scope, name: givenName(probe, name), doubt });
  const hasRecorder = fieldOf(probe.flow, config, "EventRecorder").some((value) => !isUnset(value));
  // The recorder may have no sink, so this is only what it may do.
  if (hasRecorder)
    probe.need(CORE_EVENTS, ["create", "patch"], {
      cause: "event",
      reason: "leader election records an event when it wins",
      scope,
      optional: true,
    });
}

/** A lock is often made before the flag is tested. With no election in sight, it is for a library to hold. */
function whenElecting({ flow }: Probe): Verdict {
  const elections = ["RunOrDie", "NewLeaderElector"].flatMap((name) => flow.graph.foreignCalls.get(name));
  const outcome = some(elections, (site) => runs(flow, site));
  return bySettingsOnly(outcome);
}

function newLock(probe: Probe): void {
  if (probe.path !== RESOURCE_LOCK) return;
  const config = probe.name === "NewFromKubeconfig" ? 3 : 5;
  if (probe.arg(4).length > 0 && probe.arg(4).every((client) => isElsewhere(probe, client))) return;
  lock(probe, textsOf(probe.flow, probe.arg(0)), probe.arg(1), probe.arg(2), probe.arg(config));
}

function lockLiteral(kind: string, meta: string): Model {
  return (probe) => {
    const field = (...path: string[]): Value[] => fieldOf(probe.flow, probe.own(), ...path);
    if (!field("Client").every((client) => isElsewhere(probe, client)))
      lock(probe, [kind], field(meta, "Namespace"), field(meta, "Name"), field("LockConfig"));
  };
}

function candidate(probe: Probe): void {
  if (!probe.path.endsWith("/leaderelection")) return;
  const target = { group: "coordination.k8s.io", plural: "leasecandidates", namespaced: true };
  probe.need(target, ["list", "watch", "create", "update"], {
    cause: "leader-election",
    reason: "a lease candidate announces itself",
    scope: scopesOf(probe, probe.arg(1)),
  });
}

export const leaderElection: Library = {
  packages: /^k8s\.io\/client-go\/tools\/leaderelection/,
  calls: { ...each(["New", "NewWithLabels", "NewFromKubeconfig"], newLock), NewCandidate: candidate },
  literals: {
    [`${RESOURCE_LOCK}.LeaseLock`]: lockLiteral("leases", "LeaseMeta"),
    [`${RESOURCE_LOCK}.ConfigMapLock`]: lockLiteral("configmaps", "ConfigMapMeta"),
    [`${RESOURCE_LOCK}.EndpointsLock`]: lockLiteral("endpoints", "EndpointsMeta"),
  },
};
