// Which Go source is read, and which is left to the library models.

import type { CallbackPolicy } from "../go/flow/graph-builder.ts";
import type { GoPackage } from "../go/program/package.ts";
import type { ReadingPolicy } from "../go/types/names.ts";
import { type Func, textOf } from "../go/types/symbols.ts";
import { pointee, type Type } from "../go/types/type.ts";
import { groupBy } from "../model/collections.ts";
import { isModelled, LIBRARIES } from "./libraries/index.ts";

const USES_CLIENT = /^(k8s\.io\/client-go|sigs\.k8s\.io\/controller-runtime)(\/|$)/;
const META = "k8s.io/apimachinery/pkg/apis/meta/v1";
/** Generated code that is large and makes no requests. */
const BOILERPLATE =
  /(^|\/)(zz_generated[._](deepcopy|openapi|conversion|defaults)[^/]*|[^/]*generated\.deepcopy|openapi_generated|[^/]*\.pb)\.go$/;

export function isStandard(importPath: string): boolean {
  return !/^[^/]*\./.test(importPath);
}

export function mayLeadToRequests(importPath: string): boolean {
  return /k8s\.io\/|knative\.dev\/|\/clientset\b/.test(importPath) || isModelled(importPath);
}

function isGeneratedClient({ generator }: GoPackage): boolean {
  return generator !== undefined;
}

/** A helper may declare a client interface of its own, and then shows only by the options that it passes. */
function usesClient({ imports, files }: GoPackage): boolean {
  return (
    imports.some((path) => USES_CLIENT.test(path)) ||
    (imports.includes(META) && files.some(({ text }) => /\.(Get|List|Create|Update|Patch|Delete)Options\{/.test(text)))
  );
}

/** The `Items` of a `PodList` are `Pod`s. */
function itemsOfList(owner: Type, name: string): Type | undefined {
  const list = name === "Items" ? pointee(owner) : undefined;
  if (list?.kind !== "foreign" || !/.List$/.test(list.name)) return undefined;
  return { kind: "slice", element: { ...list, name: list.name.slice(0, -"List".length) } };
}

export function readingPolicy(isOwn: (importPath: string) => boolean): ReadingPolicy {
  return {
    mayRead: (path) => isOwn(path) || (!isStandard(path) && !isModelled(path)),
    // Of a vendor folder, only what may make requests itself is worth the time.
    reads: (found) => !found.vendored || (!isGeneratedClient(found) && usesClient(found)),
    readsOnlyTypes: isGeneratedClient,
    foreignField: itemsOfList,
    readsFile: ({ path }) => !BOILERPLATE.test(path),
  };
}

const CALLED = groupBy(
  LIBRARIES.flatMap(({ callbacks = {} }) => Object.entries(callbacks)),
  ([name]) => name,
);

function isCalled(name: string, method: Func): boolean {
  const patterns = CALLED.get(name);
  if (!patterns || !method.signature) return false;
  const signature = textOf({ func: method, node: method.signature })
    .replace(/^[^(]*/, "")
    .replace(/\s+/g, " ");
  return patterns.some(([, pattern]) => pattern.test(signature));
}

export const CALLBACKS: CallbackPolicy = {
  isCalled,
  isKnown: (path) =>
    isStandard(path) ||
    (isModelled(path) && !path.startsWith("k8s.io/apiserver")) ||
    /log|zap|yaml|json|spew|cmp|prometheus|errors|mergo|spf13/.test(path),
};
