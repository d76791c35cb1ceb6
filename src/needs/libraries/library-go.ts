// OpenShift's library-go.
import type { Scope } from "../../model/need.ts";
import type { Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { isElsewhere } from "../values/clusters.ts";
import { embeddedPaths, filesystemsBehind, resourcesInFiles } from "../values/manifests.ts";
import { objectScopes, ownNamespace, scopesOf } from "../values/namespaces.ts";
import { resourcesOf } from "../values/objects.ts";
import { delegatedReviews, readsClientCertificates } from "./apiserver.ts";
import { builtin } from "./builtin.ts";
import { CORE_EVENTS } from "./events.ts";
import { holdLock } from "./leader-election.ts";

const LIBRARY_GO = "github.com/openshift/library-go";
const APPLY = ["get", "create", "update"];
/** Kinds with fields that cannot change, which an apply deletes and makes anew. */
const RECREATED = /^(secrets|storageclasses|csidrivers)$/;

function isApplier(probe: Probe): boolean {
  return (
    probe.path === `${LIBRARY_GO}/pkg/operator/resource/resourceapply` &&
    !probe.arg(1).every((client) => isElsewhere(probe, client))
  );
}

function write(probe: Probe, target: Target, isDelete: boolean, scope: Scope[], doubt?: string): void {
  const request = {
    doubt,
    cause: "library",
    reason: `${probe.name} ${isDelete ? "deletes the object" : "reads the object, then creates or updates it"}`,
    scope,
  } as const;
  probe.need(target, isDelete ? ["delete"] : ["get", "update"], { ...request, name: true });
  if (!isDelete) probe.need(target, ["create"], request);
  if (RECREATED.test(target.plural)) probe.need(target, ["delete"], { ...request, optional: true });
}

function one(probe: Probe): void {
  if (!isApplier(probe) || /^(ApplyDirectly|DeleteAll)$/.test(probe.name)) return;
  const isDelete = probe.name.startsWith("Delete");
  for (const target of probe.known(resourcesOf(probe, probe.arg(3)), isDelete ? ["delete"] : APPLY))
    write(probe, target, isDelete, objectScopes(probe, probe.arg(3)));
}

function sync(probe: Probe): void {
  if (!isApplier(probe)) return;
  const target = builtin("", probe.name.includes("Secret") ? "secrets" : "configmaps");
  const reason = `${probe.name} copies an object, or deletes the copy`;
  probe.need(target, ["get"], { cause: "library", reason, scope: scopesOf(probe, probe.arg(3)), name: true });
  probe.need(target, [...APPLY, "delete"], { cause: "library", reason, scope: scopesOf(probe, probe.arg(5)) });
}

function files(probe: Probe): void {
  if (!isApplier(probe)) return;
  const isDelete = probe.name === "DeleteAll";
  const assets = isDelete ? 3 : 4;
  const paths = embeddedPaths(probe, filesystemsBehind(probe, probe.arg(assets)), probe.rest(assets + 1));
  const names = probe.node.kind === "Call" && probe.node.spread ? probe.arg(-1) : [];
  const isPicked = names.some((list) => list.kind !== "collection" || !list.exact || !list.node);
  const doubt = isPicked ? "the list of files is put together at run time" : undefined;
  for (const target of probe.known(resourcesInFiles(probe, paths), isDelete ? ["delete"] : APPLY))
    write(probe, target, isDelete, [{ kind: "unknown" }], doubt);
}

/** Its options turn each of these off, so none is certain. */
function command(probe: Probe): void {
  if (!probe.path.startsWith(LIBRARY_GO)) return;
  const own = {
    cause: "library",
    reason: "library-go's controller command does this as it starts",
    scope: ownNamespace(probe),
    optional: true,
  } as const;
  holdLock(probe, ["leases"], { scope: own.scope, doubt: "leader election may be turned off" });
  probe.need(CORE_EVENTS, ["create"], own);
  for (const target of [
    builtin("", "pods"),
    builtin("apps", "replicasets"),
    { group: "config.openshift.io", plural: "infrastructures", namespaced: false },
  ])
    probe.need(target, ["get"], own);
  delegatedReviews(probe, { reason: own.reason, optional: true });
  readsClientCertificates(probe, { optional: true });
}

export const libraryGo: Library = {
  packages: /^github\.com\/openshift\/library-go\//,
  calls: { ApplyDirectly: files, DeleteAll: files, NewControllerCommandConfig: command },
  callPatterns: [
    [/^(Apply|Delete)[A-Z]/, one],
    [/^Sync(Partial)?(Secret|ConfigMap)/, sync],
  ],
};
