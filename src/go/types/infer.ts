import type { Call } from "../syntax/ast.ts";
import type { Checker } from "./checker.ts";
import type { Func, Site, TypeParam } from "./symbols.ts";
import { type Bindings, pointee, type Type } from "./type.ts";

/** The type arguments of a call to a generic function: those written, then those that its arguments imply. */
export function inferBindings(checker: Checker, generic: Func, { func, node: call }: Site<Call>): Bindings {
  const { types } = checker;
  const bindings = new Map<TypeParam, Type>();

  const unify = (pattern: Type, actual: Type): void => {
    if (actual.kind === "unknown") return;
    if (pattern.kind === "param") {
      if (pattern.param.owner === generic && !bindings.has(pattern.param)) bindings.set(pattern.param, actual);
    } else if (pattern.kind === "pointer") unify(pattern.element, pointee(actual));
    else if (pattern.kind === "slice" || pattern.kind === "map") unify(pattern.element, checker.elementType(actual));
    else if (pattern.kind === "named" || pattern.kind === "foreign") {
      const bare = pointee(actual);
      for (const [index, arg] of ("args" in bare ? bare.args : []).entries())
        if (pattern.args[index]) unify(pattern.args[index], arg);
    } else if (pattern.kind === "func" && actual.kind === "func") {
      const theirs = [...actual.node.params, ...actual.node.results];
      for (const [index, ours] of [...pattern.node.params, ...pattern.node.results].entries())
        if (theirs[index])
          unify(
            types.resolve(ours.type, pattern.scope),
            types.resolve(theirs[index].type, actual.scope, actual.bindings),
          );
    }
  };

  for (const [index, written] of (call.callee.kind === "Index" ? call.callee.indices : []).entries()) {
    const param = generic.typeParams[index];
    if (param) bindings.set(param, types.resolve(written, func));
  }
  const params = generic.signature?.params ?? [];
  for (const [index, arg] of call.args.entries()) {
    const declared = (params[index] ?? params.at(-1))?.type;
    const one = declared?.kind === "Ellipsis" && !call.spread ? declared.element : declared;
    if (one) unify(types.resolve(one, generic), checker.typeOf(arg, func));
  }
  // A constraint such as `PT interface{ *T }` ties two parameters: either gives the other.
  for (const param of generic.typeParams) {
    const core = pointerIn(checker, { kind: "param", param });
    const bound = bindings.get(param);
    const target = core?.kind === "param" ? bindings.get(core.param) : undefined;
    if (core && bound) unify(core, (bound.kind === "param" && pointerIn(checker, bound)) || pointee(bound));
    else if (target) bindings.set(param, { kind: "pointer", element: target });
  }
  return bindings;
}

/** The `T` of a constraint that holds `*T`. */
function pointerIn({ types }: Checker, constrained: Type): Type | undefined {
  const core = types.fieldsOf(constrained).find(({ field, type }) => !field.name && type.kind === "pointer");
  return core && pointee(core.type);
}
