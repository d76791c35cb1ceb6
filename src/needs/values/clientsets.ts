// The shape that client-gen, informer-gen and lister-gen give to every API, built in or not.
import type { Result, Value } from "../../go/flow/value.ts";
import { pluralOf } from "../../kube/catalog.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { lineage, parentOf, pathOf, typeName } from "./terms.ts";

const GROUP_ACCESSOR = /^[A-Z]\w*V\d+((alpha|beta)\d+)?$/;
const VERSION = /^V\d+((alpha|beta)\d+)?$/;
export const GENERATED_CLIENT = /\/typed\/|\/clientset(\/|$)|\/versioned(\/|$)|k8s\.io\/client-go\/kubernetes$/;
export const GENERATED_INFORMER = /\/(informers?|listers?|externalversions)(\/|$)/;

export interface TypedClient {
  target: Target | undefined;
  /** The call that chose the resource and took the namespace, if it was traced that far. */
  accessor: Result | undefined;
}

/** What a value such as `clientset.AppsV1().Deployments(ns)`, or its informer or lister, is for. */
export function typedClientOf(reader: Reader, value: Value): TypedClient | undefined {
  const { kinds, module } = reader;
  const links = lineage(value);
  const isGenerated = (path: string): boolean => GENERATED_CLIENT.test(path) || GENERATED_INFORMER.test(path);
  const paths = links.map(pathOf);
  const hint = paths.find(isGenerated) ?? paths.find((path) => /client/.test(path));
  const parent = parentOf(value);
  if (value.kind === "result" && parent && value.call.args.length <= 1 && /^[A-Z]/.test(value.callee.name)) {
    const group = groupAccessor(parent);
    const isAccessor =
      !GROUP_ACCESSOR.test(value.callee.name) && !/^(RESTClient|Discovery|Lister|Informer)$/.test(value.callee.name);
    if (
      isAccessor &&
      (group !== undefined || (GENERATED_CLIENT.test(pathOf(parent)) && !/[a-z]Interface$/.test(typeName(parent))))
    )
      return { target: kinds.ofClientset(group, value.callee.name, hint, module), accessor: value };
  }
  const kind = /^(\w+?)(Interface|Informer|NamespaceLister|Lister)$/.exec(typeName(value))?.[1];
  if (!kind || !isGenerated(pathOf(value)) || GROUP_ACCESSOR.test(kind) || /^(Generic|SharedIndex|Shared)$/.test(kind))
    return undefined;
  return { target: kinds.ofClientset(undefined, pluralOf(kind), pathOf(value), module), accessor: undefined };
}

/** "AppsV1" for what `AppsV1()` returned, "Apps" for `Apps().V1()`, or the like from a declared type. */
export function groupAccessor(value: Value): string | undefined {
  const name =
    value.kind === "result" && value.callee.kind === "member" && value.call.args.length === 0 ? value.callee.name : "";
  if (GROUP_ACCESSOR.test(name) && !VERSION.test(name)) return name;
  const parent = parentOf(value);
  if (VERSION.test(name))
    return parent?.kind === "result" ? parent.callee.name : parent && pathOf(parent).split("/").at(-1);
  const declared = typeName(value).replace(/(Interface|Client)$/, "");
  if (GROUP_ACCESSOR.test(declared) && /client/.test(pathOf(value))) return declared;
  // `factory.Core().V1()` passed on as a parameter has the type `Interface` of the package informers/core/v1.
  return typeName(value) === "Interface"
    ? /\/(?:informers|externalversions)\/(\w+)\/v\d\w*$/.exec(pathOf(value))?.[1]
    : undefined;
}
