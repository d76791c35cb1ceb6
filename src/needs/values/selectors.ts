// Field selectors, which RBAC and the Node authorizer look into.
import { entriesOf } from "../../go/flow/collections.ts";
import { constant, unknown, type Value } from "../../go/flow/value.ts";
import { isWithin } from "../../go/types/symbols.ts";
import type { Need } from "../../model/need.ts";
import type { Reader } from "../reader.ts";
import { givenName } from "./namespaces.ts";
import { argOf, fieldOf, isResult, isUnset, parentOf, restOf, textOf } from "./terms.ts";

/** The values that a selector requires of fields, by field. "?" stands for a selector that is not known. */
export type Selector = Map<string, Value[]>;

export function selectorOf(reader: Reader, values: Value[]): Selector {
  const selector: Selector = new Map();
  for (const [field, wanted] of values.flatMap((value) => terms(reader, value)))
    selector.getOrInsert(field, []).push(...wanted);
  return selector;
}

function terms(reader: Reader, value: Value): [string, Value[]][] {
  const { flow } = reader;
  const all = (values: Value[]): [string, Value[]][] => values.flatMap((one) => terms(reader, one));
  const parent = parentOf(value);
  if (isUnset(value) || isResult(value, "Everything", "OneTermNotEqualSelector")) return [];
  if (value.kind === "constant" || value.kind === "text")
    return termsInText(value.kind === "text" ? value.parts : [String(value.value)]);
  if (value.kind === "collection")
    return entriesOf(flow, value).entries.map((entry) => [textOf(flow, entry.keys) ?? "?", entry.values()]);
  if (isResult(value, "OneTermEqualSelector"))
    return [[textOf(flow, argOf(flow, value, 0)) ?? "?", argOf(flow, value, 1)]];
  if (value.kind === "instance") return all(fieldOf(flow, [value], "Selector"));
  if (isResult(value, "InNamespace")) return [["metadata.namespace", argOf(flow, value, 0)]];
  if (parent && isResult(value, "AsSelector", "String")) return terms(reader, parent);
  if (isResult(value, "AndSelectors")) return all(restOf(flow, value, 0));
  if (isResult(value, "ParseSelector", "ParseSelectorOrDie", "SelectorFromSet", "Set", "MatchingFields"))
    return all(argOf(flow, value, 0));
  return [["?", []]];
}

function termsInText(parts: (string | Value)[]): [string, Value[]][] {
  const holes = parts.filter((part) => typeof part !== "string");
  let next = 0;
  const text = parts.map((part) => (typeof part === "string" ? part : `\0${next++}`)).join("");
  return text.split(",").flatMap((term): [string, Value[]][] => {
    const [, field, wanted] = /^([\w.]+)==?(.*)$/.exec(term) ?? [];
    if (field === undefined || wanted === undefined) return term.startsWith("\0") ? [["?", []]] : [];
    const hole = wanted.startsWith("\0") ? holes[Number(wanted.slice(1))] : undefined;
    return [[field, [hole ?? (wanted.includes("\0") ? unknown() : constant(wanted))]]];
  });
}

/** The selector that list options hold, or that a function which tweaks them sets. */
export function selectorOfOptions(reader: Reader, options: Value[]): Selector {
  const { flow } = reader;
  const values = options.flatMap((option): Value[] => {
    if (isResult(option, "SingleObject"))
      return [constant(`metadata.name=${textOf(flow, fieldOf(flow, argOf(flow, option, 0), "Name")) ?? "<name>"}`)];
    if (option.kind !== "func") return option.kind === "instance" ? fieldOf(flow, [option], "FieldSelector") : [];
    const writes = flow.graph.fieldWrites.get("FieldSelector").filter(({ func }) => isWithin(func, option.func));
    return writes.flatMap(({ func, source }) =>
      source.kind === "expr" ? flow.values(source.expr, option.outer?.related(func) ?? flow.frameOf(func)) : [],
    );
  });
  return selectorOf(reader, values);
}

/** What a selector adds to a list or a watch. */
export function narrowing(reader: Reader, selector: Selector): Pick<Need, "name" | "selectsNode"> {
  const names = selector.get("metadata.name");
  const isOpen = selector.has("?");
  return {
    ...((names || isOpen) && { name: givenName(reader, names ?? []) }),
    ...((selector.has("spec.nodeName") || isOpen) && { selectsNode: true }),
  };
}
