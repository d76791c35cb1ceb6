// sig-storage-lib-external-provisioner, which runs a volume provisioner's whole control loop.
import { each, LIST_WATCH, type Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { CLUSTER } from "../values/namespaces.ts";
import { argOf, isResult } from "../values/terms.ts";
import { builtin } from "./builtin.ts";
import { CORE_EVENTS } from "./events.ts";
import { holdLock } from "./leader-election.ts";

const PROVISIONER = /^sigs\.k8s\.io\/sig-storage-lib-external-provisioner\//;

function controller(probe: Probe): void {
  if (!PROVISIONER.test(probe.path)) return;
  const request = {
    cause: "library",
    reason: "the provision controller watches claims, and makes and deletes volumes",
    scope: CLUSTER,
  } as const;
  const [claims, volumes] = [builtin("", "persistentvolumeclaims"), builtin("", "persistentvolumes")];
  for (const target of [claims, volumes, builtin("storage.k8s.io", "storageclasses")])
    probe.need(target, LIST_WATCH, request);
  probe.need(volumes, ["create", "delete"], request);
  probe.need(CORE_EVENTS, ["create", "patch"], { ...request, cause: "event" });
  for (const target of [claims, volumes, builtin("", "nodes")])
    probe.need(target, ["get", "update", "patch"], { ...request, optional: true });
  const election = probe.args
    .flatMap((_, index) => probe.rest(index))
    .flatMap((option) => (isResult(option, "LeaderElection") ? argOf(probe.flow, option, 0) : []));
  holdLock(probe, ["leases"], {
    optional: election.some((value) => value.kind !== "constant" || value.value !== true),
  });
}

export const externalProvisioner: Library = {
  packages: PROVISIONER,
  callbacks: {
    Provision: /ProvisionOptions/,
    ...each(["Delete", "ShouldDelete", "ShouldProvision"], /\.PersistentVolume/),
  },
  calls: { NewProvisionController: controller },
};
