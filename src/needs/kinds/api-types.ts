// What the source of an API type says about it.
import type { GoPackage } from "../../go/program/package.ts";
import type { GoRepository } from "../../go/program/repository.ts";
import type { Expr, TypeSpec } from "../../go/syntax/ast.ts";
import { markerArguments } from "../marker-arguments.ts";
import { findType, type Located, MAX_STEPS, qualify } from "./declarations.ts";

const EMBEDDED_OBJECT_META = /(^|[;{])[ \t]*\w+\.ObjectMeta[ \t]*(`|\/\/|;|$)/m;

export function embedsObjectMeta(pkg: GoPackage): boolean {
  return pkg.files.some(({ text }) => text.includes(".ObjectMeta") && EMBEDDED_OBJECT_META.test(text));
}

/** A pod template has `ObjectMeta` too, so it takes both to make an object. */
export function isObject(repository: GoRepository, type: Located<TypeSpec>): boolean {
  const embedded = new Set<string>();
  collectEmbedded(repository, { file: type.file, node: type.node.type }, embedded, MAX_STEPS);
  return embedded.has("ObjectMeta") && embedded.has("TypeMeta");
}

function collectEmbedded(repository: GoRepository, type: Located<Expr>, names: Set<string>, steps: number): void {
  const { file, node } = type;
  if (node.kind === "StructType") {
    for (const field of node.fields) {
      if (!field.name) collectEmbedded(repository, { file, node: field.type }, names, steps);
    }
    return;
  }
  const named = qualify(repository, type);
  if (!named || steps === 0 || names.has(`${named.importPath}.${named.name}`)) return;
  names.add(`${named.importPath}.${named.name}`).add(named.name);
  const pkg = named.importPath.startsWith("k8s.io/") ? undefined : named.source();
  const inner = pkg && findType(pkg, named.name);
  if (inner) collectEmbedded(repository, { file: inner.file, node: inner.node.type }, names, steps - 1);
}

/** The type of a list's `Items`. */
export function itemType({ type }: TypeSpec): Expr | undefined {
  const items = type.kind === "StructType" ? type.fields.find(({ name }) => name?.name === "Items")?.type : undefined;
  if (items?.kind !== "ArrayType") return undefined;
  return items.element.kind === "Unary" ? items.element.operand : items.element;
}

export interface TypeMarkers {
  plural: string | undefined;
  namespaced: boolean | undefined;
  /** Whether it is marked as a resource or as the root of one. */
  isRoot: boolean;
}

/** Generators read a type's own comment and the one above that, so this takes all up to the code above. */
export function typeMarkers({ file, node }: Located<TypeSpec>): TypeMarkers {
  const found: TypeMarkers = { plural: undefined, namespaced: undefined, isRoot: false };
  for (const line of file.linesAbove(node.start)) {
    if (line !== "" && !line.startsWith("//")) break;
    const marker = /^\/\/\s*\+(.*)/.exec(line)?.[1] ?? "";
    if (/^(genclient|kubebuilder:(object:root|resource))/.test(marker)) found.isRoot = true;
    if (marker.startsWith("genclient:nonNamespaced")) found.namespaced ??= false;
    else if (marker.startsWith("resourceName=")) found.plural ??= marker.slice("resourceName=".length);
    else if (marker.startsWith("kubebuilder:resource:")) {
      const values = markerArguments(marker.slice("kubebuilder:resource:".length));
      found.plural = values.get("path")?.[0] ?? found.plural;
      if (values.has("scope")) found.namespaced = values.get("scope")?.[0] !== "Cluster";
    }
  }
  return found;
}
