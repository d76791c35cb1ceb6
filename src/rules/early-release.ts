import { Catalog } from "../kube/catalog.ts";
import { type Cleanup, type CleanupRequest, type FinalizerUse, isSameKind, mayMatch } from "../model/finalizer.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import type { Rule } from "./rule.ts";
import {
  type Added,
  addedAt,
  addsOf,
  an,
  finalizerName,
  kindName,
  removalsOf,
  removedAt,
} from "./teardown/finalizers.ts";

export const earlyRelease: Rule = draftingRule(
  {
    name: "early-release",
    category: "teardown",
    summary: "A parent whose finalizer is released while a finalized child is neither cleared nor awaited",
  },
  (survey) =>
    survey.workloads.flatMap((workload) =>
      addsOf(workload).flatMap((parent) => {
        const releases = removalsOf(workload, parent).filter(({ cleanup }) => cleanup);
        // Whichever of the parent's finalizers waits for the child holds the parent for that long.
        const cleanups = removalsOf(workload, { ...parent, finalizer: undefined }).flatMap(
          ({ cleanup }) => cleanup ?? [],
        );
        return releases.flatMap((release) =>
          childrenOf(release, workload)
            .filter(({ child }) => !cleanups.some((cleanup) => seesTo(cleanup, child)))
            .flatMap(({ child, request }) => draftsOf(release, request, child, workload, survey)),
        );
      }),
    ),
);

/** The finalized objects that a cleanup deletes. Of a built-in kind, only an embedded manifest is known to be one. */
function childrenOf(release: FinalizerUse, workload: Workload): { child: Added; request: CleanupRequest }[] {
  const deletions = (release.cleanup?.requests ?? []).filter(({ verb }) => verb.startsWith("delete"));
  return deletions.flatMap((request) =>
    addsOf(workload)
      .filter((child) => isSameKind(child, request) && !isSameKind(child, release))
      .filter(({ embedded, location, group, resource }) =>
        embedded
          ? request.files.some((file) => `/${location.file}`.endsWith(`/${file}`))
          : !Catalog.builtin().byPlural(group, resource),
      )
      .map((child) => ({ child, request })),
  );
}

/** Any look at the child's kind is taken for a wait. */
function seesTo({ reads, removes }: Cleanup, child: Added): boolean {
  return [...reads, ...removes].some((seen) => mayMatch(seen, child));
}

function draftsOf(
  release: FinalizerUse,
  request: CleanupRequest,
  child: Added,
  workload: Workload,
  { catalog }: Survey,
): Draft[] {
  const [removal] = removalsOf(workload, child);
  if (!removal) return [];
  const [parentKind, childKind] = [kindName(release, catalog), kindName(child, catalog)];
  // An operator that applied the controller also deletes it, the moment that its objects are gone.
  const isManaged = workload.install.kind === "embedded";
  const describe: Draft["describe"] = () => ({
    message: `${an(parentKind)} is released while its ${childKind} may still be terminating`,
    location: release.location,
    reason: `this lets the ${parentKind} go, and nothing before it waits for the ${childKind} or clears its finalizer`,
    chain: release.chain,
    condition: `a race between the ${childKind}'s cleanup and ${isManaged ? "the operator that deletes this controller" : "an uninstall"}`,
    related: [
      { ...request.location, message: `deletes the ${childKind}` },
      addedAt(child, catalog),
      removedAt(removal),
    ],
    sequence: [
      `the cleanup of ${an(parentKind)} deletes ${an(childKind)}, which ${finalizerName(child)} holds`,
      `the ${parentKind}'s own finalizer is removed at once, and it goes`,
      `whoever waited for the ${parentKind} takes the cleanup to be done, and deletes the controller`,
      `if the ${childKind} has not been cleared by then, it stays in Terminating, and holds its namespace`,
    ],
    remedy: `requeue until the ${childKind} is gone, or remove its finalizer, before releasing the ${parentKind}`,
  });
  const cause = [release, child].map(({ group, resource }) => `${group} ${resource}`).join(" ");
  const affected = affectedBy(workload.install, workload.subject);
  return [{ cause, severity: "warning", affected, permissions: [], describe }];
}
