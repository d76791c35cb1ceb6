// A client that is handed to a library with no model may be used for anything.

import type { Graph } from "../go/flow/graph.ts";
import type { Value } from "../go/flow/value.ts";
import type { Call, Composite, Expr } from "../go/syntax/ast.ts";
import type { Checker } from "../go/types/checker.ts";
import type { StructField } from "../go/types/declared.ts";
import { libraryBehind } from "../go/types/library.ts";
import { type Func, lastName, type Site } from "../go/types/symbols.ts";
import { declOf, nameOf, type Type } from "../go/types/type.ts";
import { isModelled } from "./libraries/index.ts";
import { isStandard } from "./policy.ts";
import type { Probe } from "./probe.ts";
import { clientsOf } from "./values/clients.ts";
import { GENERATED_CLIENT, GENERATED_INFORMER } from "./values/clientsets.ts";
import { isElsewhere } from "./values/clusters.ts";
import { glance } from "./values/namespaces.ts";
import { isResult, isUnset, parentOf, pathOf, typeName } from "./values/terms.ts";

const MAY_BE_CLIENT = /client|mgr|manager|kube|k8s|config|cfg|reader|^cs?$|^cli?$|^r$/i;
const MAKES_CLIENTS =
  /^k8s\.io\/client-go\/(dynamic|informers|metadata|rest)|controller-runtime(\/pkg\/(client|manager))?$/;
/** Methods that lead from a client to a part of it, such as `CoreV1` and then `Pods`. */
const NARROWS = /^(?!Get)\w*(V\d\w*|s)$|^(Status|SubResource|Resource|Namespace|RESTClient)$/;

function operandsOf(node: Call | Composite): Expr[] {
  return node.kind === "Call" ? node.args : node.elements.map(({ value }) => value);
}

/** The package of the function, the method or the literal, as far as declared types tell. */
function packageOf(checker: Checker, { func, node }: Site<Call | Composite>): string | undefined {
  if (node.kind === "Composite") {
    const type = checker.typeOf(node, func);
    return type.kind === "foreign" ? type.path : undefined;
  }
  const callee = checker.calleeOf(node, func);
  if (callee.kind === "foreign") return callee.path;
  if (callee.kind === "value") return libraryBehind(checker, node.callee, func);
  const receiver =
    callee.kind === "method" && callee.member.kind === "foreign" && callee.member.vias.every((via) => via.length === 0)
      ? callee.receiver
      : undefined;
  return receiver?.kind === "unknown" ? libraryBehind(checker, node.callee, func) : receiver && nameOf(receiver)?.path;
}

function isOutside(path: string | undefined): path is string {
  return (
    path !== undefined &&
    !isStandard(path) &&
    !isModelled(path) &&
    !GENERATED_CLIENT.test(path) &&
    !GENERATED_INFORMER.test(path) &&
    !/log|zap|samber\/lo$|\/kong$/.test(path)
  );
}

export function possibleHandoffs(checker: Checker, graph: Graph): Site<Call | Composite>[] {
  const outside = new Map<string | undefined, boolean>();
  const goesOutside = (path: string | undefined): boolean => outside.getOrInsertComputed(path, () => isOutside(path));
  const mayHandOff = (site: Site<Call | Composite>): boolean =>
    operandsOf(site.node).length > 0 &&
    goesOutside(packageOf(checker, site)) &&
    operandsOf(site.node).some((operand) => mayBeClient(checker, operand, site.func));
  return [...graph.foreignCalls.entries(), ...graph.valueCalls.entries(), ...graph.literals.entries()].flatMap(
    ([, sites]: [unknown, readonly Site<Call | Composite>[]]) => sites.filter(mayHandOff),
  );
}

/** Tracing every argument would take too long, so its type, its maker or its name must speak for it first. */
function mayBeClient(checker: Checker, operand: Expr, func: Func): boolean {
  const declared = checker.typeOf(operand, func);
  const type = checker.types.underlying(declared);
  if (type.kind === "struct") return holdsClient(checker, declared);
  const origin = libraryBehind(checker, operand, func) ?? "";
  if (MAKES_CLIENTS.test(origin) || GENERATED_CLIENT.test(origin)) return true;
  if (!MAY_BE_CLIENT.test(lastName(operand.kind === "Call" ? operand.callee : operand) ?? "")) return false;
  return type.kind === "foreign"
    ? /k8s|kube|client/.test(type.path)
    : ["unknown", "interface", "param"].includes(type.kind);
}

/** A reconciler that embeds its client, or hands it out, is as good as one. */
function holdsClient({ types }: Checker, type: Type): boolean {
  const isClientField = ({ field, type: held }: StructField): boolean =>
    !field.name && nameOf(held)?.name === "Client" && MAKES_CLIENTS.test(nameOf(held)?.path ?? "");
  return types.fieldsOf(type).some(isClientField) || declOf(type)?.methods.has("GetClient") === true;
}

function isClient(probe: Probe, value: Value): boolean {
  const isError = value.kind === "result" && value.index > 0;
  if (isError || isUnset(value) || isElsewhere(probe, value)) return false;
  const path = pathOf(value);
  const parent = parentOf(value);
  const step = value.kind === "result" ? value.callee.name : "";
  if (parent && NARROWS.test(step) && isClient(probe, parent)) return true;
  if (
    (declOf(value.type) && holdsClient(probe.flow.checker, value.type)) ||
    /InformerFactory/.test(`${step} ${typeName(value)}`) ||
    clientsOf(probe, [value]).length > 0 ||
    isResult(value, "NewManager", "GetConfigOrDie", "InClusterConfig", "BuildConfigFromFlags")
  )
    return true;
  if (isResult(value, "GetConfig")) return value.call.args.length === 0;
  return (
    GENERATED_CLIENT.test(path) ||
    path === "k8s.io/client-go/dynamic" ||
    (path === "k8s.io/client-go/rest" && typeName(value) === "Config") ||
    (path.includes("controller-runtime") && typeName(value) === "Manager")
  );
}

export function handoff(probe: Probe): void {
  const { flow, frame, node } = probe;
  const isGiven = operandsOf(node).some((operand) =>
    glance(probe, () => flow.values(operand, frame)).some((value) => isClient(probe, value)),
  );
  if (isGiven && !probe.name.startsWith("NewForConfig"))
    probe.unresolved(
      `it hands a client to ${packageOf(flow.checker, { func: frame.func, node })}, whose requests are not known`,
    );
}
