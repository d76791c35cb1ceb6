import { type Permission, permissionName } from "../kube/request.ts";
import { groupBy } from "../model/collections.ts";
import type { FinalizerUse } from "../model/finalizer.ts";
import { isSameKind, isSave } from "../model/finalizer.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import type { Gap } from "./access/gaps.ts";
import { unexplainedGaps } from "./faults.ts";
import { affectedBy, type Draft, draftingRule, placeKey } from "./findings/drafts.ts";
import { actions } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import {
  type Added,
  addedAt,
  addsOf,
  an,
  finalizerName,
  kindName,
  onDeletion,
  removalsOf,
  savesOf,
  writtenOn,
} from "./teardown/finalizers.ts";

export const blockedCleanup: Rule = draftingRule(
  {
    name: "blocked-cleanup",
    category: "teardown",
    summary: "A finalizer whose remover lacks a permission that it needs on the way",
  },
  (survey) => {
    const errors = unexplainedGaps(survey).filter(({ severity }) => severity === "error");
    const gaps = errors.filter((gap) => !isForUnmadeObject(gap, errors));
    return [...groupBy(gaps, ({ workload }) => workload)].flatMap(([workload, own]) =>
      finalizersOn(workload, own, survey).flatMap((added) => draftsOf(added, workload, own, survey)),
    );
  },
);

/** What a program may not create, it seldom comes to clean up: the whole feature is off. */
function isForUnmadeObject({ workload, need }: Gap, gaps: Gap[]): boolean {
  return gaps.some(
    (other) => other.workload === workload && other.need.verb === "create" && isSameKind(other.need, need),
  );
}

/** The finalizers that do get onto objects. One that the program may not save never does. */
function finalizersOn(workload: Workload, gaps: Gap[], { catalog }: Survey): Added[] {
  const isRefused = (save: Permission): boolean =>
    gaps.some(({ need }) => permissionName(need) === permissionName(save));
  return [
    ...addsOf(workload).filter((use) => use.embedded || !savesOf(workload, use).some(isRefused)),
    ...workload.install.manifests.flatMap((manifest) => writtenOn(manifest, catalog)),
  ];
}

/** The gaps that stop a program before, or as, it saves a removal. */
function gapsBefore(removal: FinalizerUse, workload: Workload, gaps: Gap[]): Gap[] {
  const requests = (removal.cleanup?.requests ?? []).filter(({ doubtful }) => !doubtful);
  const saves = requests.some((request) => isSave(request, removal)) ? [] : savesOf(workload, removal);
  const cannotSave = saves.every((save) => gaps.some(({ need }) => permissionName(need) === permissionName(save)));
  return gaps.filter(({ needs }) =>
    needs.some(
      (need) =>
        (cannotSave && saves.includes(need)) ||
        // Without watch a cache is stale, but it answers.
        (!need.doubt &&
          need.verb !== "watch" &&
          requests.some(
            (request) =>
              permissionName(request) === permissionName(need) &&
              placeKey(request.location) === placeKey(need.location),
          )),
    ),
  );
}

function draftsOf(added: Added, workload: Workload, all: Gap[], { catalog }: Survey): Draft[] {
  const ways = removalsOf(workload, added).map((removal) => ({ removal, gaps: gapsBefore(removal, workload, all) }));
  const [first, ...others] = onDeletion(ways);
  if (!first || [first, ...others].some(({ gaps }) => gaps.length === 0)) return [];
  const { removal, gaps } = first;
  const permissions = gaps.map(({ need }) => need);
  const isCertain = permissions.some((permission) => isSave(permission, added));
  const [kind, { name }] = [kindName(added, catalog), workload.subject];
  const describe: Draft["describe"] = () => ({
    message: `${name} cannot finish deleting ${an(kind)}, since it may not ${actions(permissions)}`,
    location: removal.location,
    reason: `this takes ${finalizerName(added)} off${isCertain ? ", and saving that is refused" : ", after a request that is refused"}`,
    chain: removal.chain,
    ...(!isCertain && { condition: "for each object whose cleanup comes to that request" }),
    related: [
      addedAt(added, catalog),
      ...gaps.map(({ need, needs }) => {
        const isOnTheWay = ({ location }: typeof need): boolean =>
          removal.cleanup?.requests.some((request) => placeKey(request.location) === placeKey(location)) ?? false;
        return { ...(needs.find(isOnTheWay) ?? need).location, message: `needs ${permissionName(need)}` };
      }),
    ],
    sequence: [
      `${an(kind)} that has the finalizer is deleted`,
      `${name} starts to clean up, and may not ${actions(permissions)}`,
      `every retry ends the same way, so the ${kind} stays in Terminating`,
    ],
    remedy: "grant what it lacks (rbacheck fix)",
  });
  const affected = affectedBy(workload.install, workload.subject);
  const severity = isCertain ? "error" : "warning";
  return [{ cause: `${added.group} ${added.resource}`, severity, affected, permissions, describe }];
}
