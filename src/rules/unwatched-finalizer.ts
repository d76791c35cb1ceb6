import { type FinalizerUse, isSameKind, mayMatch } from "../model/finalizer.ts";
import type { Need } from "../model/need.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import { addsOf, an, kindName, programsOf, removalsOf } from "./teardown/finalizers.ts";

const MAKES_PODS = ["pods", "deployments", "statefulsets", "daemonsets", "jobs"];

export const unwatchedFinalizer: Rule = draftingRule(
  {
    name: "unwatched-finalizer",
    category: "teardown",
    summary:
      "A finalizer that an operator's own pods add, and that the operator clears after them without watching its kind",
  },
  (survey) => survey.workloads.flatMap((workload) => draftsOf(workload, survey)),
);

/** A subcommand that no install runs, in a program that starts pods, is taken to run in those pods. */
function addedByItsPods({ finalizers, otherFinalizers, needs }: Workload, survey: Survey): FinalizerUse[] {
  const startsPods = needs.some(
    ({ verb, resource, gate }) => verb === "create" && MAKES_PODS.includes(resource) && gate.state !== "off",
  );
  if (!startsPods) return [];
  const installed = programsOf(survey).flatMap(addsOf);
  const isOwn = ({ location }: FinalizerUse): boolean =>
    finalizers.some((own) => own.location.file === location.file && own.location.line === location.line);
  return [
    ...finalizers.filter(({ gate }) => gate.state === "off" && gate.settings.length === 0),
    ...(otherFinalizers?.() ?? []).filter((use) => !isOwn(use)),
  ].filter(
    (use) => use.action === "add" && use.resource && use.finalizer && !installed.some((other) => mayMatch(use, other)),
  );
}

/** In a deletion branch, another object's finalizer brings the operator back to the removal. */
function isLeftToChance({ needs }: Workload, removal: FinalizerUse): boolean {
  const watches = (need: Need): boolean =>
    need.cause === "watch" && need.gate.state !== "off" && isSameKind(need, removal);
  return !removal.cleanup && !needs.some(watches);
}

function draftsOf(workload: Workload, survey: Survey): Draft[] {
  // This comes first, since to look at the other subcommands takes an analysis of its own.
  if (!removalsOf(workload).some((removal) => isLeftToChance(workload, removal))) return [];
  const hazards = addedByItsPods(workload, survey).flatMap((added) => {
    const removals = removalsOf(workload, added);
    const [removal] = removals.every((one) => isLeftToChance(workload, one)) ? removals : [];
    return removal ? [{ added, removal, kind: kindName(added, survey.catalog) }] : [];
  });
  const [first] = hazards;
  if (!first) return [];
  const kinds = listed(
    hazards.map(({ kind }) => kind),
    "or",
    3,
  );
  const { name } = workload.subject;
  const describe: Draft["describe"] = () => ({
    message: `${name} can miss its one chance to clear the finalizer of ${an(kinds)}, which it does not watch`,
    location: first.removal.location,
    reason: `this takes finalizer ${first.added.finalizer} off, but only on an event for another kind`,
    chain: first.removal.chain,
    condition: "a race: the operator is down, or restarting, while the namespace is deleted",
    related: [
      ...hazards.map(({ added, kind }) => ({
        ...added.location,
        message: `a subcommand that no install runs puts a finalizer on ${kind}`,
      })),
      ...(first.added.helper ? [{ ...first.added.helper, message: "by way of this helper" }] : []),
    ],
    sequence: [
      `a pod that the operator started puts the finalizer on ${an(kinds)}`,
      "the namespace is deleted, and that pod goes first",
      "the operator misses the event on which it clears the finalizer",
      "when it is back, nothing tells it of the object, so the namespace stays in Terminating",
    ],
    remedy: `watch each ${kinds} that is being deleted, so that the first list brings the cleanup back`,
  });
  const affected = affectedBy(workload.install, workload.subject);
  return [{ cause: workload.program.path, severity: "warning", affected, permissions: [], describe }];
}
