import { type FinalizerUse, isSameKind, mayMatch } from "../model/finalizer.ts";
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
function addedByItsPods({ finalizers, needs }: Workload, survey: Survey): FinalizerUse[] {
  const isInstalled = (use: FinalizerUse): boolean =>
    programsOf(survey)
      .flatMap(addsOf)
      .some((other) => mayMatch(use, other));
  const adds = finalizers.filter(
    (use) =>
      use.action === "add" &&
      use.resource &&
      use.finalizer &&
      use.gate.state === "off" &&
      use.gate.settings.length === 0,
  );
  const startsPods = needs.some(
    ({ verb, resource, gate }) => verb === "create" && MAKES_PODS.includes(resource) && gate.state !== "off",
  );
  return startsPods ? adds.filter((use) => !isInstalled(use)) : [];
}

function draftsOf(workload: Workload, survey: Survey): Draft[] {
  const hazards = addedByItsPods(workload, survey).flatMap((added) => {
    const removals = removalsOf(workload, added);
    const isWatched = workload.needs.some(
      (need) => need.cause === "watch" && need.gate.state !== "off" && isSameKind(need, added),
    );
    // In a deletion branch, another object's finalizer brings the operator back to the removal.
    const [removal] = isWatched || removals.some(({ cleanup }) => cleanup) ? [] : removals;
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
    related: hazards.map(({ added, kind }) => ({
      ...added.location,
      message: `a subcommand that no install runs puts a finalizer on ${kind}`,
    })),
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
