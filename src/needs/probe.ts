import { calledTerms } from "../go/flow/calls.ts";
import { elementsOf, variadic } from "../go/flow/collections.ts";
import type { Flow } from "../go/flow/flow.ts";
import type { Frame } from "../go/flow/frame.ts";
import { gather } from "../go/flow/gather.ts";
import { whenKeptIsUsed } from "../go/flow/uses.ts";
import { type Foreign, isNil, type MemberOf, typed, type Value } from "../go/flow/value.ts";
import type { Verdict } from "../go/flow/verdict.ts";
import type { GoModule } from "../go/program/module.ts";
import type { Call, Composite, Expr } from "../go/syntax/ast.ts";
import type { Site } from "../go/types/symbols.ts";
import { type Type, UNKNOWN_TYPE } from "../go/types/type.ts";
import { type PolicyRule, permissionsOf } from "../kube/rule.ts";
import { groupBy } from "../model/collections.ts";
import type { BoundRole, Need, Scope } from "../model/need.ts";
import type { Kinds, Resource } from "./kinds/kinds.ts";
import type { Reader } from "./reader.ts";
import { resourcesOf, typeResource } from "./values/objects.ts";
import { kindLastSet } from "./values/reused.ts";

/** What decides whether a request is made, beyond the way to the line itself. */
export interface Conditions {
  /** An option that must be on. */
  when?: Verdict;
  /** Where the object is made, which must be reached too. */
  origin?: Site;
  /** The line to show, if it is not the one being probed. */
  at?: Site;
  /** The library may make the request, but seldom or harmlessly: it only keeps a grant from being called unused. */
  optional?: boolean;
}

export type Request = Omit<Need, "group" | "resource" | "verb" | "scope" | "location" | "chain" | "gate"> &
  Conditions & { subresource?: string; scope?: Scope | Scope[] };

export type Draft = Omit<Need, "location" | "chain" | "gate"> & Conditions;

/** An API resource that a value is an object of. */
export interface Target extends Resource {
  origin?: Site;
  /** For a role in embedded YAML, what it grants. */
  rules?: PolicyRule[];
}

/** One call or literal in one frame, as a library model sees it. It collects what the model concludes. */
export class Probe implements Reader {
  readonly flow: Flow;
  readonly kinds: Kinds;
  readonly module: GoModule;
  readonly drafts: Draft[] = [];
  readonly bound: Pick<BoundRole, "kind" | "name" | "scope">[] = [];
  readonly blindSpots: { reason: string; verbs?: string[] }[] = [];
  /** Whether this is a client call, which counts towards coverage. */
  isClientCall = false;
  /** Whether an input had several values, so that looking at each caller apart may pair them better. */
  isAmbiguous = false;
  /** Whether a client with other credentials reaches this place. */
  goesElsewhere = false;
  /** Why none of the requests made here is certain. */
  doubt: string | undefined;
  /** What must hold for any of them to be made, beyond the way to this place. */
  when: Verdict | undefined;
  private called: (Foreign | MemberOf)[] | undefined;

  constructor(
    reader: Reader,
    readonly node: Call | Composite,
    readonly frame: Frame,
    /** The name of the function or method. */
    readonly name: string,
  ) {
    this.flow = reader.flow;
    this.kinds = reader.kinds;
    this.module = reader.module;
  }

  get args(): Expr[] {
    return this.node.kind === "Call" ? this.node.args : [];
  }

  /** Whether the call goes through an interface that the repository implements itself. */
  get hasOwnImplementation(): boolean {
    return this.node.kind === "Call" && this.flow.graph.dispatches.has(this.node);
  }

  private terms(): (Foreign | MemberOf)[] {
    const { flow, node, frame } = this;
    this.called ??= node.kind === "Call" ? calledTerms(flow, node, frame).filter(({ name }) => name === this.name) : [];
    return this.called;
  }

  /** The import path of the function, if it is a function and no method. */
  get path(): string {
    // Tracing a receiver is costly, and cannot make a function of a method.
    if (this.node.kind === "Call" && this.flow.checker.calleeOf(this.node, this.frame.func).kind === "method")
      return "";
    return this.terms().find((term) => term.kind === "foreign")?.path ?? "";
  }

  /** The foreign values that the method is called on, found through any embedding. */
  receivers(): Value[] {
    return gather(this.terms(), (term) => (term.kind === "member" ? [term.of] : []));
  }

  /** The literal itself, or what the call returns. */
  own(): Value[] {
    return this.flow.values(this.node, this.frame);
  }

  arg(index: number): Value[] {
    return typed(this.flow.values(this.args.at(index), this.frame), this.argType(index)).filter(
      (value) => !isNil(value),
    );
  }

  argType(index: number): Type {
    const arg = this.args.at(index);
    return arg ? this.flow.checker.typeOf(arg, this.frame.func) : UNKNOWN_TYPE;
  }

  /** The variadic arguments from `index` on. */
  rest(index: number): Value[] {
    return this.node.kind === "Call" ? elementsOf(this.flow, variadic(this.flow, this.node, index, this.frame)) : [];
  }

  /** The minor version of a v0 module that the program requires. An unknown one is taken to be the newest. */
  minor(importPath: string): number {
    const minor = /^v0\.(\d+)\./.exec(this.module.version(importPath) ?? "")?.[1];
    return Number(minor) || Number.POSITIVE_INFINITY;
  }

  /** The resources that an argument may be an object of. What is left unknown is noted against these verbs. */
  targets(index: number, verbs: string[]): Target[] {
    this.isClientCall = true;
    const declared = typeResource(this, this.argType(index));
    if (declared) return [declared];
    return this.known(kindLastSet(this, this.args.at(index), this.frame) ?? resourcesOf(this, this.arg(index)), verbs);
  }

  /** Sorts the known resources from the unknown, and counts the call. */
  known(found: (Target | undefined)[], verbs: string[]): Target[] {
    this.isClientCall = true;
    const targets = found.filter((target) => target !== undefined);
    if (targets.length === 0 || targets.length < found.length)
      this.unresolved("the kind of its object is not known", verbs);
    return this.several([...groupBy(targets, ({ group, plural }) => `${group}/${plural}`).values()].map(joined));
  }

  /** Passes on the alternatives for one input, noting if there is more than one. */
  several<T>(alternatives: T[]): T[] {
    this.isAmbiguous ||= alternatives.length > 1;
    return alternatives;
  }

  /** Notes that some or all of the clients that reach this place have other credentials. */
  mayGoElsewhere(isAlsoHere: boolean): void {
    this.goesElsewhere = true;
    this.isAmbiguous ||= isAlsoHere;
    this.doubt = "the client may be one for another cluster";
  }

  /** Notes that this only prepares its requests, which are made if what it gives is put to use. */
  onlyPrepares(): void {
    this.when = whenKeptIsUsed(this.flow, this.node, this.frame);
  }

  unresolved(reason: string, verbs?: string[]): void {
    this.isClientCall = true;
    this.blindSpots.push({ reason, verbs });
  }

  need(target: Target, verbs: string[], { subresource, scope = { kind: "unknown" }, ...request }: Request): void {
    this.isClientCall = true;
    const resource = subresource ? `${target.plural}/${subresource}` : target.plural;
    // A kind whose scope is not known may well be one that a Role can grant.
    const fits = (one: Scope): Scope =>
      target.namespaced === undefined && one.kind === "watched" ? { kind: "unknown" } : one;
    const scopes: Scope[] =
      target.namespaced === false && !request.alternative ? [{ kind: "cluster" }] : [scope].flat().map(fits);
    for (const one of scopes)
      for (const verb of verbs)
        this.drafts.push({
          origin: target.origin,
          when: this.when,
          ...request,
          doubt: request.doubt ?? this.doubt,
          group: target.group,
          resource,
          verb,
          scope: one,
        });
    if (verbs.includes("create") && !request.optional) this.drafts.push(...handedOut(target));
  }
}

/** One target for several objects of a resource. Made in several places, it is not gated by any one of them. */
function joined(targets: [Target, ...Target[]]): Target {
  const [first] = targets;
  if (targets.length === 1) return first;
  const isShared = targets.some(({ origin }) => origin?.node !== first.origin?.node);
  return {
    ...first,
    ...(isShared && { origin: undefined }),
    ...(first.rules && { rules: targets.flatMap(({ rules = [] }) => rules) }),
  };
}

/** Whoever creates a role from a manifest must hold its rules. Which manifests are applied is seldom certain. */
function handedOut({ rules = [], group, plural, namespaced }: Target): Draft[] {
  return rules.flatMap(permissionsOf).map((permission) => ({
    ...permission,
    cause: "escalation",
    reason: "this creates a role from embedded YAML, so the program must hold its rules itself",
    scope: { kind: namespaced ? "unknown" : "cluster" },
    alternative: { group, resource: plural, verb: "escalate" },
    doubt: "that manifest may not be applied",
  }));
}
