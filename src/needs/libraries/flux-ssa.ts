// Flux's server-side apply manager.
import { elementsOf } from "../../go/flow/collections.ts";
import { each, type Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { resourcesOf } from "../values/objects.ts";
import { pathOf } from "../values/terms.ts";

const SSA = "github.com/fluxcd/pkg/ssa";

function manage(probe: Probe): void {
  if (!probe.receivers().some((manager) => pathOf(manager) === SSA)) return;
  const verbs = probe.name.startsWith("Delete") ? ["get", "delete"] : ["get", "patch", "create"];
  const objects = probe.name.includes("All") ? elementsOf(probe.flow, probe.arg(1)) : probe.arg(1);
  // Its client often impersonates another account, whose RBAC then applies.
  for (const target of probe.known(resourcesOf(probe, objects), verbs))
    probe.need(target, verbs, {
      cause: "library",
      reason: "the resource manager reads, applies and deletes its objects",
      name: true,
      doubt: "it may act as another account",
    });
}

export const fluxSsa: Library = {
  packages: /^github\.com\/fluxcd\/pkg\/ssa(\/|$)/,
  calls: each(["Apply", "ApplyAll", "ApplyAllStaged", "Delete", "DeleteAll"], manage),
};
