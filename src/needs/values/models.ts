// What value flow needs to know about Kubernetes libraries.

import type { Flow, Models } from "../../go/flow/flow.ts";
import { concatenate } from "../../go/flow/operators.ts";
import { constant, memberOf, type Result, unknown, unknownSetting, type Value } from "../../go/flow/value.ts";
import type { GoModule } from "../../go/program/module.ts";
import { declOf, nameOf, type Type } from "../../go/types/type.ts";
import type { Kinds } from "../kinds/kinds.ts";
import type { Reader } from "../reader.ts";
import { CONTROLLER_RUNTIME } from "./caches.ts";
import { featureGate, ownFeatureGate } from "./feature-gates.ts";
import { foreignSetting } from "./foreign-settings.ts";
import { LIBRARY_FLAGS } from "./library-flags.ts";
import { decodesTo } from "./manifests.ts";
import { NAMESPACE_FILE, namespaceOf } from "./namespaces.ts";
import { typeResource } from "./objects.ts";
import { partOf } from "./schema.ts";
import { setHas } from "./sets.ts";
import { argOf, isResult, lineage, parentOf, pathOf, typeName } from "./terms.ts";

/** Types that hold what the cluster says, and the members of theirs that say which object is meant. */
const DATA_TYPES =
  /^(k8s\.io\/api\/|k8s\.io\/apimachinery\/pkg\/apis\/meta\/v1|time\.|sigs\.k8s\.io\/controller-runtime.*\.Result$)/;
const IDENTIFYING =
  /^(GetNamespace|Name|GetName|Items|Rules|RoleRef|Verbs|Resources|APIGroups|Object|APIVersion|TypeMeta|GroupVersionKind|GetObjectKind|UnstructuredContent|DeepCopy\w*|\w*Finalizers)$/;

const CONSTANTS: Record<string, string> = {
  NamespaceAll: "",
  AllNamespaces: "",
  NamespaceNone: "",
  NamespaceDefault: "default",
  NamespaceSystem: "kube-system",
  NamespacePublic: "kube-public",
  NamespaceNodeLease: "kube-node-lease",
  ObjectNameField: "metadata.name",
  VerbAll: "*",
  APIGroupAll: "*",
  ResourceAll: "*",
  ResourcePods: "pods",
  ResourceServices: "services",
  ResourceSecrets: "secrets",
  ResourceConfigMaps: "configmaps",
  LeasesResourceLock: "leases",
  ConfigMapsResourceLock: "configmaps",
  EndpointsResourceLock: "endpoints",
  ConfigMapsLeasesResourceLock: "configmapsleases",
  EndpointsLeasesResourceLock: "endpointsleases",
};

export function kubernetesModels(kinds: Kinds, module: GoModule): Models {
  const readerOf = (flow: Flow): Reader => ({ flow, kinds, module });
  const isObject = (type: Type): boolean => {
    const { path = "", name = "" } = nameOf(type) ?? {};
    const decl = declOf(type);
    if (path.startsWith(CONTROLLER_RUNTIME)) return name === "Object";
    const mayBeOne = decl ? kinds.isApiPackage(decl.file.package) : path.startsWith("k8s.io/api/");
    return mayBeOne && kinds.ofType(path, name, module) !== undefined;
  };
  const schemaPart =
    (part: "Group" | "Kind" | "Resource") =>
    (flow: Flow, owners: Value[]): Value[] | undefined => {
      const reader = readerOf(flow);
      if (part === "Kind" && owners.every(({ type }) => typeResource(reader, type)))
        return owners.map(({ type }) => constant(typeResource(reader, type)?.kind ?? ""));
      const isSchema = (owner: Value): boolean =>
        owner.kind === "foreign" || (owner.kind === "result" && !isResult(owner, "RESTMapping"));
      return owners.some(isSchema) ? owners.flatMap((owner) => partOf(reader, owner, part)) : undefined;
    };
  return {
    name({ path, name }) {
      if (path === "net/http" && name.startsWith("Method")) return [constant(name.slice(6).toUpperCase())];
      if (!/k8s\.io\//.test(path) && name !== "GroupName") return undefined;
      const text =
        name === "GroupName"
          ? kinds.ofPackage(path, module)
          : Object.hasOwn(CONSTANTS, name)
            ? CONSTANTS[name]
            : undefined;
      return text === undefined ? undefined : [constant(text)];
    },
    result: (flow, term) => resultOf(readerOf(flow), term),
    switchAt: ownFeatureGate,
    settingBehind: foreignSetting,
    hasType: (flow, value, type) => decodesTo(readerOf(flow), value, type),
    fields: {
      ...LIBRARY_FLAGS,
      Namespace: (flow, owners) =>
        owners.some(isOptions) ? undefined : owners.flatMap((owner) => namespaceOf(readerOf(flow), owner)),
      ObjectMeta: (_, owners) =>
        owners.some(({ kind }) => kind === "instance")
          ? undefined
          : owners.map((owner) => memberOf(owner, "ObjectMeta")),
      // Code that asks what it may do before it acts does not count on being allowed.
      Allowed: () => [unknownSetting("an access review")],
      APIVersion(flow, owners) {
        const groups = owners.map(({ type }) => typeResource(readerOf(flow), type)?.group);
        return groups.includes(undefined)
          ? undefined
          : groups.map((group) => (group ? concatenate([`${group}/`, unknown()]) : constant("v1")));
      },
      Group: schemaPart("Group"),
      Kind: schemaPart("Kind"),
      Resource: schemaPart("Resource"),
    },
    readsSettings: /Getenv|LookupEnv|\.Allowed\b|serviceaccount\/namespace/,
    neverNil: /^Get(APIReader|Client|Cache|EventRecorder(For)?|RESTMapper)$/,
    isDataType: isObject,
    isForeignData(owner, member) {
      const { path = "", name = "" } = nameOf(owner) ?? {};
      const holdsData = (!declOf(owner) && DATA_TYPES.test(`${path}.${name}`)) || isObject(owner);
      return holdsData && !IDENTIFYING.test(member) && !name.endsWith("Options");
    },
    isData: ({ field, scope }) => field.tag?.includes("json:") === true && kinds.isApiPackage(scope.file.package),
  };
}

function isOptions(owner: Value): boolean {
  return owner.type.kind === "foreign" && owner.type.name.endsWith("Options");
}

function resultOf(reader: Reader, term: Result): Value[] | undefined {
  const { flow } = reader;
  const owner = parentOf(term);
  const own = (): Value[] => flow.settings.file([constant(NAMESPACE_FILE)], false);
  switch (term.callee.name) {
    case "GetNamespace":
      return owner && namespaceOf(reader, owner);
    case "Has":
      return setHas(flow, term);
    case "Enabled":
      return owner && isResult(owner, "V") ? [unknownSetting("the log level")] : featureGate(reader, term);
    case "Name": {
      const reflected = lineage(term).find((link) => isResult(link, "TypeOf"));
      return (
        reflected && argOf(flow, reflected, 0).map((value) => (typeName(value) ? constant(typeName(value)) : unknown()))
      );
    }
    case "String":
      return owner?.kind === "constant" ? [owner] : undefined;
    case "Namespace":
      if (pathOf(term) === "knative.dev/pkg/system")
        return flow.settings.environment(constant("SYSTEM_NAMESPACE"), false);
      // A kubeconfig loader's `Namespace()` falls back to the pod's.
      return owner && term.call.args.length === 0 && pathOf(owner).endsWith("/clientcmd")
        ? term.index === 0
          ? own()
          : [unknown()]
        : undefined;
    default:
      return undefined;
  }
}
