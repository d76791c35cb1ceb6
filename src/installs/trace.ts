import { isDeepStrictEqual } from "node:util";
import { type FieldPath, isRecord, textAt, valueAt } from "../kube/object.ts";
import type { Location } from "../model/location.ts";
import type { YamlDocument } from "./yaml.ts";

/** A document from which a tool may have copied part of an object: a values file, a base or a patch. */
export interface Origin extends YamlDocument {
  file: string;
}

/**
 * Finds where the list item that holds a field was written, such as a rule or a container: an equal item, or else
 * one with the same name in a list with the same key.
 */
export function traceItem(object: unknown, path: FieldPath, origins: Origin[]): Location | undefined {
  const depth = path.findIndex((step) => typeof step === "number") + 1;
  const item = valueAt(object, ...path.slice(0, depth));
  if (depth === 0 || !isRecord(item)) return undefined;
  const isEqual = (other: unknown): boolean => isDeepStrictEqual(other, item);
  const isNamesake = (other: unknown, at: FieldPath): boolean =>
    item.name !== undefined && textAt(other, "name") === item.name && at.at(-2) === path[depth - 2];

  for (const matches of [isEqual, isNamesake]) {
    for (const { file, value, lineOf } of origins) {
      const found = findPath(value, [], matches);
      if (found) return { file, line: lineOf([...found, ...path.slice(depth)]) };
    }
  }
  return undefined;
}

function findPath(
  value: unknown,
  at: FieldPath,
  matches: (value: unknown, at: FieldPath) => boolean,
): FieldPath | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (matches(value, at)) return at;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const found = findPath(child, [...at, step], matches);
    if (found) return found;
  }
  return undefined;
}
