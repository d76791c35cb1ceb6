import { taggedSetting } from "../settings/tags.ts";
import type { Call, Composite, Expr } from "../syntax/ast.ts";
import type { StructField } from "../types/declared.ts";
import { isWithin, type Site, type Write } from "../types/symbols.ts";
import { declOf, nameOf, type Type, typeKey, UNKNOWN_TYPE } from "../types/type.ts";
import { framesOfUse, mayHold, writerRuns } from "./aliases.ts";
import { judgeSite, ofRunning, runs } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { gather } from "./gather.ts";
import type { Graph } from "./graph.ts";
import { isOthersOption } from "./options.ts";
import { isNil, isSaturated, memberOf, typed, UNTAINTED, unknown, type Value } from "./value.ts";
import { NO, type Verdict } from "./verdict.ts";
import { type PlacedWrite, settle, zeroOf } from "./writes.ts";

/** The values of `owner.name`, by the type that the owner turns out to have. */
export function select(flow: Flow, owner: Value, name: string, reader?: Site, depth = 0): Value[] {
  if (isNil(owner)) return [];
  const member = flow.checker.types.member(owner.type, name);
  if (member.kind === "method" && !flow.checker.isOpaque(member.func))
    return [{ kind: "func", type: UNKNOWN_TYPE, taint: UNTAINTED, func: member.func, outer: undefined }];
  if (member.kind === "field")
    return gather(follow(flow, [owner], member.via), (holder) => declaredField(flow, holder, member, reader));
  const vias = member.kind === "foreign" ? member.vias : member.kind === "abstract" ? [member.via] : [];
  // A wrapper may embed an interface that holds the wrapper's own type.
  const embedded = depth < 4 ? vias.filter((via) => via.length > 0) : [];
  if (embedded.length > 0)
    return gather(embedded, (via) =>
      gather(follow(flow, [owner], via), (holder) => select(flow, holder, name, reader, depth + 1)),
    );
  return foreignField(flow, owner, name, reader);
}

/** Goes down a path of fields. */
export function follow(flow: Flow, owners: Value[], path: readonly string[]): Value[] {
  return path.reduce((values, name) => gather(values, (value) => select(flow, value, name)), owners);
}

/** A field of a foreign struct is what the code stored there, or else a term that says it stored nothing. */
export function foreignField(flow: Flow, owner: Value, name: string, reader?: Site): Value[] {
  if (!isMadeHere(owner)) return [memberOf(owner, name)];
  const read = (): Value[] => storedIn(flow, owner, name, reader);
  return isWrittenBy(flow, name, reader) ? read() : flow.remember(flow.tableOf(owner), name, read);
}

/** A read in a function that also writes the field may see less than other reads do. */
function isWrittenBy({ graph }: Flow, name: string, reader: Site | undefined): boolean {
  return reader !== undefined && graph.fieldWrites.get(name).some(({ func }) => func === reader.func);
}

function storedIn(flow: Flow, owner: Value, name: string, reader: Site | undefined): Value[] {
  const unset = [memberOf(owner, name)];
  const given =
    owner.kind === "instance" && owner.node.kind === "Composite" ? elementNamed(owner.node, name) : undefined;
  const initial = given && owner.kind === "instance" && owner.frame ? flow.values(given, owner.frame) : unset;
  // Options are put together before they are handed over, so writes replace one another.
  const writes = writesTo(flow, owner, name).map(({ write, frame }) => ({ write, frame, owner, precedes: true }));
  return settle(
    flow,
    initial,
    reader ? writes.filter(({ write }) => write.func !== reader.func || write.offset <= reader.node.start) : writes,
    UNKNOWN_TYPE,
    reader,
  );
}

/** Whether a value is a struct that the code makes, or a part of one. */
export function isMadeHere(value: Value): boolean {
  return value.kind === "instance" || (value.kind === "member" && isMadeHere(value.of));
}

function elementNamed({ elements }: Composite, name: string): Expr | undefined {
  return elements.find(({ key }) => key?.kind === "Ident" && key.name === name)?.value;
}

function declaredField(flow: Flow, owner: Value, field: StructField, reader: Site | undefined): Value[] {
  if (isNil(owner)) return [];
  const read = (): Value[] => {
    const outside = fromOutside(flow, owner.type, field);
    if (
      outside &&
      isSaturated(outside.values, field.type) &&
      !flow.graph.fieldWrites.get(field.name).some(({ source }) => source.kind === "address") &&
      owner.kind !== "instance"
    )
      return outside.values;
    const initial = firstValues(flow, owner, field);
    const writes = writesTo(flow, owner, field.name);
    if (outside?.replaces) return settle(flow, outside.values, writes, field.type, reader);
    const values = settle(flow, initial, writes, field.type, reader);
    // A value that a flag gives is not second-guessed because a file could give it too.
    const isSet = values.length > 0 && values.every(({ taint }) => taint.settings.length > 0);
    return outside && !isSet ? [...values, ...outside.values] : values;
  };
  const table = owner.kind === "instance" ? flow.tableOf(owner) : flow.table;
  return typed(isWrittenBy(flow, field.name, reader) ? read() : flow.remember(table, field.field, read), field.type);
}

function firstValues(flow: Flow, owner: Value, field: StructField): Value[] {
  if (owner.kind !== "instance") return everGiven(flow, owner.type, field);
  const own = givenBy(flow, owner.node, owner.frame, owner.type, field);
  // An empty struct is often made only for another to be copied into it.
  const decl = declOf(owner.type);
  const isBlank = owner.node.kind !== "Composite" || owner.node.elements.length === 0;
  const isCopy = isBlank && decl && flow.graph.overwritten.has(decl);
  return isCopy ? [...own, ...declaredField(flow, unknown(owner.type), field, undefined)] : own;
}

/** What a decoder or a library that reads struct tags may put into a field. */
function fromOutside(flow: Flow, owner: Type, field: StructField): { values: Value[]; replaces: boolean } | undefined {
  const setting = taggedSetting(flow, field);
  if (setting) return { values: setting, replaces: true };
  const decl = declOf(owner);
  const isConverted = !field.field.tag && isOnlyConverted(flow, owner, field);
  if (!field.field.tag && !isConverted && !(decl && flow.graph.decoded.has(decl))) return undefined;
  if (
    flow.checker.types.underlying(field.type).kind === "struct" &&
    field.type.kind !== "pointer" &&
    !flow.models.isData(field)
  )
    return undefined;
  const isConfiguration =
    !flow.models.isData(field) &&
    (isConverted ||
      (decl && flow.graph.decoded.get(decl)) ||
      looksLikeConfiguration(decl?.name ?? "", field.scope.file.package.name));
  const taint = isConfiguration ? { settings: [`the configuration field ${field.name}`], unsure: true } : UNTAINTED;
  return { values: [unknown(field.type, taint)], replaces: false };
}

/** A report on a configuration is run-time data. */
function looksLikeConfiguration(typeName: string, packageName: string): boolean {
  return /Config|Options|Settings/i.test(`${typeName} ${packageName}`) && !/Report|Status|Result/.test(typeName);
}

/** Generated code, which is not read, fills the internal form of a configuration. Nothing else then sets its fields. */
function isOnlyConverted({ graph }: Flow, owner: Type, { name, scope }: StructField): boolean {
  return (
    !graph.literals.get(typeKey(owner)).some(({ node }) => elementNamed(node, name)) &&
    !graph.fieldWrites.has(name) &&
    scope.file.package.files.some(({ path }) => path.endsWith("zz_generated.deepcopy.go"))
  );
}

/** What the place that makes a struct gives to one field. */
function givenBy(flow: Flow, node: Site["node"], frame: Frame | undefined, owner: Type, field: StructField): Value[] {
  if (node.kind === "Composite" && frame) {
    const isPositional = node.elements[0] && !node.elements[0].key;
    const position = isPositional
      ? flow.checker.types.fieldsOf(owner).findIndex(({ name }) => name === field.name)
      : -1;
    const given = elementNamed(node, field.name) ?? node.elements[position]?.value;
    if (given) return flow.values(given, frame);
  }
  return zeroOf(flow, field.type, field.field.name ?? field.field.type, undefined);
}

/** What any struct of this type is given, for when it is not known which one is meant. */
function everGiven(flow: Flow, owner: Type, field: StructField): Value[] {
  const decl = declOf(owner);
  const literals = decl ? flow.graph.literals.get(typeKey(owner)) : [];
  // `return T{}, err` makes nothing that is used.
  const filled = literals.filter((site) => site.node.elements.length > 0 || !isErrorResult(flow, site));
  const given = new Map(filled.map((site) => [site, givenBy(flow, site.node, flow.frameOf(site.func), owner, field)]));
  const values = ofRunning(given, (site) => runs(flow, site));
  if (!decl || !flow.graph.incoming.has(decl)) return [unknown(field.type)];
  const isZeroed = literals.length === 0 || flow.graph.zeroed.has(decl);
  return isZeroed ? [...values, ...zeroOf(flow, field.type, field.field.name ?? field.field.type, undefined)] : values;
}

function isErrorResult(flow: Flow, { func, node }: Site): boolean {
  return flow.checker.bodyOf(func).returns.some(({ results }) => results.length > 1 && results[0] === node);
}

/** The assignments to a field of this value. */
export function writesTo(flow: Flow, owner: Value, name: string): PlacedWrite[] {
  const writes = candidateWrites(flow, owner.type, name);
  flow.memo.spend(writes.length >> 3);
  const placed: PlacedWrite[] = [];
  for (const write of writes) {
    const { func, target } = write;
    if (owner.kind === "instance" && isOthersOption(flow, owner, func)) continue;
    const frames = target.kind === "Selector" ? framesOfUse(flow, owner, { func, node: target.base }, name) : [];
    for (const frame of frames) placed.push({ write, frame, owner, precedes: isSetUp(owner, write) });
  }
  return placed;
}

const candidates = new WeakMap<Graph, Map<string, Write[]>>();

/** The assignments to fields of this name, but for those whose declared types show that they are another struct's. */
function candidateWrites(flow: Flow, owner: Type, name: string): readonly Write[] {
  const { graph, checker } = flow;
  const all = graph.fieldWrites.get(name);
  if (all.length < 4 || !nameOf(owner)) return all;
  const known = candidates.getOrInsertComputed(graph, () => new Map<string, Write[]>());
  const key = `${typeKey(owner)} ${name}`;
  return known.getOrInsertComputed(key, () =>
    all.filter(
      ({ func, target }) => target.kind === "Selector" && mayHold(flow, checker.typeOf(target.base, func), owner, name),
    ),
  );
}

/** Whether a write stands in the function that makes the struct, right where it is being set up. */
function isSetUp(owner: Value, write: Write): boolean {
  return (
    owner.kind === "instance" &&
    owner.frame?.func === write.func &&
    !isWithin(write.func.parent, write.func) &&
    write.offset > owner.node.start &&
    write.func.name !== "main"
  );
}

/** The calls of a foreign method on this value, such as a setter. */
export function callsOn(flow: Flow, owner: Value, name: string): { call: Call; frame: Frame }[] {
  return writtenCallsOn(flow, owner, name).filter(({ outcome }) => outcome.level !== NO);
}

/** The same, with those that do not run, and why. */
export function writtenCallsOn(
  flow: Flow,
  owner: Value,
  name: string,
): { call: Call; frame: Frame; outcome: Verdict }[] {
  return gather(flow.graph.foreignCalls.get(name), ({ func, node: call }) => {
    const frames =
      call.callee.kind === "Selector" ? framesOfUse(flow, owner, { func, node: call.callee.base }, name) : [];
    return frames.map((frame) => {
      const running = writerRuns(flow, owner, func);
      return { call, frame, outcome: running.level === NO ? running : judgeSite(flow, { func, node: call }, frame) };
    });
  });
}
