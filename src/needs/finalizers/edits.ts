// The ways in which Go code puts a finalizer on an object or takes one off.

import { receiversOf } from "../../go/flow/calls.ts";
import type { Flow } from "../../go/flow/flow.ts";
import { constant, unknown, type Value } from "../../go/flow/value.ts";
import type { Call, Composite, Expr } from "../../go/syntax/ast.ts";
import type { Checker } from "../../go/types/checker.ts";
import { lastName, type Site, spans, textOf } from "../../go/types/symbols.ts";
import { declOf, nameOf } from "../../go/types/type.ts";
import type { FinalizerUse } from "../../model/finalizer.ts";
import type { Probe } from "../probe.ts";
import { typeResource } from "../values/objects.ts";
import { argOf, isResult } from "../values/terms.ts";
import { ListEdit, valuesOf, withoutMeta } from "./lists.ts";

/** With no objects or no names, those are not known. */
export interface Edit {
  action: FinalizerUse["action"];
  objects: Value[];
  names: Value[];
}

/** A place that edits finalizers, and how to read it in one run of its function. */
export interface EditSite extends Site<Call | Composite> {
  read(probe: Probe): Edit[];
}

export const ADDS = /^(Add|Ensure(?!No)|Patch(Add|Ensure))\w*Finalizers?(?!s?(Removed|Absent))/;
export const REMOVES = /^(Remove|Delete|Clear|Drop|Unset|EnsureNo|PatchRemove)\w*Finalizer|Finalizers?(Removed|Absent)/;

export function editSites(flow: Flow): EditSite[] {
  return [...libraryCalls(flow), ...setters(flow), ...literals(flow), ...jsonPatches(flow), ...finalizeKinds(flow)];
}

/** A place is a call or a literal, so an empty literal stands in for anything else. */
function standIn(start: number, end = start + 1): Composite {
  return { kind: "Composite", type: undefined, elements: [], start, end };
}

/** Helpers whose source is not here go by their names, as those of controllerutil, Crossplane and patchers do. */
function libraryCalls({ graph }: Flow): EditSite[] {
  return [...graph.foreignCalls.entries()].flatMap(([name, sites]) => {
    const action = ADDS.test(name) ? "add" : REMOVES.test(name) ? "remove" : undefined;
    if (!action) return name === "Finalize" ? sites.map((site) => ({ ...site, read: registered })) : [];
    const foreign = sites.filter(({ node }) => !graph.dispatches.has(node));
    return foreign.map((site) => ({ ...site, read: (probe: Probe) => [helperEdit(probe, site.node, action)] }));
  });
}

function helperEdit(probe: Probe, call: Call, action: Edit["action"]): Edit {
  const { flow, frame } = probe;
  const isPlumbing = (node: Expr, index: number): boolean =>
    /^(Context|Client)$/.test(nameOf(probe.argType(index))?.name ?? "") ||
    /^(ctx|context\.\w+\(\))$|client$/i.test(textOf({ func: frame.func, node }));
  const index = call.args.findIndex((arg, position) => !isPlumbing(arg, position));
  const receivers = receiversOf(flow, call, frame);
  const object = call.args[index];
  // As a method of the object itself, it takes only the name.
  if (!object || probe.argType(index).kind === "basic") return { action, objects: receivers, names: probe.rest(0) };
  const objects = valuesOf(flow, withoutMeta(object.kind === "Unary" ? object.operand : object), frame);
  const preset = receivers.flatMap((one) => (isResult(one, "NewAPIFinalizer") ? argOf(flow, one, 1) : []));
  return { action, objects, names: [...probe.rest(index + 1), ...preset] };
}

/** controller-runtime's `finalizer.Finalizers` adds and removes whatever was registered with it. */
function registered(probe: Probe): Edit[] {
  const { flow } = probe;
  if (probe.args.length !== 2) return [];
  const names = flow.graph.foreignCalls
    .get("Register")
    .filter(({ func, node }) => node.args.length === 2 && /finalizer/i.test(textOf({ func, node: node.callee })))
    .flatMap(({ func, node }) => flow.values(node.args[0], flow.frameOf(func)));
  const objects = probe.arg(1);
  return names.length > 0 ? (["add", "remove"] as const).map((action) => ({ action, objects, names })) : [];
}

/** `SetFinalizers`, `WithFinalizers` and assignments to the field. */
function setters({ graph }: Flow): EditSite[] {
  const calls = graph.foreignCalls.get("SetFinalizers").flatMap((site) => {
    const { callee, args } = site.node;
    return callee.kind === "Selector" && args[0] ? [storing(site, args[0], callee.base, true)] : [];
  });
  const applied = graph.foreignCalls.get("WithFinalizers").map((site) => ({
    ...site,
    read: (probe: Probe): Edit[] => [
      { action: "add", objects: receiversOf(probe.flow, site.node, probe.frame), names: probe.rest(0) },
    ],
  }));
  const writes = graph.fieldWrites.get("Finalizers").flatMap(({ func, target, source }) => {
    if (target.kind !== "Selector" || source.kind !== "expr") return [];
    return [storing({ func, node: standIn(target.start, target.end) }, source.expr, target.base, true)];
  });
  return [...calls, ...applied, ...writes];
}

/** `replaces` says that the object exists, so that an empty list takes its finalizers away. */
function storing(site: Site<Call | Composite>, list: Expr, owner: Expr | undefined, replaces: boolean): EditSite {
  const read = (probe: Probe): Edit[] => {
    const { flow, frame } = probe;
    const edit = new ListEdit(flow, list, frame);
    probe.isAmbiguous ||= edit.fromCallers;
    const known = owner ? valuesOf(flow, withoutMeta(owner), frame) : edit.owners;
    const objects = known.length > 0 ? known : patched(probe);
    const isEmptied = replaces && edit.owners.length + edit.added.length === 0;
    return [
      ...(edit.added.length > 0 ? [{ action: "add" as const, objects, names: edit.added }] : []),
      ...(edit.shrinks || isEmptied ? [{ action: "remove" as const, objects, names: edit.removed() }] : []),
    ];
  };
  return { ...site, read };
}

/** The objects that a function sends a patch for. */
function patched({ flow, frame }: Probe): Value[] {
  return flow.checker
    .bodyOf(frame.func)
    .calls.flatMap(({ callee, args: [, object] }) =>
      lastName(callee) === "Patch" && object ? valuesOf(flow, object, frame) : [],
    );
}

/** An object that is made with finalizers, or a merge patch that is written as a map. */
function literals({ graph, checker }: Flow): EditSite[] {
  return [...graph.literals.entries()].flatMap(([type, sites]) => {
    if (type.startsWith("map[string]")) return sites.flatMap(mergePatch);
    return HAS_METADATA.test(type) ? sites.flatMap((site) => madeWith(checker, site, type)) : [];
  });
}

/** An API type, whose literal may name the fields of its metadata directly. */
const HAS_METADATA = /\/v\d\w*\.\w+(?<!Spec|\.TypeMeta)$/;

function mergePatch(site: Site<Composite>): EditSite[] {
  const list = site.node.elements.find(({ key }) => key?.kind === "Literal" && key.value === "finalizers")?.value;
  return list ? [storing(site, list, undefined, true)] : [];
}

function madeWith(checker: Checker, site: Site<Composite>, type: string): EditSite[] {
  const { func, node } = site;
  const list = node.elements.find(({ key }) => lastName(key) === "Finalizers")?.value;
  // The project's own objects imply a literal of their metadata, which is found by itself.
  if (!list || declOf(checker.typeOf(node, func))) return [];
  const isHolder = (outer: Composite): boolean => outer.elements.some(({ value }) => value === node);
  const owner = type.endsWith("/meta/v1.ObjectMeta") ? checker.bodyOf(func).composites.find(isHolder) : node;
  return [storing(site, list, owner, false)];
}

/** A patch in a string, or a JSON patch. It is taken only as a removal, whose kind and name may not be known. */
function jsonPatches({ graph, checker }: Flow): EditSite[] {
  const pattern = /\/metadata\/finalizers|\\?"finalizers\\?"\s*:\s*(null|\[|%)/g;
  const offsets = new Map<string, number[]>();
  const read = (probe: Probe): Edit[] => [{ action: "remove", objects: patched(probe), names: [] }];
  return [...graph.incoming.entries()].flatMap(([func]) => {
    if (func.kind !== "func" || func.parent) return [];
    const { path, text } = func.file;
    const search = (): number[] =>
      text.includes("finalizers") ? [...text.matchAll(pattern)].map(({ index }) => index) : [];
    const start = offsets.getOrInsertComputed(path, search).find((offset) => spans(func.node, offset));
    const isMapKey = (literal: Composite): boolean => literal.elements.some(({ key }) => key?.start === start);
    if (start === undefined || checker.bodyOf(func).composites.some(isMapKey)) return [];
    return [{ func, node: standIn(start), read }];
  });
}

/** Knative's generated reconciler keeps a finalizer for as long as the type has a `FinalizeKind` method. */
function finalizeKinds({ graph }: Flow): EditSite[] {
  return [...graph.incoming.entries()].flatMap(([func]) => {
    if (func.kind !== "func" || func.node.kind !== "FuncDecl" || func.node.name.name !== "FinalizeKind") return [];
    const written = func.signature?.params[1]?.type;
    const end = func.node.end - 1;
    const read = (probe: Probe): Edit[] => {
      const type = written && probe.flow.checker.types.resolve(written, func);
      const target = type && typeResource(probe, type);
      if (!type || !target) return [];
      const isRenamed = graph.literals
        .get("knative.dev/pkg/controller.Options")
        .some(({ node }) => node.elements.some(({ key }) => lastName(key) === "FinalizerName"));
      const names = isRenamed ? [] : [constant(`${target.plural}.${target.group}`)];
      return (["add", "remove"] as const).map((action) => ({ action, objects: [unknown(type)], names }));
    };
    return [{ func, node: standIn(end), read }];
  });
}
