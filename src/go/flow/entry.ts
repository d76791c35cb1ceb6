import type { GoPackage } from "../program/package.ts";
import type { Names } from "../types/names.ts";
import type { Func } from "../types/symbols.ts";
import { Index } from "./graph.ts";

/** In characters: how much code is searched that neither matters nor is imported by code that does. */
const MOST_BYSTANDING = 500_000;

/** Where a program starts, and the packages that are searched for its calls. */
export interface Entry {
  roots: Func[];
  packages: ReadonlySet<GoPackage>;
}

/** `matters` says whether the calls into a package are what the analysis is after. */
export function entryOf(names: Names, main: GoPackage, matters: (importPath: string) => boolean): Entry {
  const packages = nearPackages(importClosure(names, main), matters);
  const start = names.scopeOf(main).members.get("main");
  const initializers = packages.flatMap((found) => names.initializersOf(found));
  return { roots: start?.kind === "func" ? [start, ...initializers] : initializers, packages: new Set(packages) };
}

/** A package, and all that it imports as far as that is read. */
function importClosure(names: Names, main: GoPackage): Map<GoPackage, GoPackage[]> {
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
 * A controller in a large repository may import a whole network stack or database that cannot reach the libraries
 * that matter. Only the nearest of such packages are kept, for their settings.
 */
function nearPackages(imports: Map<GoPackage, GoPackage[]>, matters: (importPath: string) => boolean): GoPackage[] {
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
  return [...imports.keys()].filter((found) => near.has(found));
}
