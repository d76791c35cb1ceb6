import { groupBy } from "../../model/collections.ts";
import type { Library, Model } from "../library.ts";
import { apiserver } from "./apiserver.ts";
import { certController } from "./cert-controller.ts";
import { clientGoInformers } from "./client-go-informers.ts";
import { clientGoRest } from "./client-go-rest.ts";
import { clientGoTyped } from "./client-go-typed.ts";
import { controllerRuntimeClient } from "./controller-runtime-client.ts";
import { controllerRuntimeManager } from "./controller-runtime-manager.ts";
import { crossplane } from "./crossplane.ts";
import { kubectlDrain } from "./drain.ts";
import { events } from "./events.ts";
import { externalProvisioner } from "./external-provisioner.ts";
import { fluxSecrets } from "./flux-secrets.ts";
import { fluxSsa } from "./flux-ssa.ts";
import { knative } from "./knative.ts";
import { leaderElection } from "./leader-election.ts";
import { libraryGo } from "./library-go.ts";
import { operatorLib } from "./operator-lib.ts";
import { ownerReferences } from "./owner-references.ts";
import { patchHelpers } from "./patch-helpers.ts";
import { rbac } from "./rbac.ts";
import { tools } from "./tools.ts";

export const LIBRARIES: Library[] = [
  controllerRuntimeClient,
  controllerRuntimeManager,
  clientGoTyped,
  clientGoInformers,
  clientGoRest,
  events,
  leaderElection,
  ownerReferences,
  rbac,
  apiserver,
  libraryGo,
  knative,
  certController,
  patchHelpers,
  fluxSsa,
  fluxSecrets,
  crossplane,
  externalProvisioner,
  kubectlDrain,
  operatorLib,
  tools,
];

const MODELLED = new RegExp(LIBRARIES.map(({ packages }) => packages.source).join("|"));
const CALLS = groupBy(
  LIBRARIES.flatMap(({ calls = {} }) => Object.entries(calls)),
  ([name]) => name,
);
const CALL_PATTERNS = LIBRARIES.flatMap(({ callPatterns = [] }) => callPatterns);

export function isModelled(importPath: string): boolean {
  return MODELLED.test(importPath);
}

/** The models for calls of a function or method of this name. */
export function modelsFor(name: string): Model[] {
  const matching = CALL_PATTERNS.filter(([pattern]) => pattern.test(name));
  return [...matching, ...(CALLS.get(name) ?? [])].map(([, model]) => model);
}
