// Looks up a package's declarations by name, parsing only the files that may hold them.
import { importNameCandidates } from "../../go/program/import-name.ts";
import type { GoPackage } from "../../go/program/package.ts";
import type { GoRepository } from "../../go/program/repository.ts";
import type { SourceFile } from "../../go/program/source-file.ts";
import type { Expr, TypeSpec, ValueSpec } from "../../go/syntax/ast.ts";

/** How many steps a lookup takes through other declarations, which in broken code may form a circle. */
export const MAX_STEPS = 8;

export interface Located<Syntax> {
  file: SourceFile;
  node: Syntax;
}

function findSpec(pkg: GoPackage, name: string): Located<TypeSpec | ValueSpec> | undefined {
  const handWrittenFirst = pkg.files.toSorted((a, b) => Number(a.generated) - Number(b.generated));
  for (const file of handWrittenFirst) {
    if (!file.text.includes(name)) continue;
    for (const node of file.syntax().declarations) {
      if (node.kind === "TypeSpec" && node.name.name === name) return { file, node };
      if (node.kind === "ValueSpec" && node.names.some((ident) => ident.name === name)) return { file, node };
    }
  }
  return undefined;
}

export function findType(pkg: GoPackage, name: string): Located<TypeSpec> | undefined {
  const found = findSpec(pkg, name);
  return found?.node.kind === "TypeSpec" ? { file: found.file, node: found.node } : undefined;
}

export function findValue(pkg: GoPackage, name: string): Located<Expr> | undefined {
  const found = findSpec(pkg, name);
  if (found?.node.kind !== "ValueSpec") return undefined;
  const node = found.node.values[found.node.names.findIndex((ident) => ident.name === name)];
  return node && { file: found.file, node };
}

/** The path of the package that a file knows by a name. */
export function importedAs(repository: GoRepository, file: SourceFile, name: string): string | undefined {
  const unnamed = file.header.imports.filter(({ alias }) => alias === undefined);
  const imported =
    file.header.imports.find(({ alias }) => alias === name) ??
    unnamed.find(({ path }) => importNameCandidates(path).includes(name)) ??
    unnamed.find(({ path }) => repository.resolveOwn(path, file.package.module)?.name === name);
  return imported?.path;
}

/** The package and name that `Name` or `pkg.Name` stands for. */
export function qualify(
  repository: GoRepository,
  { file, node }: Located<Expr>,
): { importPath: string; name: string; source: () => GoPackage | undefined } | undefined {
  if (node.kind === "Ident")
    return { importPath: file.package.importPath, name: node.name, source: () => file.package };
  if (node.kind !== "Selector" || node.base.kind !== "Ident") return undefined;
  const importPath = importedAs(repository, file, node.base.name);
  if (importPath === undefined) return undefined;
  return { importPath, name: node.name.name, source: () => repository.resolve(importPath, file.package.module) };
}
