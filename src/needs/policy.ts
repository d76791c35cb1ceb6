// Which Go source is read, and which is left to the library models.
import type { CallbackPolicy } from "../go/flow/graph-builder.ts";
import type { GoPackage } from "../go/program/package.ts";
import type { ReadingPolicy } from "../go/types/names.ts";
import { isModelled, LIBRARIES } from "./libraries/index.ts";

const USES_CLIENT = /^(k8s\.io\/client-go|sigs\.k8s\.io\/controller-runtime)(\/|$)/;
/** Generated code that is large and makes no requests. */
const BOILERPLATE =
  /(^|\/)(zz_generated[._](deepcopy|openapi|conversion|defaults)[^/]*|[^/]*generated\.deepcopy|openapi_generated|[^/]*\.pb)\.go$/;

export function isStandard(importPath: string): boolean {
  return !importPath.split("/", 1)[0]?.includes(".");
}

function isGeneratedClient({ generator }: GoPackage): boolean {
  return generator !== undefined;
}

export function readingPolicy(isOwn: (importPath: string) => boolean): ReadingPolicy {
  return {
    mayRead: (path) => isOwn(path) || (!isStandard(path) && !isModelled(path)),
    // Of a vendor folder, only what may make requests itself is worth the time.
    reads: (found) =>
      !found.vendored || (!isGeneratedClient(found) && found.imports.some((path) => USES_CLIENT.test(path))),
    readsOnlyTypes: isGeneratedClient,
    readsFile: ({ path }) => !BOILERPLATE.test(path),
  };
}

export const CALLBACKS: CallbackPolicy = {
  names: new Set(LIBRARIES.flatMap(({ callbacks }) => callbacks ?? [])),
  matters: (path) => /k8s\.io\/|knative\.dev\/|\/clientset\b/.test(path) || isModelled(path),
  isKnown: (path) =>
    isStandard(path) ||
    (isModelled(path) && !path.startsWith("k8s.io/apiserver")) ||
    /log|zap|yaml|json|spew|cmp|prometheus|errors|mergo|spf13/.test(path),
};
