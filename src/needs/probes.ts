// Finds the places that library models speak of, and runs the models there.

import { calledTerms, mayEnter } from "../go/flow/calls.ts";
import { judgeGuards } from "../go/flow/conditions.ts";
import type { Flow } from "../go/flow/flow.ts";
import type { Frame } from "../go/flow/frame.ts";
import { callersOf } from "../go/flow/parameters.ts";
import { roundsOf } from "../go/flow/rounds.ts";
import { NO } from "../go/flow/verdict.ts";
import type { Call, Composite, Expr } from "../go/syntax/ast.ts";
import { guardsAt } from "../go/types/guard.ts";
import { type Func, lastName, type Site } from "../go/types/symbols.ts";
import { declOf, nameOf, typeKey } from "../go/types/type.ts";
import { memoize } from "../model/collections.ts";
import { handoff, possibleHandoffs } from "./handoffs.ts";
import { isModelled, LIBRARIES, modelsFor } from "./libraries/index.ts";
import type { Model } from "./library.ts";
import { type Draft, Probe } from "./probe.ts";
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
  /** The probe's requests, without those that no round of a loop makes. */
  drafts: Draft[];
}

/**
 * Runs the models at a place. Where a helper serves several kinds or clients, it runs them again for each caller,
 * so that one caller's client is not paired with another caller's object.
 */
export function readPlace(reader: Reader, place: Place): Reading[] {
  const { flow } = reader;
  let framesLeft = MOST_FRAMES;

  const run = (frame: Frame): Probe =>
    flow.memo.ask<Probe | undefined>(frame.memo, place, { cycle: undefined, cut: undefined }, () =>
      probeAt(reader, place, frame),
    ) ?? new Probe(reader, place.node, frame, place.name);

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
    const unsplit = (): Reading[] => [{ probe, calls, drafts: madeInRounds(reader, place, probe) }];
    if (!probe.isAmbiguous || calls.length >= DEEPEST_SPLIT) return unsplit();
    const streak = parent && summary(parent) === summary(probe) ? sameFor + 1 : 0;
    if (streak >= 3) return unsplit();
    const { callers, open } = flow.memo.ask(
      flow.frameOf(top).memo,
      "callers",
      { cycle: undefined, cut: undefined },
      () => callersOf(flow, top),
    ) ?? { callers: [], open: true };
    // A closure that a library calls is told apart by the runs of the function that makes it.
    if (top.parent && (open || !top.signature?.params.length)) {
      const made = { func: top.parent, node: top.node };
      const enter = (outer: Frame): Frame | undefined =>
        passes(flow, made, outer) ? descend(outer.closure(top)) : undefined;
      return split(top.parent, enter, calls, sameFor, parent);
    }
    const fresh = callers.filter(
      ({ func, outcome }) => outcome().level !== NO && func !== top && !calls.some((call) => call.func === func),
    );
    if (open || fresh.length === 0 || fresh.length > framesLeft) return unsplit();
    return fresh.flatMap(({ func, node, outer }) => {
      const enter = (caller: Frame): Frame | undefined =>
        passes(flow, { func, node }, caller) &&
        (!caller.call ||
          holds(flow, caller, `enters ${node.start} ${top.node.start}`, () => mayEnter(flow, node, caller, top)))
          ? descend(caller.enter(node, top, top.parent && (caller.related(top.parent) ?? outer)))
          : undefined;
      return split(func, enter, [{ func, node }, ...calls], streak, probe);
    });
  };
  return split(place.func, (frame) => (passes(flow, place, frame) ? frame : undefined), [], 0);
}

/** Whether the guards let a call through in one caller's run. Those of a run that stands for all are judged elsewhere. */
function passes(flow: Flow, { func, node }: Site, frame: Frame): boolean {
  if (frame === flow.frameOf(func)) return true;
  const guards = guardsAt(flow.checker.bodyOf(func).guards, node.start);
  return holds(flow, frame, `passes ${node.start}`, () => judgeGuards(flow, guards, frame).level !== NO);
}

function holds({ memo }: Flow, frame: Frame, key: string, test: () => boolean): boolean {
  return memo.ask(frame.memo, key, { cycle: true, cut: true }, test);
}

/** Of a probe's requests, those that some round of the loop around it makes. */
function madeInRounds(reader: Reader, place: Place, { frame, drafts, isAmbiguous }: Probe): Draft[] {
  const { flow } = reader;
  const keyOf = ({ verb, group, resource }: Draft): string => `${verb} ${resource}.${group}`;
  if (!isAmbiguous || drafts.every(({ resource }) => resource === drafts[0]?.resource)) return drafts;
  return flow.memo.ask(frame.memo, drafts, { cycle: drafts, cut: drafts }, () => {
    const rounds = roundsOf(flow, place, frame);
    if (!rounds.includes(undefined)) return drafts;
    const probes = rounds.flatMap((round) => (round ? probeAt(reader, place, round) : []));
    if (flow.memo.isCutShort || probes.some(({ blindSpots }) => blindSpots.length > 0)) return drafts;
    const made = new Set(probes.flatMap((round) => round.drafts.map(keyOf)));
    return drafts.filter((draft) => made.has(keyOf(draft)));
  });
}

function probeAt(reader: Reader, place: Place, frame: Frame): Probe {
  const probe = new Probe(reader, place.node, frame, place.name);
  for (const model of place.models) model(probe);
  if (reader.flow.memo.isCutShort && probe.isClientCall)
    probe.unresolved("following its arguments takes more steps than the analysis allows");
  return probe;
}

const summary = memoize(({ drafts, blindSpots }: Probe): string =>
  JSON.stringify([drafts.map(({ verb, resource, scope }) => [verb, resource, scope]), blindSpots.length]),
);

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
    path !== "os/exec" &&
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
