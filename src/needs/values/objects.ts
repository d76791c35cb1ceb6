// Which API resource a Go value is an object of.

import { frameOfUse } from "../../go/flow/aliases.ts";
import { lookUp } from "../../go/flow/collections.ts";
import { callsOn, foreignField } from "../../go/flow/fields.ts";
import { constant, isNil, type Result, type Value } from "../../go/flow/value.ts";
import { declOf, nameOf, type Type, typeKey } from "../../go/types/type.ts";
import { pluralOf } from "../../kube/catalog.ts";
import type { Target } from "../probe.ts";
import type { Reader } from "../reader.ts";
import { typedClientOf } from "./clientsets.ts";
import { decodedResources } from "./manifests.ts";
import { groupsOfApiVersion, kindTargets, paired, resourceTargets } from "./schema.ts";
import { argOf, fieldOf, isResult, isUnset, lineage, parentOf, pathOf } from "./terms.ts";

type Found = (Target | undefined)[];

/** Functions that give back the object that they are passed, a copy of it, or its items. */
const PASS_THROUGH = new Set([
  "ApplyConfigurationFromUnstructured",
  "Accessor",
  "ExtractList",
  "ToUnstructured",
  "ValueOf",
  "TypeOf",
  "Indirect",
  "AsPartialObjectMetadata",
]);
const SAME_AS_RECEIVER = /^(Interface|Elem|Type|Addr|UnstructuredContent|NewEmptyInstance|With[A-Z]\w*)$/;

export function typeResource({ kinds, module }: Reader, type: Type): Target | undefined {
  const name = nameOf(type);
  return name && !isGeneric(type) ? kinds.ofType(name.path, name.name, module) : undefined;
}

/** For a type that is known to be an API object, since it goes to a client, the group of its package is enough. */
function presumedResource({ kinds, module }: Reader, { type, kind }: Value): Target | undefined {
  const name = kind === "instance" && !isGeneric(type) ? nameOf(type) : undefined;
  const group = name && !name.path.endsWith("/meta/v1") ? kinds.ofPackage(name.path, module) : undefined;
  if (!name || group === undefined) return undefined;
  const singular = name.name.replace(/List$/, "");
  return (
    kinds.ofKind(group, singular) ??
    (group.endsWith(".k8s.io")
      ? { group, kind: singular, plural: pluralOf(singular), namespaced: undefined }
      : undefined)
  );
}

export function isUnstructured(type: Type): boolean {
  return /^Unstructured(List)?$/.test(nameOf(type)?.name ?? "");
}

/** Whether objects of this type carry their kind as data. */
function isGeneric(type: Type): boolean {
  return isUnstructured(type) || /^PartialObjectMetadata(List)?$/.test(nameOf(type)?.name ?? "");
}

/** One entry for each thing that the values may be, with undefined where the kind is not known. */
export function resourcesOf(reader: Reader, values: Value[]): Found {
  // An object may take its kind from another, and that one from the first.
  const { flow } = reader;
  return values.flatMap((value) =>
    flow.memo.get<Found>(flow.table, value, { cycle: [], cut: [undefined] }, () => resourceOf(reader, value)),
  );
}

function resourceOf(reader: Reader, value: Value): Found {
  const declared = typeResource(reader, value.type) ?? presumedResource(reader, value);
  const origin = value.kind === "instance" && value.frame ? { func: value.frame.func, node: value.node } : undefined;
  if (declared) return [{ ...declared, origin }];
  if (isNil(value) || (value.kind === "instance" && value.zero && !isGeneric(value.type))) return [];
  const set = value.kind === "instance" || value.kind === "result" ? kindsSetOn(reader, value) : [];
  if (set.length > 0) return set.map((target) => target && { origin, ...target });
  if (value.kind === "result") return resultResource(reader, value);
  const isItem = value.kind === "member" && /^(\[\]|Items|Object|ObjectMeta)$/.test(value.name);
  if (isItem) return resourcesOf(reader, [value.of]);
  if (value.kind === "collection") return kindsInMap(reader, [value]);
  // A method of a struct that embeds both is looked for in each, and only a TypeMeta that is written tells anything.
  if (/^(Object|Type)Meta$/.test(nameOf(value.type)?.name ?? "")) return [];
  // A struct that stands in for another project's type gets its kind wherever one is made.
  const literals =
    value.kind === "unknown" && declOf(value.type) ? reader.flow.graph.literals.get(typeKey(value.type)) : [];
  return literals.length > 0
    ? resourcesOf(
        reader,
        literals.flatMap((site) => reader.flow.valuesAt(site)),
      )
    : [undefined];
}

function resultResource(reader: Reader, value: Result): Found {
  const { flow, kinds, module } = reader;
  const { callee } = value;
  const parent = parentOf(value);
  if (PASS_THROUGH.has(callee.name) || (callee.name === "New" && pathOf(value) === "reflect"))
    return resourcesOf(reader, argOf(flow, value, 0));
  if (callee.kind === "foreign")
    return [
      callee.path.includes("applyconfiguration")
        ? kinds.ofType(callee.path, `${callee.name.replace(/^Extract/, "")}ApplyConfiguration`, module)
        : undefined,
    ];
  if (!parent) return [undefined];
  if (SAME_AS_RECEIVER.test(callee.name)) return resourcesOf(reader, [parent]);
  if (callee.name === "New" && value.call.args.length === 1) return kindTargets(reader, argOf(flow, value, 0));
  if (/^(Universal)?Decode$|^Decode/.test(callee.name)) return decodedResources(reader, argOf(flow, value, 0));
  // What a dynamic client, a typed client or a lister returned.
  const dynamic = lineage(parent).find((link) => isResult(link, "Resource", "ForResource"));
  if (dynamic) return resourceTargets(reader, argOf(flow, dynamic, 0));
  return [
    lineage(parent)
      .map((link) => typedClientOf(reader, link)?.target)
      .find(Boolean),
  ];
}

/** The kinds that the code gives to an unstructured or metadata-only object. */
function kindsSetOn(reader: Reader, value: Value): Found {
  const { flow } = reader;
  const given = (owner: Value, setter: string): Value[] =>
    callsOn(flow, owner, setter).flatMap(({ call, frame }) => flow.values(call.args[0], frame));
  const viaObjectKind = callsOn(flow, value, "GetObjectKind").flatMap(({ call, frame }) => flow.values(call, frame));
  const whole = [value, ...viaObjectKind].flatMap((owner) => given(owner, "SetGroupVersionKind"));
  if (whole.length > 0) return kindTargets(reader, whole);
  if (value.kind !== "instance") return [];
  const stored = (name: string): Value[] =>
    [...foreignField(flow, value, name), ...fieldOf(flow, [value], "TypeMeta", name)].filter((one) => !isUnset(one));
  const kinds = [...given(value, "SetKind"), ...stored("Kind")];
  if (kinds.length > 0)
    return paired(
      reader,
      groupsOfApiVersion(reader, [...given(value, "SetAPIVersion"), ...stored("APIVersion")]),
      kinds,
      "Kind",
    );
  const content = [...given(value, "SetUnstructuredContent"), ...stored("Object")];
  return content.length > 0 ? resourcesOf(reader, content) : filledFrom(reader, value);
}

function kindsInMap(reader: Reader, maps: Value[]): Found {
  const entry = (key: string): Value[] => lookUp(reader.flow, maps, [constant(key)]);
  return paired(reader, groupsOfApiVersion(reader, entry("apiVersion")), entry("kind"), "Kind");
}

/** An empty object may be filled by converting another, or by decoding a manifest into it. */
function filledFrom(reader: Reader, value: Value): Found {
  const { flow } = reader;
  const sources = (name: string, target: number): Value[] =>
    flow.graph.foreignCalls.get(name).flatMap(({ func, node }) => {
      const given = node.args.at(target);
      const place = given?.kind === "Unary" ? given.operand : given;
      const into = place?.kind === "Selector" && place.name.name === "Object" ? place.base : given;
      const frame = into && frameOfUse(flow, value, { func, node: into });
      if (!frame) return [];
      return node.args.length === 1 && node.callee.kind === "Selector"
        ? flow.values(node.callee.base, frame)
        : flow.values(node.args[0], frame);
    });
  const encoded = [
    ...sources("Unmarshal", 1),
    ...sources("Decode", -1),
    ...callsOn(flow, value, "UnmarshalJSON").flatMap(({ call, frame }) => flow.values(call.args[0], frame)),
  ];
  return [
    ...resourcesOf(reader, sources("Convert", 1)),
    ...(encoded.length > 0 ? decodedResources(reader, encoded) : []),
  ];
}
