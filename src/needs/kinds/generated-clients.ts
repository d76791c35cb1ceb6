// Reads generated clientsets, informers and apply configurations as text, which is as regular as their templates.
import type { GoPackage } from "../../go/program/package.ts";
import type { GoRepository } from "../../go/program/repository.ts";
import type { SourceFile } from "../../go/program/source-file.ts";
import { importedAs } from "./declarations.ts";

export interface ClientTarget {
  /** The package of the API type. */
  importPath: string;
  kind: string;
  /** Only a typed client spells these out. */
  plural: string | undefined;
  namespaced: boolean | undefined;
}

/** Follows a chain such as `AppsV1().Widgets` or `Apps().V1().Widgets` from the package where it starts. */
export function followClient(
  repository: GoRepository,
  start: GoPackage,
  groupAccessor: string | undefined,
  accessor: string,
): ClientTarget | undefined {
  const ofGroup = (groupAccessor && packagesReturnedBy(repository, start, groupAccessor)[0]) || start;
  for (const pkg of [ofGroup, ...packagesReturnedBy(repository, ofGroup, String.raw`V\d\w*`)]) {
    const method = search(pkg, String.raw`\b${accessor}\(([\w ]*)\) (\w+?)(Interface|Informer|NamespaceLister)\b`);
    if (!method) continue;
    const [, parameter, kind = "", role] = method.match;
    const use = search(pkg, String.raw`[*&](\w+)\.${kind}\b`);
    const importPath = use && importedAs(repository, use.file, use.match[1] as string);
    if (!importPath) continue;
    if (role !== "Interface") return { importPath, kind, plural: undefined, namespaced: undefined };
    const client = search(pkg, `type ${kind}Interface interface`)?.file.text ?? "";
    const plural = /(?:\bResource|gentype\.NewClient\w*\[.*\])\(\s*"([\w.-]+)"/.exec(client)?.[1];
    return { importPath, kind, plural, namespaced: parameter !== "" };
  }
  return undefined;
}

/** The group that an apply configuration's constructor sets. Those for the parts of an object set none. */
export function appliedGroup(pkg: GoPackage, kind: string): string | undefined {
  const found = search(pkg, String.raw`WithKind\("${kind}"\)\s+\w+\.WithAPIVersion\("(?:([\w.-]+)/)?\w+"\)`);
  return found && (found.match[1] ?? "");
}

function packagesReturnedBy(repository: GoRepository, pkg: GoPackage, method: string): GoPackage[] {
  const declaration = new RegExp(String.raw`^\t${method}\(\) (\w+)\.\w*Interface\b`, "gm");
  return pkg.files.flatMap((file) =>
    [...file.text.matchAll(declaration)].flatMap(([, name = ""]) => {
      const path = importedAs(repository, file, name);
      return (path && repository.resolve(path, pkg.module)) || [];
    }),
  );
}

function search(pkg: GoPackage, pattern: string): { file: SourceFile; match: RegExpExecArray } | undefined {
  const expression = new RegExp(pattern);
  for (const file of pkg.files) {
    const match = expression.exec(file.text);
    if (match) return { file, match };
  }
  return undefined;
}
