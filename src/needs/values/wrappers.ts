import { type Func, lastName } from "../../go/types/symbols.ts";

/** Whether this is a method of the project's own wrapper of a client, which takes an object and then options. */
export function wrapsClient({ owner, name, signature }: Func): boolean {
  const [, object, ...rest] = signature?.params ?? [];
  const isVerb = owner !== undefined && /\.(List|Watch|Create|Update|Patch|Delete)$/.test(name);
  return isVerb && /^Object(List)?$/.test(lastName(object?.type) ?? "") && rest.at(-1)?.type.kind === "Ellipsis";
}
