import { posix } from "node:path";
import { type KubeObject, textAt } from "../../kube/object.ts";
import { accountOf, isWorkload, WORKLOAD_LINE } from "../../model/pods.ts";
import { isSelfContained } from "../completeness.ts";
import { readManifests } from "../manifests.ts";
import { isCsvFile } from "../olm.ts";
import type { Repository } from "../repository.ts";
import { withoutSchemas } from "../yaml.ts";
import { closureOf, commentedOut, isKustomizationFile, type Kustomization, Kustomizations } from "./tree.ts";

/** The kustomizations that a user would apply, and every file that some kustomization uses. */
export function findKustomizations(repository: Repository, paths: string[]): { folders: string[]; used: Set<string> } {
  const loader = new Kustomizations(repository);
  const all = paths.filter(isKustomizationFile).flatMap((file) => loader.at(posix.dirname(file)) ?? []);
  const textsOf = (top: Kustomization): string[] =>
    closureOf(top).flatMap(({ resources }) => resources.map((file) => repository.read(file) ?? ""));

  const candidates = all.filter((top) => {
    const texts = textsOf(top);
    // One with a ClusterServiceVersion is the input from which a bundle is generated.
    return (
      top.fields.kind !== "Component" &&
      !repository.filesUnder(posix.join(top.folder, "bases")).some(isCsvFile) &&
      texts.some((text) => text.includes("containers") && WORKLOAD_LINE.test(text)) &&
      (texts.some((text) => text.includes("roleRef")) || closureOf(top).some(({ partial }) => partial)) &&
      !texts.some((text) => text.includes("installModes:") && /^kind: ClusterServiceVersion/m.test(text))
    );
  });
  const included = new Set(
    candidates.flatMap((top) => [
      ...closureOf(top).slice(1),
      ...commentedOut(top, repository).flatMap((path) => loader.at(path) ?? []),
    ]),
  );
  const standsAlone = (top: Kustomization): boolean =>
    isWhole(
      top,
      textsOf(top).flatMap((text) =>
        readManifests(withoutSchemas(text), top.file).manifests.map(({ object }) => object),
      ),
    );
  return {
    folders: candidates.filter((top) => !included.has(top) || standsAlone(top)).map(({ folder }) => folder),
    used: new Set(all.flatMap(({ resources, inputs }) => [...resources, ...inputs])),
  };
}

/** A base that another overlay includes is an install too only if it leaves nothing for that overlay to supply. */
function isWhole({ fields, children }: Kustomization, objects: KubeObject[]): boolean {
  const accounts = objects.filter(({ kind }) => kind === "ServiceAccount").map(({ metadata }) => metadata.name);
  const hasAccounts = objects
    .filter(isWorkload)
    .every((workload) => ["default", ...accounts].includes(accountOf(workload)));
  const isPlaced = textAt(fields, "namespace") !== undefined;
  return (
    hasAccounts && (children.length > 0 ? isPlaced || isSelfContained(objects) : isPlaced && isSelfContained(objects))
  );
}
