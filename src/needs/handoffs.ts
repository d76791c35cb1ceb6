// A client that is handed to a library with no model may be used for anything.

import type { Graph } from "../go/flow/graph.ts";
import type { Value } from "../go/flow/value.ts";
import type { Call, Composite, Expr } from "../go/syntax/ast.ts";
import type { Checker } from "../go/types/checker.ts";
import { type Func, lastName, type Site } from "../go/types/symbols.ts";
import { nameOf } from "../go/types/type.ts";
import { isModelled } from "./libraries/index.ts";
import { isStandard } from "./policy.ts";
import type { Probe } from "./probe.ts";
import { clientsOf } from "./values/clients.ts";
import { GENERATED_CLIENT, GENERATED_INFORMER } from "./values/clientsets.ts";
import { isElsewhere } from "./values/clusters.ts";
import { glance } from "./values/namespaces.ts";
import { isResult, isUnset, pathOf, typeName } from "./values/terms.ts";

const MAY_BE_CLIENT = /client|mgr|manager|kube|k8s|config|cfg|reader|^cs?$|^cli?$|^r$/i;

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
  const receiver =
    callee.kind === "method" && callee.member.kind === "foreign" && callee.member.vias.every((via) => via.length === 0)
      ? callee.receiver
      : undefined;
  return receiver && nameOf(receiver)?.path;
}

function isOutside(path: string | undefined): path is string {
  return (
    path !== undefined &&
    !isStandard(path) &&
    !isModelled(path) &&
    !GENERATED_CLIENT.test(path) &&
    !GENERATED_INFORMER.test(path) &&
    !/log|zap|samber\/lo$/.test(path)
  );
}

export function possibleHandoffs(checker: Checker, graph: Graph): Site<Call | Composite>[] {
  const sites = [...graph.foreignCalls.entries(), ...graph.literals.entries()].flatMap(
    ([, some]): readonly Site<Call | Composite>[] => some,
  );
  const mayBeClient = (operand: Expr, func: Func): boolean => {
    if (!MAY_BE_CLIENT.test(lastName(operand.kind === "Call" ? operand.callee : operand) ?? "")) return false;
    const type = checker.types.underlying(checker.typeOf(operand, func));
    return type.kind === "foreign"
      ? /k8s|kube|client/.test(type.path)
      : ["unknown", "interface", "param"].includes(type.kind);
  };
  return sites.filter(
    (site) =>
      isOutside(packageOf(checker, site)) && operandsOf(site.node).some((operand) => mayBeClient(operand, site.func)),
  );
}

function isClient(probe: Probe, value: Value): boolean {
  if (isUnset(value) || isElsewhere(probe, value)) return false;
  const path = pathOf(value);
  if (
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
