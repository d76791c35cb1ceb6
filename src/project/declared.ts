import type { DeclaredNeed } from "../model/declaration.ts";
import type { Need, ProgramNeeds, Scope } from "../model/need.ts";
import type { Program } from "../model/program.ts";
import type { Config } from "./config.ts";

/** The needs that the configuration declares for a program. */
export function configuredNeeds(config: Config, program: Program): DeclaredNeed[] {
  return config.needs.flatMap(({ groups, resources, verbs, resourceNames, namespace, reason, ...need }, index) => {
    if (need.program !== undefined && need.program !== program.path) return [];
    const permissions = groups.flatMap((group) =>
      resources.flatMap((resource) => verbs.map((verb) => ({ group, resource, verb }))),
    );
    return { location: config.locate(["needs", index]), permissions, names: resourceNames, namespace, reason };
  });
}

/** Adds declared needs to those that were found. One that is written on an unresolved call stands in for it. */
export function withDeclared(found: ProgramNeeds, declared: DeclaredNeed[], podNamespace: string): ProgramNeeds {
  if (declared.length === 0) return found;
  return {
    ...found,
    needs: [...found.needs, ...declared.flatMap((need) => needsOf(need, podNamespace))],
    unresolved: found.unresolved.filter(
      ({ location: { file, line } }) =>
        !declared.some(({ location, target }) => location.file === file && target === line),
    ),
  };
}

function needsOf({ permissions, names, namespace, reason, location }: DeclaredNeed, podNamespace: string): Need[] {
  const scope: Scope =
    namespace === undefined
      ? { kind: "cluster" }
      : { kind: "namespace", name: namespace === "." ? podNamespace : namespace };
  return permissions.flatMap((permission) =>
    (names?.length ? names : [undefined]).map((name) => ({
      ...permission,
      name,
      scope,
      cause: "declared",
      reason,
      location,
      chain: [],
      gate: { state: "on", settings: [] },
    })),
  );
}
