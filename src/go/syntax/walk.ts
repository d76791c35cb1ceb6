import type { Field, Node } from "./ast.ts";

type Visit = (child: Node) => void;

/**
 * Visits a node's children in source order. A selector's name is no child, nor are the names of functions, fields
 * and parameters; those that a statement declares are. A type that several fields share is visited once.
 */
export function forEachChild(node: Node, visit: Visit): void {
  switch (node.kind) {
    case "Ident":
    case "Literal":
    case "Branch":
      return;
    case "Selector":
      visit(node.base);
      return;
    case "Call":
      visit(node.callee);
      each(node.args, visit);
      return;
    case "Assign":
      each(node.left, visit);
      each(node.right, visit);
      return;
    case "Block":
      each(node.statements, visit);
      return;
    case "Unary":
      visit(node.operand);
      return;
    case "Binary":
      visit(node.left);
      visit(node.right);
      return;
    case "Composite":
      if (node.type) visit(node.type);
      for (const { key, value } of node.elements) {
        if (key) visit(key);
        visit(value);
      }
      return;
    case "ExprStmt":
      visit(node.expr);
      return;
    case "Return":
      each(node.results, visit);
      return;
    case "FuncType":
      eachType(node.params, visit);
      eachType(node.results, visit);
      return;
    case "StructType":
    case "InterfaceType":
      eachType(node.fields, visit);
      return;
    case "TypeSpec":
      visit(node.name);
      eachType(node.typeParams, visit);
      visit(node.type);
      return;
    case "FuncDecl":
      if (node.receiver) visit(node.receiver.type);
      eachType(node.typeParams, visit);
      each([node.type, node.body()], visit);
      return;
    default:
      each(childrenOf(node), visit);
  }
}

/** The rarer kinds, for which making a list costs little. */
function childrenOf(node: Node): (Node | undefined)[] {
  // biome-ignore format: a table
  switch (node.kind) {
    case "If": return [node.init, node.condition, node.body, node.otherwise];
    case "Index": return [node.base, ...node.indices];
    case "FuncLit": return [node.type, node.body];
    case "Slice": return [node.base, node.low, node.high, node.max];
    case "TypeAssert": return [node.base, node.type];
    case "ArrayType": return [node.length, node.element];
    case "Ellipsis": case "ChanType": return [node.element];
    case "MapType": return [node.key, node.value];
    case "Send": return [node.channel, node.value];
    case "Deferred": return [node.call];
    case "Labeled": return [node.statement];
    case "Case": return [...node.values, ...node.statements];
    case "Switch": return [node.init, node.tag, ...node.cases];
    case "TypeSwitch": return [node.init, node.binding, node.subject, ...node.cases];
    case "SelectCase": return [node.operation, ...node.statements];
    case "Select": return node.cases;
    case "For": return [node.init, node.condition, node.post, node.body];
    case "Range": return [node.key, node.value, node.collection, node.body];
    case "ValueSpec": return [...node.names, node.type, ...node.values];
    default: return [];
  }
}

function each(nodes: (Node | undefined)[], visit: Visit): void {
  for (const node of nodes) if (node) visit(node);
}

function eachType(fields: Field[], visit: Visit): void {
  let previous: Node | undefined;
  for (const { type } of fields) {
    if (type !== previous) visit(type);
    previous = type;
  }
}
