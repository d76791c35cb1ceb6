// kubectl's drain package.
import { each, type Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { CLUSTER } from "../values/namespaces.ts";
import { fieldOf, pathOf } from "../values/terms.ts";
import { builtin } from "./builtin.ts";

const DRAIN = "k8s.io/kubectl/pkg/drain";

function cordon(probe: Probe): void {
  if (probe.path !== DRAIN) return;
  const request = { cause: "library", reason: "cordoning patches the node", name: true } as const;
  probe.need(builtin("", "nodes"), ["patch"], request);
  probe.need(builtin("", "nodes"), ["update"], { ...request, optional: true });
}

function drain(probe: Probe): void {
  const helpers = probe.path === DRAIN ? probe.arg(0) : probe.receivers().filter((helper) => pathOf(helper) === DRAIN);
  if (helpers.length === 0) return;
  const pods = builtin("", "pods");
  const request = {
    cause: "library",
    reason: "draining lists the node's pods, looks up their DaemonSets and evicts them",
    scope: CLUSTER,
  } as const;
  if (probe.name !== "DeleteOrEvictPods") {
    probe.need(pods, ["list"], { ...request, selectsNode: true });
    probe.need(builtin("apps", "daemonsets"), ["get"], { ...request, name: true });
  }
  if (probe.name === "GetPodsForDeletion") return;
  const switches = fieldOf(probe.flow, helpers, "DisableEviction");
  const deletes = switches.every((value) => value.kind === "constant" && value.value === true);
  probe.need(pods, ["get"], { ...request, name: true });
  probe.need(pods, ["create"], { ...request, name: true, subresource: "eviction", optional: deletes });
  probe.need(pods, ["delete"], { ...request, name: true, optional: !deletes });
}

export const kubectlDrain: Library = {
  packages: /^k8s\.io\/kubectl\/pkg\/drain$/,
  calls: { RunCordonOrUncordon: cordon, ...each(["RunNodeDrain", "GetPodsForDeletion", "DeleteOrEvictPods"], drain) },
};
