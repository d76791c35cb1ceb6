import type { GoPackage } from "../program/package.ts";
import type { Names } from "../types/names.ts";
import { Index } from "./graph.ts";

/** In characters: how much code is searched that neither matters nor is imported by code that does. */
const MOST_BYSTANDING = 500_000;

/** A package, and all that it imports as far as that is read. */
export function importClosure(names: Names, main: GoPackage): Map<GoPackage, GoPackage[]> {
  const imports = new Map<GoPackage, GoPackage[]>([[main, []]]);
  for (const [found, list] of imports)
    for (const path of names.policy.readsOnlyTypes(found) ? [] : found.imports) {
      const imported = names.follow(path, found);
      if (imported) list.push(imported);
      if (imported && !imports.has(imported)) imports.set(imported, []);
    }
  return imports;
}

/**
 * The packages that are not searched for calls. A controller in a large repository may import a whole network stack
 * or database that cannot reach the libraries that matter. The nearest of such packages are kept, for their settings.
 */
export function distantPackages(
  imports: Map<GoPackage, GoPackage[]>,
  matters: (importPath: string) => boolean,
): Set<GoPackage> {
  const importers = new Index<GoPackage, GoPackage>();
  for (const [found, list] of imports) for (const imported of list) importers.add(imported, found);
  const [main] = imports.keys();
  const core = new Set([...imports.keys()].filter((found) => found === main || found.imports.some(matters)));
  for (const found of core) for (const importer of importers.get(found)) core.add(importer);

  const near = new Set([...core, ...[...core].flatMap((found) => imports.get(found) ?? [])]);
  let left = MOST_BYSTANDING;
  for (const found of near)
    for (const imported of imports.get(found) ?? []) {
      if (near.has(imported) || left < 0) continue;
      left -= imported.files.reduce((size, { text }) => size + text.length, 0);
      near.add(imported);
    }
  return new Set([...imports.keys()].filter((found) => !near.has(found)));
}
