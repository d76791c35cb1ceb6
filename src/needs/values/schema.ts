// Groups, kinds and resources as the code spells them: GroupVersionKind, GroupVersionResource and their relatives.
import { select } from "../../go/flow/fields.ts";
import { constant, unknown, type Value } from "../../go/flow/value.ts";
import { groupOf } from "../../kube/object.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { resourcesOf } from "./objects.ts";
import { argOf, isResult, isUnset, parentOf, textsOf } from "./terms.ts";

type Part = "Group" | "Kind" | "Resource";

/** The object that a value describes, as in `obj.GroupVersionKind()` or `apiutil.GVKForObject(obj, scheme)`. */
function described({ flow }: Reader, value: Value): Value[] | undefined {
  if (isResult(value, "GVKForObject", "GroupVersionKindFor", "ObjectKinds")) return argOf(flow, value, 0);
  const parent = parentOf(value);
  if (value.kind === "member" && value.name === "[]" && parent && isResult(parent, "ObjectKinds"))
    return argOf(flow, parent, 0);
  if (!parent || !isResult(value, "GroupVersionKind")) return undefined;
  return [isResult(parent, "GetObjectKind") ? (parentOf(parent) ?? parent) : parent];
}

/** One part of a group-version-kind or its like. */
export function partOf(reader: Reader, value: Value, part: Part): Value[] {
  const { flow, kinds, module } = reader;
  const objects = described(reader, value);
  if (objects)
    return resourcesOf(reader, objects).map((target) =>
      known(target && { Group: target.group, Kind: target.kind, Resource: target.plural }[part]),
    );
  if (value.kind === "foreign")
    return [
      known(
        part === "Group"
          ? kinds.ofPackage(value.path, module)
          : value.name.match(/^(\w+?)(GroupVersionKind|GVK)$/)?.[1],
      ),
    ];
  if (value.kind !== "result") {
    const values = value.kind === "member" && !isUnset(value) ? mapped(reader, value, part) : select(flow, value, part);
    return values.map((one) => (isUnset(one) ? constant("") : one));
  }
  const { name } = value.callee;
  const parent = parentOf(value);
  if (name === `With${part}`) return argOf(flow, value, 0);
  if (parent && /^(With(Kind|Resource|Version)|Group(Version|Kind|Resource))$/.test(name))
    return partOf(reader, parent, part);
  if (name === "FromAPIVersionAndKind" && part === "Kind") return argOf(flow, value, 1);
  if (name === "FromAPIVersionAndKind" || name === "ParseGroupVersion")
    return groupsOfApiVersion(reader, argOf(flow, value, 0));
  // An API package's own helpers: `v1.Resource("widgets")`, `v1.Kind("Widget")`.
  if (value.callee.kind === "foreign" && (name === "Resource" || name === "Kind"))
    return name === part
      ? argOf(flow, value, 0)
      : [known(part === "Group" ? kinds.ofPackage(value.callee.path, module) : undefined)];
  return [unknown()];
}

/** A part of what a REST mapper answers, as in `mapping.Resource`. */
function mapped(reader: Reader, value: Value, part: Part): Value[] {
  const mapping = parentOf(value);
  return mapping && isResult(mapping, "RESTMapping") && part !== "Resource"
    ? argOf(reader.flow, mapping, 0).flatMap((kind) => partOf(reader, kind, part))
    : [unknown()];
}

function known(text: string | undefined): Value {
  return text === undefined ? unknown() : constant(text);
}

/** The groups of `apiVersion` strings, also where they are put together or printed from a GroupVersion. */
export function groupsOfApiVersion(reader: Reader, values: Value[]): Value[] {
  return values.flatMap((value) => {
    const parent = parentOf(value);
    if (value.kind === "constant") return [constant(groupOf(String(value.value)))];
    if (parent && isResult(value, "String", "Identifier")) return partOf(reader, parent, "Group");
    if (value.kind !== "text") return [unknown()];
    const start = value.parts
      .slice(
        0,
        Math.max(
          0,
          value.parts.findIndex((part) => typeof part !== "string"),
        ),
      )
      .join("");
    return [start.includes("/") ? constant(groupOf(start)) : unknown()];
  });
}

/** The resources named by each pairing of a group with a kind or a plural. */
export function paired(
  reader: Reader,
  groups: Value[],
  names: Value[],
  part: "Kind" | "Resource",
): (Target | undefined)[] {
  const { flow, kinds } = reader;
  const find = (group: string | undefined, name: string | undefined): Target | undefined => {
    if (!name) return undefined;
    return part === "Kind" ? kinds.ofKind(group, name) : kinds.ofPlural(group, name);
  };
  const allGroups = textsOf(flow, groups);
  return textsOf(flow, names).flatMap((name) => {
    if (allGroups.length <= 1) return [find(allGroups[0], name)];
    // Rows of a table come apart into all groups and all names, so keep the pairs that are known to exist.
    const existing = find(undefined, name);
    if (existing && allGroups.includes(existing.group)) return [existing];
    const served = allGroups.map((group) => find(group, name)).filter((target) => target?.namespaced !== undefined);
    return served.length > 0 ? served : [undefined];
  });
}

export function kindTargets(reader: Reader, values: Value[]): (Target | undefined)[] {
  return values.flatMap((value) => {
    const objects = described(reader, value);
    return objects
      ? resourcesOf(reader, objects)
      : paired(reader, partOf(reader, value, "Group"), partOf(reader, value, "Kind"), "Kind");
  });
}

export function resourceTargets(reader: Reader, values: Value[]): (Target | undefined)[] {
  return values.flatMap((value) => {
    const mapping = value.kind === "member" ? value.of : value;
    if (isResult(mapping, "RESTMapping", "UnsafeGuessKindToResource"))
      return kindTargets(reader, argOf(reader.flow, mapping, 0));
    // An API package's own variable, such as `WidgetGVR`, is named for its type.
    const kind = value.kind === "foreign" && /^(\w+?)(GVR|GroupVersionResource)$/.exec(value.name)?.[1];
    if (kind) return [reader.kinds.ofType(value.path, kind, reader.module)];
    const targets = paired(reader, partOf(reader, value, "Group"), partOf(reader, value, "Resource"), "Resource");
    const origin = value.kind === "instance" && value.frame ? { func: value.frame.func, node: value.node } : undefined;
    return targets.map((target) => target && { ...target, origin });
  });
}
