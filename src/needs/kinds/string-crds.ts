import type { GoRepository } from "../../go/program/repository.ts";
import type { Resource } from "./resource.ts";

const CRD_START = /^[ \t]*kind: "?CustomResourceDefinition\b/m;

/** CRDs written as YAML inside Go strings. They are often templates, which no YAML parser takes, so lines are matched. */
export function crdsInStrings(repository: GoRepository): Resource[] {
  return repository
    .packages()
    .flatMap((pkg) => pkg.files)
    .filter(({ text }) => text.includes("CustomResourceDefinition"))
    .flatMap(({ text }) => text.split(CRD_START).slice(1).flatMap(readCrd));
}

/** The fields of a schema may bear the same names, but have no value on their own line. */
function readCrd(text: string): Resource[] {
  const field = (name: string, within = text): string | undefined =>
    new RegExp(`^ +${name}: "?([\\w.-]+)"?[ \\t]*$`, "m").exec(within)?.[1];
  const names = /^( +)names:[ \t\r]*\n(?:\1 .*\r?\n){1,50}/m.exec(text)?.[0] ?? "";
  const [group, kind, plural, scope] = [field("group"), field("kind", names), field("plural", names), field("scope")];
  return group && kind && plural ? [{ group, kind, plural, namespaced: scope ? scope !== "Cluster" : undefined }] : [];
}
