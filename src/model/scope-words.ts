import type { GrantSource } from "./matrix.ts";
import type { Need } from "./need.ts";

/** Where a request must be granted, in a few words. */
export function scopeText({ scope }: Need): string {
  if (scope.kind === "unknown") return "namespace not known";
  if (scope.kind === "namespace") return `in ${scope.name}`;
  return scope.kind === "watched" && scope.namespaces ? `in ${scope.namespaces.join(", ")}` : "cluster-wide";
}

/** The settings that a request hangs on, if it is not made as things stand. */
export function gateText({ gate }: Need): string {
  if (gate.state === "on") return "";
  const settings = gate.settings.join(", ") || "a setting";
  return gate.state === "off" ? `ruled out by ${settings}` : `depends on ${settings}`;
}

/** A request that is not made, and that no known setting would bring about. Lists of needs leave it out. */
export function isRemote({ gate }: Need): boolean {
  return gate.state === "off" && gate.settings.length === 0;
}

/** Where a rule holds, in a few words. */
export function grantScopeText({ namespace, names }: GrantSource): string {
  const where = namespace === undefined ? "cluster-wide" : `in ${namespace}`;
  return names ? `${where}, only for ${names.toSorted().join(", ")}` : where;
}
