// A literal may name a field of an embedded struct directly: `T{Name: x}` then stands for `T{Base: Base{Name: x}}`.
import type { Composite, Ident } from "../syntax/ast.ts";
import type { DeclaredTypes, StructField } from "./declared.ts";
import type { Type } from "./type.ts";

type Element = Composite["elements"][number];

/** Adds to a struct's literal those that it implies for its embedded fields, and gives them with their types. */
export function spellOutEmbedded(types: DeclaredTypes, literal: Composite, type: Type): Map<Composite, Type> {
  const implied = new Map<Composite, Type>();
  const { start, end } = literal;
  // Go does not promote a key through a pointer.
  for (const part of types.fieldsOf(type).filter((one) => !one.field.name && one.type.kind !== "pointer")) {
    const isWritten = literal.elements.some(({ key }) => key?.kind === "Ident" && key.name === part.name);
    const elements = isWritten ? [] : literal.elements.filter((element) => mayBelongTo(part, element, types, type));
    if (elements.length === 0) continue;
    const value: Composite = { kind: "Composite", start, end, type: undefined, elements };
    const key: Ident = { kind: "Ident", start, end: start, name: part.name, symbol: null };
    literal.elements.push({ key, value });
    implied.set(value, part.type);
  }
  return implied;
}

/** A field that is not declared in what is read may be that of any foreign struct that is embedded. */
function mayBelongTo(part: StructField, { key }: Element, types: DeclaredTypes, owner: Type): boolean {
  if (key?.kind !== "Ident") return false;
  const member = types.member(owner, key.name);
  const vias = member.kind === "foreign" ? member.vias : [member.via];
  return vias.some(([first]) => first === part.name);
}
