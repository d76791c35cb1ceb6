// YAML that a program carries, in `go:embed` files or in strings, and applies at run time.

import { load } from "js-yaml";
import { receiversOf } from "../../go/flow/calls.ts";
import { elementsOf } from "../../go/flow/collections.ts";
import { callsOn } from "../../go/flow/fields.ts";
import { stringsOf, type Value } from "../../go/flow/value.ts";
import { NEVER, SOMETIMES, UNSURE, type Verdict, verdict } from "../../go/flow/verdict.ts";
import { lastName } from "../../go/types/symbols.ts";
import type { Type } from "../../go/types/type.ts";
import { groupOf, type KubeObject } from "../../kube/object.ts";
import { type PolicyRule, writtenRules } from "../../kube/rule.ts";
import { rbacGroup } from "../../kube/validation.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { resourcesOf, typeResource } from "./objects.ts";
import { argOf, isResult, parentOf, pathOf, textsOf } from "./terms.ts";

/** How many readers, converters and templates the text may pass through. */
const MOST_STEPS = 8;

/** The resources of the objects in encoded text. */
export function decodedResources(reader: Reader, values: Value[]): (Target | undefined)[] {
  const found = values.flatMap((value) => traced(reader, value, MOST_STEPS));
  return found.length > 0 ? found : [undefined];
}

/** Whether what a decoder gave is of a type. A helper that switches over every kind is given only some of them. */
export function decodesTo(reader: Reader, value: Value, type: Type): Verdict | undefined {
  const wanted = typeResource(reader, type);
  if (!wanted || !isResult(value, "Decode")) return undefined;
  const found = decodedResources(reader, argOf(reader.flow, value, 0));
  const isWanted = (target: Target | undefined): boolean => target?.plural === wanted.plural;
  if (found.every(isWanted)) return SOMETIMES;
  return found.includes(undefined) || found.some(isWanted) ? verdict(UNSURE, ["the kind of a manifest"]) : NEVER;
}

function traced(reader: Reader, value: Value, steps: number): (Target | undefined)[] {
  const { flow } = reader;
  const next = (values: Value[]): (Target | undefined)[] =>
    steps > 0 ? values.flatMap((one) => traced(reader, one, steps - 1)) : [];
  const parent = parentOf(value);
  if (value.kind === "constant") return resourcesIn(reader, String(value.value));
  if (value.kind === "text")
    return resourcesIn(reader, value.parts.map((part) => (typeof part === "string" ? part : "?")).join(""));
  if (pathOf(value) === "embed") return resourcesInFiles(reader, embeddedPaths(reader, [value]));
  if (value.kind === "member") return next([value.of]);
  // A buffer holds what a template wrote to it, so any template that this function runs may be in there.
  if (value.kind === "instance") return next(value.frame ? callsOnTemplates(reader, value) : []);
  if (value.kind !== "result") return [];
  if (isResult(value, "Marshal")) return resourcesOf(reader, argOf(flow, value, 0));
  if (parent && pathOf(parent) === "embed")
    return resourcesInFiles(reader, embeddedPaths(reader, [parent], argOf(flow, value, 0)));
  return next([...(parent ? [parent] : []), ...value.call.args.flatMap((_, index) => argOf(flow, value, index))]);
}

function callsOnTemplates({ flow }: Reader, buffer: Value): Value[] {
  const written = ["Write", "WriteString"]
    .flatMap((name) => callsOn(flow, buffer, name))
    .flatMap(({ call, frame }) => flow.values(call.args[0], frame));
  const frame = buffer.kind === "instance" ? buffer.frame : undefined;
  const executed = flow.graph.foreignCalls.get("Execute").filter(({ func }) => func === frame?.func);
  return [
    ...written,
    ...executed.flatMap(({ node }) =>
      frame && node.callee.kind === "Selector" ? flow.values(node.callee.base, frame) : [],
    ),
  ];
}

/** The embedded files with these names, or all of them if a name is not known. */
export function embeddedPaths({ flow }: Reader, filesystems: Value[], names?: Value[]): string[] {
  const paths = stringsOf(elementsOf(flow, filesystems)) ?? [];
  const wanted = names && textsOf(flow, names);
  if (!wanted || wanted.includes(undefined)) return paths;
  return paths.filter((path) => wanted.some((name) => path === name || path.endsWith(`/${name}`)));
}

export function resourcesInFiles(reader: Reader, paths: string[]): (Target | undefined)[] {
  return paths.flatMap((path) => resourcesIn(reader, reader.flow.checker.names.repository.readText(path) ?? ""));
}

/** Reads only the top-level `apiVersion` and `kind` of each document, since templates are not YAML yet. */
function resourcesIn({ kinds }: Reader, text: string): (Target | undefined)[] {
  return text.split(/^---/m).flatMap((document) => {
    const field = (name: string): string | undefined =>
      new RegExp(`^(?:${name}|[ {]{0,4}"${name}"): *["']?([^\\s"',]+)`, "m").exec(document)?.[1];
    const [apiVersion, kind] = [field("apiVersion"), field("kind")];
    if (!apiVersion || !kind) return [];
    const target = kinds.ofKind(/^[\w./-]+$/.test(apiVersion) ? groupOf(apiVersion) : undefined, kind);
    return [target?.group === rbacGroup && kind.endsWith("Role") ? { ...target, rules: rulesIn(document) } : target];
  });
}

/** The rules of a role, unless a template has a say in them. */
function rulesIn(document: string): PolicyRule[] {
  const [rules = ""] = /^rules:.*(\r?\n([ #{-].*|))*/m.exec(document) ?? [];
  if (rules.includes("{{")) return [];
  try {
    return writtenRules(load(rules) as KubeObject);
  } catch {
    // The program would fail on it too, before any request.
    return [];
  }
}

/** The embedded folders that a function reads from, such as the `ReadFile` of one or a closure that calls it. */
export function filesystemsBehind({ flow }: Reader, readers: Value[]): Value[] {
  const owners = readers.flatMap((reader) => {
    if (reader.kind !== "func") return parentOf(reader) ?? [];
    const frame = flow.runOf(reader);
    return flow.checker
      .bodyOf(reader.func)
      .calls.flatMap((call) => (lastName(call.callee) === "ReadFile" ? receiversOf(flow, call, frame) : []));
  });
  return owners.filter((owner) => pathOf(owner) === "embed");
}
