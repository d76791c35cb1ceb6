import { Catalog } from "../../kube/catalog.ts";
import type { Target } from "../probe.ts";

/** A resource that a library is known to use. */
export function builtin(group: string, plural: string): Target {
  return { group, plural, namespaced: Catalog.builtin().byPlural(group, plural)?.namespaced };
}
