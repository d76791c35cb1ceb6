import { inferBindings } from "../types/infer.ts";
import type { TypeParam } from "../types/symbols.ts";
import { bindingsOf, paramsIn, substitute, type Type, typeKey } from "../types/type.ts";
import { receiversOf } from "./calls.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { callersOf } from "./parameters.ts";
import { unknown, type Value } from "./value.ts";

/** What a type may be once its type parameters are replaced by what this frame's callers give. */
export function concreteTypes(flow: Flow, type: Type, frame: Frame): Type[] {
  const [param] = paramsIn(type);
  const bound = param ? boundTypes(flow, param, frame).filter((one) => paramsIn(one).length === 0) : [];
  if (!param || bound.length === 0) return [type];
  // Only the first parameter is tried in full, since the others mostly go with it.
  const others = paramsIn(type).flatMap((other) => {
    const [only, second] = other === param ? [] : boundTypes(flow, other, frame);
    return only && !second ? [[other, only] as const] : [];
  });
  return bound.map((one) => substitute(type, new Map([[param, one], ...others])));
}

export function unknownOf(flow: Flow, type: Type, frame: Frame): Value[] {
  return concreteTypes(flow, type, frame).map((one) => unknown(one));
}

function boundTypes(flow: Flow, param: TypeParam, frame: Frame): Type[] {
  if (frame.outer) return boundTypes(flow, param, frame.outer);
  return flow.memo.get<Type[]>(frame.memo, param, { cycle: [], cut: [] }, () => {
    const { owner } = param;
    const types = frame.call
      ? givenByCall(flow, param, frame)
      : owner.kind === "func"
        ? callersOf(flow, owner).callers.flatMap(({ func, node }) =>
            givenByCall(flow, param, flow.frameOf(func).enter(node, owner, undefined)),
          )
        : givenByLiterals(flow, param);
    return [...new Map(types.map((type) => [typeKey(type), type])).values()];
  });
}

function givenByCall(flow: Flow, param: TypeParam, { func, call }: Frame): Type[] {
  if (!call) return [];
  const { node, caller } = call;
  if (param.owner.kind === "func") {
    const bound = inferBindings(flow.checker, func, { func: caller.func, node }).get(param);
    return bound ? concreteTypes(flow, bound, caller) : [];
  }
  const callee = flow.checker.calleeOf(node, caller.func);
  const written =
    callee.kind === "func"
      ? [callee.bindings.get(param)]
      : receiversOf(flow, node, caller).map(({ type }) => bindingsOf(type).get(param));
  const types = written.flatMap((type) => (type ? concreteTypes(flow, type, caller) : []));
  return types.length > 0 ? types : givenByLiterals(flow, param);
}

/** The arguments that a generic type gets wherever a value of it is made. */
function givenByLiterals(flow: Flow, param: TypeParam): Type[] {
  if (param.owner.kind !== "type") return [];
  return flow.graph.literals.get(typeKey({ kind: "named", decl: param.owner, args: [] })).flatMap(({ func, node }) => {
    const bound = bindingsOf(flow.checker.typeOf(node, func)).get(param);
    return bound ? concreteTypes(flow, bound, flow.frameOf(func)) : [];
  });
}
