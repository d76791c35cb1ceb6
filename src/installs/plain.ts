import { posix } from "node:path";
import { type KubeObject, listAt, textAt } from "../kube/object.ts";
import { isBinding, isRole } from "../kube/validation.ts";
import type { Install } from "../model/install.ts";
import { accountOf, isWorkload, podPathOf, runsAsNode, WORKLOAD_LINE } from "../model/pods.ts";
import { binds, isSelfContained } from "./completeness.ts";
import { readManifests } from "./manifests.ts";
import { settleNamespace } from "./namespace.ts";
import { foldersAbove, isUnder, type Repository } from "./repository.ts";
import { type InstallSource, type ReadContext, type Reading, unreadable } from "./source.ts";

/**
 * Finds the YAML that is applied as it stands. A file that holds a workload and its RBAC is an install; other
 * workloads make one with the folder that holds their RBAC. In `kustomized` folders, those others are patches.
 */
export function findPlainInstalls(repository: Repository, files: string[], kustomized: Set<string>): InstallSource[] {
  const parsed = new Map<string, ReturnType<typeof readManifests>>();
  const parse = (file: string): ReturnType<typeof readManifests> =>
    parsed.getOrInsertComputed(file, () => readManifests(repository.read(file) ?? "", file));
  const objectsIn = (file: string): KubeObject[] => parse(file).manifests.map(({ object }) => object);
  // A file that does not parse is kept, so that the fault is reported and the install does not just vanish.
  const isBroken = (file: string): boolean => parse(file).problems.length > 0;
  const hasWorkload = (file: string): boolean => {
    const text = repository.read(file) ?? "";
    return (
      text.includes("containers") && WORKLOAD_LINE.test(text) && (objectsIn(file).some(namesImage) || isBroken(file))
    );
  };
  const hasBinding = (file: string): boolean => repository.read(file)?.includes("roleRef") === true;
  const running = new Set(files.filter(hasWorkload));
  const passive = files.filter((file) => !running.has(file) && !kustomized.has(posix.dirname(file)));
  const bindsAny = (file: string, workloads: KubeObject[]): boolean =>
    hasBinding(file) && objectsIn(file).some((object) => workloads.some((workload) => binds(object, workload)));
  const workloadsIn = (file: string): KubeObject[] => objectsIn(file).filter(isWorkload);

  const whole = [...running].filter((file) => isSelfContained(objectsIn(file)) || (hasBinding(file) && isBroken(file)));
  const sources = whole.map((file): InstallSource => {
    const own = new Set(objectsIn(file).map(identityOf));
    const beside = passive.filter((other) => posix.dirname(other) === posix.dirname(file));
    const additions = beside.filter(
      (other) =>
        bindsAny(other, workloadsIn(file)) &&
        !objectsIn(other).some((object) => isBinding(object) && own.has(identityOf(object))),
    );
    const roles = additions.length > 0 ? beside.filter((other) => objectsIn(other).some(isRole)) : [];
    return { kind: "yaml", path: file, files: [...new Set([file, ...additions, ...roles])] };
  });

  const workloadFolders = new Set([...running].map(posix.dirname));
  /** The folder's own files, and those of subfolders that run nothing themselves. */
  const supportIn = (folder: string): string[] =>
    passive.filter(
      (file) =>
        isUnder(file, folder) &&
        foldersAbove(file).find((above) => above === folder || workloadFolders.has(above)) === folder,
    );
  const folders = new Map<string, Set<string>>();
  for (const file of running) {
    if (whole.includes(file) || kustomized.has(posix.dirname(file))) continue;
    const workloads = workloadsIn(file);
    const [own = ".", parent = "."] = foldersAbove(file);
    for (const folder of parent === "." ? [own] : [own, parent]) {
      const support = supportIn(folder).filter((other) => folder !== "." || !other.includes("/"));
      const neighbours = [...running].filter((other) => posix.dirname(other) === folder);
      const granting = [file, ...support, ...neighbours].filter((other) => bindsAny(other, workloads));
      // An account that is shipped but never bound, or a node, is as much part of the install.
      const belongs =
        folder === own &&
        [...support, ...neighbours].some(hasBinding) &&
        workloads.some(
          (workload) => runsAsNode(workload) || [file, ...support].flatMap(objectsIn).some(isAccountOf(workload)),
        );
      if (granting.length === 0 && !belongs) continue;
      const lenders = granting.some((other) => !running.has(other)) ? [] : granting.slice(0, 1);
      folders.set(folder, new Set([...(folders.get(folder) ?? []), file, ...support, ...lenders]));
      break;
    }
  }
  return [
    ...sources,
    ...[...folders].map(([path, members]): InstallSource => ({ kind: "yaml", path, files: [...members].sort() })),
  ];
}

/** A workload that names no image is a patch, or a skeleton for a program to complete. */
function namesImage(object: KubeObject): boolean {
  const pod = podPathOf(object);
  return (
    pod !== undefined && listAt(object, ...pod, "spec", "containers").some((container) => textAt(container, "image"))
  );
}

function identityOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.name}`;
}

function isAccountOf(workload: KubeObject): (object: KubeObject) => boolean {
  return (object) => identityOf(object) === `ServiceAccount/${accountOf(workload)}`;
}

/** Reads files that need no tool. `textOf` gives each file's YAML. */
export function readPlain(
  { kind, path, files }: InstallSource,
  context: ReadContext,
  textOf: (file: string) => string | undefined = (file) => context.repository.read(file),
): Reading {
  const read = files.map((file) => readManifests(textOf(file) ?? "", file));
  const manifests = read.flatMap((each) => each.manifests);
  const problems = read.flatMap((each) => each.problems);
  if (manifests.length === 0) {
    const [first] = problems;
    const remedy = "Pass a chart, a kustomization, an OLM bundle, or YAML that holds the workload and its RBAC.";
    return unreadable(
      path,
      first?.location.file ?? path,
      first?.message ?? "it holds no Kubernetes objects",
      remedy,
      first?.location.line,
    );
  }
  const assumptions = files.length > 1 && files[0] === path ? [`It is applied with ${files.slice(1).join(", ")}.`] : [];
  const install: Install = {
    kind,
    path,
    ...settleNamespace(manifests, context),
    partial: problems.length > 0,
    assumptions,
  };
  return { installs: [install], problems };
}
