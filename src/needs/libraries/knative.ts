// Knative's pkg: injected informers, generated reconcilers, sharedmain and its webhooks.

import { constant } from "../../go/flow/value.ts";
import { pluralOf } from "../../kube/catalog.ts";
import type { Scope } from "../../model/need.ts";
import { each, LIST_WATCH, type Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { CLUSTER, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { builtin } from "./builtin.ts";
import { CORE_EVENTS } from "./events.ts";
import { holdLock } from "./leader-election.ts";

const ADMISSION = "admissionregistration.k8s.io";
/** Each webhook's package, and the resource that it keeps up to date. */
const WEBHOOKS: Record<string, [group: string, plural: string]> = {
  defaulting: [ADMISSION, "mutatingwebhookconfigurations"],
  validation: [ADMISSION, "validatingwebhookconfigurations"],
  configmaps: [ADMISSION, "validatingwebhookconfigurations"],
  conversion: ["apiextensions.k8s.io", "customresourcedefinitions"],
};

function systemNamespace(probe: Probe): Scope[] {
  return scopesOf(probe, probe.flow.settings.environment(constant("SYSTEM_NAMESPACE"), false));
}

/** The resource of a package such as `injection/informers/apps/v1/deployment`. */
function targetOf({ kinds, module }: Probe, path: string): Target | undefined {
  const [, root = "", group, kind = ""] =
    /^(.*?)\/(?:informers|reconciler)\/(\w+)\/v\d\w*\/(\w+)(?:\/filtered)?$/.exec(path) ?? [];
  if (group === undefined) return undefined;
  // The package spells its kind in lower case, so the resource is found among those of the group.
  const hint = root.startsWith("knative.dev/pkg/") ? undefined : root;
  return kinds.ofClientset(group, pluralOf(kind), hint, module);
}

function injectedInformer(probe: Probe): void {
  const { path, flow } = probe;
  if (!/\/injection\/(.*\/)?informers\/\w+\/v\d/.test(path)) return;
  const isScoped = flow.graph.foreignCalls.has("WithNamespaceScope");
  const scope = path.includes("namespacedkube") ? systemNamespace(probe) : isScoped ? UNKNOWN_SCOPE : CLUSTER;
  for (const target of probe.known([targetOf(probe, path)], LIST_WATCH))
    probe.need(target, LIST_WATCH, { cause: "watch", reason: "an injected informer lists and watches", scope });
}

function reconciler(probe: Probe): void {
  if (!/\/injection\/reconciler\//.test(probe.path)) return;
  const request = {
    cause: "library",
    reason: "a generated reconciler writes status, finalizers and events",
    name: true,
  } as const;
  for (const target of probe.known([targetOf(probe, probe.path)], ["get", "update", "patch"])) {
    probe.need(target, ["update"], {
      ...request,
      subresource: "status",
      doubt: "the reconciler may skip status updates",
    });
    probe.need(target, ["get", "patch"], { ...request, optional: true });
  }
  probe.need(CORE_EVENTS, ["create", "patch"], { ...request, optional: true });
}

function sharedMain(probe: Probe): void {
  if (probe.path !== "knative.dev/pkg/injection/sharedmain") return;
  const scope = systemNamespace(probe);
  probe.need(builtin("", "configmaps"), ["get", ...LIST_WATCH], {
    cause: "library",
    reason: "sharedmain watches its configuration",
    scope,
    name: true,
  });
  holdLock(probe, ["leases"], { scope, doubt: "high availability may be turned off" });
  probe.need(CORE_EVENTS, ["create", "patch"], { cause: "event", reason: "controllers record events", optional: true });
}

function webhook(probe: Probe): void {
  const kept = probe.path.startsWith("knative.dev/pkg/webhook/")
    ? WEBHOOKS[probe.path.split("/").at(-1) ?? ""]
    : undefined;
  if (!kept) return;
  const request = { cause: "library", reason: "this webhook keeps its own registration up to date" } as const;
  const scope = systemNamespace(probe);
  probe.need(builtin(...kept), LIST_WATCH, request);
  probe.need(builtin(...kept), ["update"], { ...request, name: true });
  probe.need(builtin(...kept), ["get", "delete"], { ...request, optional: true });
  probe.need(builtin("", "secrets"), LIST_WATCH, { ...request, scope });
  probe.need(builtin("", "secrets"), ["get", "update"], { ...request, scope, optional: true });
  // Since 2021, the admission webhooks make the system namespace the blocking owner of their registration.
  const version = /-(\d{8})\d{6}-/.exec(probe.module.version("knative.dev/pkg") ?? "")?.[1] ?? "9";
  if (kept[0] !== ADMISSION || version < "20210401") return;
  const name = scope[0]?.kind === "namespace" ? scope[0].name : true;
  const doubt =
    probe.flow.graph.fieldWrites.has("DisableNamespaceOwnership") ||
    probe.flow.settings.variable("WEBHOOK_DISABLE_NAMESPACE_OWNERSHIP")
      ? "namespace ownership may be turned off"
      : undefined;
  probe.need(builtin("", "namespaces"), ["get"], { ...request, name, doubt });
  probe.need(builtin("", "namespaces"), ["update"], {
    cause: "owner-finalizers",
    reason: "this webhook makes its namespace the blocking owner of its registration",
    subresource: "finalizers",
    name,
    doubt,
  });
}

export const knative: Library = {
  packages: /^knative\.dev\/pkg(\/|$)|\/injection\/(client|informers|reconciler)(\/|$)/,
  callbacks: {
    ...each(["ReconcileKind", "FinalizeKind", "ObserveKind", "ObserveDeletion", "Promote"], /./),
    Validate: /FieldError/,
    SetDefaults: /Context/,
  },
  calls: {
    Get: injectedInformer,
    NewImpl: reconciler,
    ...each(
      ["Main", "MainNamed", "MainWithContext", "MainWithConfig", "WebhookMainWithContext", "WebhookMainWithConfig"],
      sharedMain,
    ),
    ...each(["NewAdmissionController", "NewAdmissionControllerWithConfig", "NewConversionController"], webhook),
  },
};
