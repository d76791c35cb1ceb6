// crossplane-runtime: the managed reconciler, applicators and the finalizer.
import { each, type Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { kindTargets } from "../values/schema.ts";
import { argOf, isResult, pathOf, typeName } from "../values/terms.ts";
import { builtin } from "./builtin.ts";
import { read } from "./controller-runtime-client.ts";
import { CORE_EVENTS } from "./events.ts";

const RUNTIME = /^github\.com\/crossplane\/crossplane-runtime\//;

function managedReconciler(probe: Probe): void {
  if (!RUNTIME.test(probe.path) || !probe.path.endsWith("/reconciler/managed")) return;
  const kinds = probe.arg(1).flatMap((kind) => (isResult(kind, "ManagedKind") ? argOf(probe.flow, kind, 0) : [kind]));
  const request = {
    cause: "library",
    reason: "the managed reconciler updates its resource and that resource's status",
    name: true,
  } as const;
  for (const target of probe.known(kindTargets(probe, kinds), ["get", "list", "watch", "update", "patch"])) {
    probe.need(target, ["update"], request);
    probe.need(target, ["update"], { ...request, subresource: "status" });
    probe.need(target, ["get", "list", "watch", "patch"], { ...request, optional: true });
  }
  probe.need(builtin("", "secrets"), ["get", "list", "watch", "create", "patch"], { ...request, optional: true });
  probe.need(CORE_EVENTS, ["create", "patch"], { ...request, optional: true });
}

function apply(probe: Probe): void {
  const applicators = probe.receivers().filter((receiver) => RUNTIME.test(pathOf(receiver)));
  const isUpdating = applicators.some(
    (one) => isResult(one, "NewAPIUpdatingApplicator") || typeName(one) === "APIUpdatingApplicator",
  );
  const verb = isUpdating ? "update" : "patch";
  for (const target of applicators.length > 0 ? probe.targets(1, ["get", "list", "watch", "create", verb]) : []) {
    read(probe, [{ kind: "unknown" }], target, "get", () => ({}), false);
    probe.need(target, ["create", verb], {
      cause: "library",
      reason: `the applicator creates the object, or sends ${isUpdating ? "an update" : "a patch"}`,
    });
  }
}

function finalize(probe: Probe): void {
  if (!probe.receivers().some((receiver) => RUNTIME.test(pathOf(receiver)))) return;
  for (const target of probe.targets(1, ["update"]))
    probe.need(target, ["update"], { cause: "library", reason: "the finalizer is saved with an update", name: true });
}

export const crossplane: Library = {
  packages: RUNTIME,
  callbacks: {
    ...each(["Connect", "Observe", "Create", "Update", "Delete", "Initialize"], /Managed|managed\./),
    ResolveReferences: /Reader/,
  },
  calls: { NewReconciler: managedReconciler, Apply: apply, ...each(["AddFinalizer", "RemoveFinalizer"], finalize) },
};
