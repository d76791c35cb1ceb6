import type { RoleSet } from "../model/refusal.ts";
import { shortHash } from "./digest.ts";
import { rolesYaml } from "./roles.ts";

/** Roles and bindings that `kubectl apply` accepts; "" when there is nothing to grant. */
export function roleSetsYaml(sets: RoleSet[]): string {
  return sets.map((set) => rolesYaml(roleName(set), set.grants, set.subject)).join("---\n");
}

/** The name depends on the content, so that applying a second fix does not overwrite the first. */
function roleName({ subject, grants }: RoleSet): string {
  const owner = subject?.name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const digest = shortHash(rolesYaml("", grants, subject));
  return ["rbacheck", ...owner.slice(0, 4).map((word) => word.slice(0, 20)), digest].join("-");
}
