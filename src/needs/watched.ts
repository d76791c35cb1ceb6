import { Catalog } from "../kube/catalog.ts";
import { resourceName } from "../kube/request.ts";
import { groupBy } from "../model/collections.ts";
import type { Need, ProgramNeeds, Scope } from "../model/need.ts";
import type { Kinds } from "./kinds/kinds.ts";

/** The objects that a program handles are wherever it watches its own kinds, unless it watches theirs in fewer places. */
export function withWatchedScopes<Found extends ProgramNeeds>(found: Found, kinds: Kinds): Found {
  const watches = found.needs.filter(({ cause, gate }) => cause === "watch" && gate.state !== "off");
  const isOwn = ({ group, resource }: Need): boolean =>
    !Catalog.builtin().byPlural(group, resource) && kinds.ofPlural(group, resource)?.namespaced === true;
  const usual = commonScope(watches.filter(isOwn));
  const byResource = new Map([...groupBy(watches, resourceName)].map(([name, needs]) => [name, commonScope(needs)]));
  const scopeOf = ({ group, resource }: Need): Scope => {
    const own = byResource.get(resourceName({ group, resource: resource.split("/")[0] ?? "" }));
    return own?.kind === "watched" && own.namespaces ? own : usual;
  };
  return {
    ...found,
    needs: found.needs.map((need) => (need.scope.kind === "watched" ? { ...need, scope: scopeOf(need) } : need)),
    boundRoles: found.boundRoles.map((role) => (role.scope.kind === "watched" ? { ...role, scope: usual } : role)),
  };
}

function commonScope(watches: Need[]): Scope {
  const scopes = watches.map(({ scope }) => scope);
  if (scopes.length > 0 && scopes.every(({ kind }) => kind === "cluster")) return { kind: "watched" };
  const namespaces = scopes.flatMap((scope) => (scope.kind === "namespace" ? [scope.name] : []));
  return scopes.length > 0 && namespaces.length === scopes.length
    ? { kind: "watched", namespaces: [...new Set(namespaces)] }
    : { kind: "unknown" };
}
