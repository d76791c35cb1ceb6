// Finds the structs that a decoder may fill, whose fields then hold more than the code assigns to them.
import type { Call } from "../syntax/ast.ts";
import type { Checker } from "../types/checker.ts";
import { type Func, funcText, lastName, type Site, type TypeDecl } from "../types/symbols.ts";
import { declOf, type Type } from "../types/type.ts";

const DECODERS = /Unmarshal|Decode|^Process|^Parse|Merge|^Load|^Bind|^Read|^Set(Defaults)?$|^Copy|^FromUnstructured/;
const FROM_OUTSIDE = /\b(os|ioutil)\.ReadFile\(|\.DecodeFile\(|\[\]byte\(os\.Getenv\(/;

export class Decoding {
  constructor(
    private readonly checker: Checker,
    /** Each such type, and whether it holds the program's configuration. */
    private readonly decoded: Map<TypeDecl, boolean>,
  ) {}

  /** Notes one argument of a call to foreign code. */
  given(name: string, type: Type, caller: Func): void {
    if (type.kind === "pointer" && DECODERS.test(name)) this.mark(type, readsConfiguration(caller));
  }

  /** Inside a helper that decodes into anything, the type is not to be seen, so it is taken from each call. */
  called(helper: Func, { func, node }: Site<Call>): void {
    if (!takesAnything(helper) || !/Unmarshal|Decode/.test(funcText(helper))) return;
    const written = node.callee.kind === "Index" ? node.callee.indices : [];
    const types = [
      ...written.map((argument) => this.checker.types.resolve(argument, func)),
      ...node.args.map((arg) => this.checker.typeOf(arg, func)).filter(({ kind }) => kind === "pointer"),
    ];
    for (const type of types) this.mark(type, readsConfiguration(func) || readsConfiguration(helper));
  }

  private mark(type: Type, isConfiguration: boolean): void {
    const decl = declOf(type) ?? declOf(this.checker.elementType(type));
    const known = decl && this.decoded.get(decl);
    if (!decl || known === true || known === isConfiguration) return;
    this.decoded.set(decl, isConfiguration);
    for (const field of this.checker.types.fieldsOf({ kind: "named", decl, args: [] }))
      if (/^[A-Z]/.test(field.name)) this.mark(field.type, isConfiguration);
  }
}

function takesAnything({ typeParams, signature }: Func): boolean {
  const params = signature?.params ?? [];
  return typeParams.length > 0 || params.some(({ type }) => type.kind === "InterfaceType" || lastName(type) === "any");
}

/** Whether a call fills its argument from the program's configuration. */
export function decodesConfiguration({ func, node }: Site<Call>): boolean {
  return /Unmarshal|Decode/.test(lastName(node.callee) ?? "") && readsConfiguration(func);
}

function readsConfiguration(func: Func): boolean {
  const { name, signature } = func;
  if (FROM_OUTSIDE.test(funcText(func))) return true;
  const words = [name, ...(signature?.params ?? []).map((param) => param.name?.name)].join();
  return /(config|settings|options)\w*(file|path)|(load|read|parse|decode)\w*config/i.test(words);
}
