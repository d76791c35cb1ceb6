import type { GrantSource } from "./matrix.ts";
import type { Need } from "./need.ts";

/** Where a request goes, in a few words. */
export function scopeText({ scope }: Pick<Need, "scope">): string {
  switch (scope.kind) {
    case "cluster":
      return "cluster-wide";
    case "namespace":
      return `in ${scope.name}`;
    case "watched":
      return scope.namespaces ? `in ${scope.namespaces.join(", ")}` : "in any namespace";
    case "unknown":
      return "scope unknown";
  }
}

/** The settings that a request hangs on, if it is not made as things stand. */
export function gateText({ gate }: Pick<Need, "gate">): string {
  if (gate.state === "on") return "";
  const settings = gate.settings.join(", ") || "a setting";
  return gate.state === "off" ? `ruled out by ${settings}` : `depends on ${settings}`;
}

/** Where a rule holds, in a few words. */
export function grantScopeText({ namespace, names }: GrantSource): string {
  const where = namespace === undefined ? "cluster-wide" : `in ${namespace}`;
  return names ? `${where}, only for ${names.toSorted().join(", ")}` : where;
}
