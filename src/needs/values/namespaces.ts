// Which namespace a request goes to.

import { isSame } from "../../go/flow/aliases.ts";
import { callsOn, foreignField, isMadeHere } from "../../go/flow/fields.ts";
import { isNil, unknown, type Value } from "../../go/flow/value.ts";
import { lastName } from "../../go/types/symbols.ts";
import { declOf, type Type } from "../../go/types/type.ts";
import type { Scope } from "../../model/need.ts";
import type { Reader } from "../reader.ts";
import { typeResource } from "./objects.ts";
import { argOf, fieldOf, isResult, isUnset, pathOf, textsOf, typeName } from "./terms.ts";

const STEPS_FOR_NAME = 300;
const WATCHED_TYPE: Type = { kind: "foreign", path: "", name: "watched namespace", args: [] };
/** The namespace of whichever object is being reconciled. */
const WATCHED = unknown(WATCHED_TYPE);

export const CLUSTER: Scope = { kind: "cluster" };
export const UNKNOWN_SCOPE: Scope = { kind: "unknown" };
const WATCHED_SCOPE: Scope = { kind: "watched" };

export function inNamespace(name: string): Scope {
  return { kind: "namespace", name };
}

/** The pod's own namespace. */
export function ownNamespace({ flow }: Reader): Scope {
  const name = flow.settings.track("namespace", (launch) => launch?.files[NAMESPACE_FILE]);
  return name === undefined ? UNKNOWN_SCOPE : inNamespace(name);
}

export const NAMESPACE_FILE = "/var/run/secrets/kubernetes.io/serviceaccount/namespace";

/** The namespace of an object, a key or a reconcile request. */
export function namespaceOf(reader: Reader, owner: Value): Value[] {
  const table = owner.kind === "instance" ? owner.frame?.memo : undefined;
  const find = (): Value[] => findNamespace(reader, owner);
  return table && owner.kind === "instance"
    ? reader.flow.remember(table, `namespace ${owner.node.start}`, find)
    : find();
}

function findNamespace(reader: Reader, owner: Value): Value[] {
  const { flow } = reader;
  if (isNil(owner)) return [];
  if (isResult(owner, "ObjectKeyFromObject"))
    return argOf(flow, owner, 0).flatMap((object) => namespaceOf(reader, object));
  if (owner.kind === "member" && (owner.name === "ObjectMeta" || owner.name === "NamespacedName") && !isMadeHere(owner))
    return namespaceOf(reader, owner.of);
  const isOwnKind = declOf(owner.type) !== undefined && typeResource(reader, owner.type)?.namespaced === true;
  const isRequest =
    typeName(owner) === "Request" && pathOf(owner).includes("controller-runtime") && owner.kind !== "instance";
  const fallback = isOwnKind || isRequest ? WATCHED : unknown(undefined, owner.taint.unsure ? owner.taint : undefined);
  if (!isMadeHere(owner)) return [fallback];
  const metadata = foreignField(flow, owner, "ObjectMeta");
  const stored = [
    ...callsOn(flow, owner, "SetNamespace").flatMap(({ call, frame }) => flow.values(call.args[0], frame)),
    ...foreignField(flow, owner, "Namespace"),
    ...metadata.flatMap((one) => (isMadeHere(one) ? fieldOf(flow, [one], "Namespace") : namespaceOf(reader, one))),
  ].filter((value) => !isUnset(value));
  const values = stored.length > 0 ? stored : fetchedWith(reader, owner).flatMap((key) => namespaceOf(reader, key));
  return values.length > 0 ? values : [fallback];
}

/** The keys with which an empty object is read, in the function that makes it. It is then in their namespace. */
function fetchedWith({ flow }: Reader, object: Value): Value[] {
  const frame = object.kind === "instance" ? object.frame : undefined;
  if (!frame) return [];
  const reads = flow.checker.bodyOf(frame.func).calls.filter(({ callee }) => lastName(callee) === "Get");
  return reads.flatMap(({ args: [, key, into] }) => {
    const fills = flow.values(into, frame).some((value) => isSame(value, object));
    return fills
      ? flow
          .values(key, frame)
          .filter(
            (value) =>
              !isResult(value, "ObjectKeyFromObject") || !argOf(flow, value, 0).some((one) => isSame(one, object)),
          )
      : [];
  });
}

/**
 * The scopes that namespace values stand for. `empty` is what "" means: all namespaces for a list, nothing for a
 * request by name. Where only some of the values are known, those may be mere defaults, so none is trusted.
 */
export function scopesOf({ flow }: Reader, values: Value[], empty: Scope = UNKNOWN_SCOPE): Scope[] {
  if (values.length > 0 && values.every(({ type }) => type === WATCHED_TYPE)) return [WATCHED_SCOPE];
  const names = textsOf(flow, values);
  if (names.length === 0 || names.includes(undefined) || values.some(({ taint }) => taint.unsure))
    return [UNKNOWN_SCOPE];
  if (names.includes("")) return [names.length === 1 ? empty : UNKNOWN_SCOPE];
  // Several names count only if they are the items of one setting.
  const settings = new Set(values.map(({ taint }) => taint.settings.join()));
  const isList = names.length === 1 || (settings.size === 1 && !settings.has("") && !names.includes("default"));
  return isList ? names.map((name) => inNamespace(name ?? "")) : [UNKNOWN_SCOPE];
}

export function objectScopes(reader: Reader, objects: Value[]): Scope[] {
  return scopesOf(
    reader,
    glance(reader, () => objects.flatMap((object) => namespaceOf(reader, object))),
  );
}

/** A namespace or a name that is fixed is found in a few steps. Most are run-time data, and not worth chasing. */
export function glance<T>({ flow }: Reader, look: () => T): T {
  return flow.memo.briefly(STEPS_FOR_NAME, look);
}

/** The name that RBAC sees in a request for this object or key: a string if it is known. */
export function objectName(reader: Reader, objects: Value[]): string | true {
  return objects.length > 3 ? true : glance(reader, () => nameIn(reader, objects));
}

function nameIn(reader: Reader, objects: Value[]): string | true {
  const { flow } = reader;
  const names = objects.flatMap((object): (string | true)[] => {
    if (isResult(object, "ObjectKeyFromObject")) return [objectName(reader, argOf(flow, object, 0))];
    if (object.kind !== "instance") return [true];
    const stored = [
      ...foreignField(flow, object, "Name"),
      ...fieldOf(flow, foreignField(flow, object, "ObjectMeta"), "Name"),
    ];
    return [
      givenName(
        reader,
        stored.filter((value) => !isUnset(value)),
      ),
    ];
  });
  return new Set(names).size === 1 ? (names[0] ?? true) : true;
}

export function givenName({ flow }: Reader, values: Value[]): string | true {
  const [name, ...others] = textsOf(flow, values);
  return name && others.length === 0 && !name.includes("<") ? name : true;
}
