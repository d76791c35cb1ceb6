// Finds the places that library models speak of, and runs the models there.

import { calledTerms } from "../go/flow/calls.ts";
import { judgeGuards } from "../go/flow/conditions.ts";
import type { Flow } from "../go/flow/flow.ts";
import type { Frame } from "../go/flow/frame.ts";
import { callersOf } from "../go/flow/parameters.ts";
import { NO } from "../go/flow/verdict.ts";
import type { Call, Composite, Expr } from "../go/syntax/ast.ts";
import { guardsAt, testedBy } from "../go/types/guard.ts";
import { type Func, lastName, type Site, textOf } from "../go/types/symbols.ts";
import { declOf, nameOf, typeKey } from "../go/types/type.ts";
import { handoff, possibleHandoffs } from "./handoffs.ts";
import { isModelled, LIBRARIES, modelsFor } from "./libraries/index.ts";
import type { Model } from "./library.ts";
import { Probe } from "./probe.ts";
import type { Reader } from "./reader.ts";
import { GENERATED_CLIENT, GENERATED_INFORMER } from "./values/clientsets.ts";

/** How many callers up a shared helper is told apart, and in how many frames at most. */
const DEEPEST_SPLIT = 7;
const MOST_FRAMES = 400;
const STEPS_FOR_CALLEE = 40;
/** Once one of these methods is taken as a value, any call of a function value may be a request. */
const VERBS = ["Get", "List", "Create", "Update", "Patch", "Delete", "Watch", "UpdateStatus"];

/** A place where a request may be made. */
export interface Place extends Site<Call | Composite> {
  name: string;
  models: Model[];
}

export function placesOf(flow: Flow): Place[] {
  const { graph, checker } = flow;
  const places: Place[] = [];
  for (const [name, sites] of graph.foreignCalls.entries()) {
    const models = modelsFor(name);
    for (const site of models.length > 0 ? sites : [])
      if (!isPlainlyOther(flow, site)) places.push({ ...site, name, models });
  }
  for (const { literals = {} } of LIBRARIES)
    for (const [type, model] of Object.entries(literals))
      places.push(...graph.literals.get(type).map((site) => ({ ...site, name: type, models: [model] })));
  places.push(
    ...possibleHandoffs(checker, graph).map((site) => ({
      ...site,
      name: site.node.kind === "Call" ? (lastName(site.node.callee) ?? "") : "",
      models: [handoff],
    })),
  );
  // A library's function may be kept in a variable, so that tests can replace it.
  const takesMethods = VERBS.some((name) => graph.foreignMentions.has(name));
  for (const [count, sites] of graph.valueCalls.entries())
    for (const site of count >= 2 ? sites.filter((one) => takesMethods || mayHoldForeign(flow, one)) : []) {
      const terms = flow.memo.ask(flow.table, site, { cycle: [], cut: [] }, () =>
        flow.memo.briefly(STEPS_FOR_CALLEE, () => calledTerms(flow, site.node, flow.frameOf(site.func))),
      );
      for (const name of new Set(terms.map((term) => term.name)))
        if (graph.foreignMentions.has(name) && modelsFor(name).length > 0)
          places.push({ ...site, name, models: modelsFor(name) });
    }
  return places;
}

/** A probe, with the calls that it was narrowed to, outermost first. */
export interface Reading {
  probe: Probe;
  calls: Site<Call>[];
}

/**
 * Runs the models at a place. Where a helper serves several kinds or clients, it runs them again for each caller,
 * so that one caller's client is not paired with another caller's object.
 */
export function readPlace(reader: Reader, place: Place): Reading[] {
  const { flow } = reader;
  let framesLeft = MOST_FRAMES;

  const run = (frame: Frame): Probe =>
    flow.memo.ask<Probe | undefined>(frame.memo, place, { cycle: undefined, cut: undefined }, () => {
      const probe = new Probe(reader, place.node, frame, place.name);
      for (const model of place.models) model(probe);
      if (flow.memo.isCutShort && probe.isClientCall)
        probe.unresolved("following its arguments takes more steps than the analysis allows");
      return probe;
    }) ?? new Probe(reader, place.node, frame, place.name);

  /** `descend` leads from a frame of `top` down to the frame of the place. */
  const split = (
    top: Func,
    descend: (frame: Frame) => Frame | undefined,
    calls: Site<Call>[],
    sameFor: number,
    parent?: Probe,
  ): Reading[] => {
    const frame = descend(flow.frameOf(top));
    if (!frame) return [];
    framesLeft--;
    const probe = run(frame);
    const streak = parent && summary(parent) === summary(probe) ? sameFor + 1 : 0;
    if (!probe.isAmbiguous || calls.length >= DEEPEST_SPLIT || streak >= 3) return [{ probe, calls }];
    const { callers, open } = flow.memo.ask(
      flow.frameOf(top).memo,
      "callers",
      { cycle: undefined, cut: undefined },
      () => callersOf(flow, top),
    ) ?? { callers: [], open: true };
    // A closure that a library calls is told apart by the runs of the function that makes it.
    if (top.parent && (open || !top.signature?.params.length))
      return split(top.parent, (outer) => descend(outer.closure(top)), calls, sameFor, parent);
    const fresh = callers.filter(
      ({ func, outcome }) => outcome().level !== NO && func !== top && !calls.some((call) => call.func === func),
    );
    if (open || fresh.length === 0 || fresh.length > framesLeft) return [{ probe, calls }];
    return fresh.flatMap(({ func, node, outer }) => {
      const enter = (caller: Frame): Frame | undefined =>
        passes(flow, { func, node }, caller)
          ? descend(caller.enter(node, top, top.parent && (caller.related(top.parent) ?? outer)))
          : undefined;
      return split(func, enter, [{ func, node }, ...calls], streak, probe);
    });
  };
  return split(
    place.func,
    (frame) => (frame === flow.frameOf(place.func) || passes(flow, place, frame) ? frame : undefined),
    [],
    0,
  );
}

/** Whether the guards that test the function's own arguments let a call through. The others are the same in any run. */
function passes(flow: Flow, site: Site, frame: Frame): boolean {
  if (!frame.call) return true;
  const { func, node } = site;
  const receiver = func.node.kind === "FuncDecl" ? (func.node.receiver ?? []) : [];
  const names = [func.signature?.params ?? [], receiver]
    .flat()
    .flatMap(({ name }) => (name && name.name !== "ctx" ? name.name : []));
  const mention = new RegExp(`(?<![\\w.])(${names.join("|")})\\b(?!\\.(Spec|Status|Get))`);
  // Options are gathered in a variable of any name before they are tested.
  const takesOptions = func.signature?.params.at(-1)?.type.kind === "Ellipsis";
  const guards = guardsAt(flow.checker.bodyOf(func).guards, node.start).filter(({ test }) =>
    testedBy(test).some((tested) => takesOptions || (names.length > 0 && mention.test(textOf({ func, node: tested })))),
  );
  return flow.memo.ask(
    frame.memo,
    `passes ${node.start}`,
    { cycle: true, cut: true },
    () => judgeGuards(flow, guards, frame).level !== NO,
  );
}

function summary({ drafts, blindSpots }: Probe): string {
  return JSON.stringify([drafts.map(({ verb, resource, scope }) => [verb, resource, scope]), blindSpots.length]);
}

/** Whether declared types show that a call is none of a modelled library's, so that its receiver need not be traced. */
function isPlainlyOther({ checker }: Flow, { func, node }: Site<Call>): boolean {
  const callee = checker.calleeOf(node, func);
  if (callee.kind === "method" && callee.member.kind === "abstract") {
    const signature = callee.member.type;
    if (signature.kind !== "func" || signature.scope.file.package.generator) return false;
    // The repository's own interface stands for a client only if it speaks of Kubernetes types.
    const paths = [...signature.node.params, ...signature.node.results].map(({ type }) =>
      checker.types.resolve(type, signature.scope),
    );
    return !paths.some((type) => /k8s\.io\//.test(typeKey(type)));
  }
  const receiver = callee.kind === "method" && !declOf(callee.receiver) ? nameOf(callee.receiver) : undefined;
  const path = callee.kind === "foreign" ? callee.path : receiver?.path;
  // Every SDK has a Client. One that wraps ours shows by what it is given.
  const isApiValue = (arg: Expr): boolean => /k8s\.io\/|\/v\d\w*\.\w+$/.test(typeKey(checker.typeOf(arg, func)));
  return (
    path !== undefined &&
    path !== "net/http" &&
    !isModelled(path) &&
    !GENERATED_CLIENT.test(path) &&
    !GENERATED_INFORMER.test(path) &&
    !/k8s|kube|record/i.test(receiver?.name ?? "") &&
    !(/client/i.test(receiver?.name ?? "") && node.args.some(isApiValue))
  );
}

/** A library's function is kept under a name like its own, as in `var setOwner = controllerutil.SetOwnerReference`. */
function mayHoldForeign({ checker }: Flow, { func, node }: Site<Call>): boolean {
  const symbol = checker.names.symbolOf(node.callee, func);
  const isGlobal = symbol?.kind === "variable" && symbol.role === "global";
  return (
    isGlobal ||
    /^(get|list|create|update|patch|apply|delete|watch|set\w*(owner|controller))/i.test(lastName(node.callee) ?? "")
  );
}
