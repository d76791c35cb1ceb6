// The patch helpers of Flux and Cluster API, which patch whichever parts of an object changed.
import type { Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { objectScopes } from "../values/namespaces.ts";
import { pathOf } from "../values/terms.ts";

const HELPERS = /^(github\.com\/fluxcd\/pkg\/runtime|sigs\.k8s\.io\/cluster-api\/util(\/deprecated\/v1beta1)?)\/patch$/;

function patch(probe: Probe): void {
  if (!probe.receivers().some((helper) => HELPERS.test(pathOf(helper)))) return;
  const request = {
    cause: "library",
    reason: "the patch helper patches each part that changed",
    scope: objectScopes(probe, probe.arg(1)),
    name: true,
  } as const;
  for (const target of probe.targets(1, ["get", "list", "watch", "patch"])) {
    // The kind being reconciled gets both a finalizer and a status. Of any other, it is not known what changes.
    const isOwn = request.scope[0]?.kind === "watched";
    probe.need(target, ["patch"], { ...request, doubt: isOwn ? undefined : "only the status may ever change" });
    probe.need(target, ["patch"], {
      ...request,
      subresource: "status",
      optional: !isOwn,
      doubt: "the status may never change",
    });
    probe.need(target, ["get", "list", "watch"], { ...request, optional: true });
  }
}

export const patchHelpers: Library = {
  packages: new RegExp(
    `${HELPERS.source}|^github\\.com/fluxcd/pkg/runtime/(events|conditions|controller|probes|pprof|client|leaderelection|metrics)$`,
  ),
  calls: { Patch: patch },
};
