import type { Library } from "../library.ts";
import { apiserver } from "./apiserver.ts";
import { clientGoInformers } from "./client-go-informers.ts";
import { clientGoRest } from "./client-go-rest.ts";
import { clientGoTyped } from "./client-go-typed.ts";
import { controllerRuntimeClient } from "./controller-runtime-client.ts";
import { controllerRuntimeManager } from "./controller-runtime-manager.ts";
import { events } from "./events.ts";
import { leaderElection } from "./leader-election.ts";
import { ownerReferences } from "./owner-references.ts";
import { rbac } from "./rbac.ts";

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
];

export function isModelled(importPath: string): boolean {
  return LIBRARIES.some(({ packages }) => packages.test(importPath));
}
