// Who puts each finalizer on, and who can take it off, as one install sees it.
import type { Catalog } from "../../kube/catalog.ts";
import { groupOf, textsAt } from "../../kube/object.ts";
import type { Permission } from "../../kube/request.ts";
import { memoize, uniqueBy } from "../../model/collections.ts";
import { type Finalized, type FinalizerUse, isSave, mayRemove } from "../../model/finalizer.ts";
import type { Manifest } from "../../model/install.ts";
import type { Location, RelatedLocation } from "../../model/location.ts";
import type { ProgramNeeds } from "../../model/need.ts";
import type { Survey } from "../../model/survey.ts";

/** A finalizer on a known kind, and the line of Go or YAML that puts it there. */
export interface Added extends Finalized {
  group: string;
  resource: string;
  location: Location;
}

/** Those that Kubernetes removes by itself. */
const BUILT_IN = /^(kubernetes|orphan|foregroundDeletion)$|^([\w.-]+\.)?(kubernetes|k8s)\.io(\/|$)/;

function isBuiltIn(finalizer = ""): boolean {
  return BUILT_IN.test(finalizer);
}

/** What a program adds under its settings. */
export const addsOf = memoize((program: ProgramNeeds): (FinalizerUse & Added)[] =>
  program.finalizers.filter(
    (use): use is FinalizerUse & Added =>
      use.action === "add" && use.gate.state !== "off" && use.resource !== undefined && !isBuiltIn(use.finalizer),
  ),
);

/** The lines that can remove a finalizer under a program's settings, leaving out those whose kind is not known. */
export function removalsOf(program: ProgramNeeds, added: Finalized = {}): FinalizerUse[] {
  return program.finalizers.filter((use) => use.resource && use.gate.state !== "off" && mayRemove(use, added));
}

/** The ways by which a deleted object loses its finalizer. Where a deletion branch was found, no other counts. */
export function onDeletion<T extends { removal: FinalizerUse }>(ways: T[]): T[] {
  const branches = ways.filter(({ removal }) => removal.cleanup);
  return branches.length > 0 ? branches : ways;
}

export function resourceOf({ object }: Manifest, catalog: Catalog): Pick<Added, "group" | "resource"> | undefined {
  const found = catalog.byKind(groupOf(object.apiVersion), object.kind);
  return found && { group: found.group, resource: found.plural };
}

/** The finalizers that a manifest ships with. */
export function writtenOn(manifest: Manifest, catalog: Catalog): Added[] {
  const kind = resourceOf(manifest, catalog);
  return textsAt(manifest.object, "metadata", "finalizers").flatMap((finalizer, index) =>
    kind && !isBuiltIn(finalizer)
      ? {
          ...kind,
          finalizer,
          // Finding the line may render the chart again.
          get location() {
            return manifest.locate(["metadata", "finalizers", index]);
          },
        }
      : [],
  );
}

/** Every program that was analysed, under each of its launches. */
export const programsOf = memoize(({ workloads, unlinked = [] }: Survey): ProgramNeeds[] =>
  uniqueBy([...workloads, ...unlinked], ({ finalizers }) => finalizers),
);

/** The requests that may save a change of finalizers: the next one in its function, or else any that could. */
export function savesOf({ needs }: ProgramNeeds, use: FinalizerUse): Permission[] {
  const saves = needs.filter((need) => need.gate.state !== "off" && isSave(need, use));
  const here = use.chain.at(-1);
  const distanceOf = ({ chain }: (typeof saves)[number]): number => {
    const step = chain.find((one) => one.file === here?.file && one.function === here.function);
    return step && step.line >= use.location.line ? step.line - use.location.line : Number.POSITIVE_INFINITY;
  };
  const nearest = Math.min(...saves.map(distanceOf));
  return saves.filter((need) => distanceOf(need) === nearest);
}

export function kindName({ group = "", resource = "" }: Finalized, catalog: Catalog): string {
  return catalog.byPlural(group, resource)?.kind || resource;
}

/** "a Widget", "an Ingress". */
export function an(kind: string): string {
  return `${/^([AEIO]|U(?!s))/i.test(kind) ? "an" : "a"} ${kind}`;
}

/** "finalizer example.com/cleanup", or "a finalizer" if its name is not known. */
export function finalizerName({ finalizer }: Finalized): string {
  return finalizer ? `finalizer ${finalizer}` : "a finalizer";
}

export function addedAt(added: Added, catalog: Catalog): RelatedLocation {
  return { ...added.location, message: `puts ${finalizerName(added)} on ${kindName(added, catalog)}` };
}

export function removedAt({ location }: FinalizerUse): RelatedLocation {
  return { ...location, message: "takes it off" };
}
