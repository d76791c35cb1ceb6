// Tries the least edit for each goal, and keeps it if it verifies.
import { listAt } from "../kube/object.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Finding } from "../model/finding.ts";
import type { FixOptions, FixStep, Unfixed } from "../model/fix.ts";
import { type Goal, goalOf, goalsOf, isWanted, type Part, reasonToLeave, splitFinding, type Task } from "./goals.ts";
import { proposeGrants } from "./grant.ts";
import { proposeMarkers, proposeRegeneration } from "./markers/drift.ts";
import { proposeMends } from "./mend.ts";
import type { InstallRbac, Project, Proposal } from "./project.ts";
import { proposePruning } from "./prune.ts";
import { overlap, type Splice } from "./text/splice.ts";
import { type Attempt, objectionTo } from "./verify.ts";

const PROPOSERS: Record<Task, (goal: Goal, project: Project) => Iterable<Proposal | undefined>> = {
  mend: proposeMends,
  regenerate: proposeRegeneration,
  mark: proposeMarkers,
  grant: proposeGrants,
  prune: proposePruning,
};

export interface Outcome {
  /** The new text of each file that changes. */
  texts: Map<string, string>;
  steps: FixStep[];
  fixed: Finding[];
  left: Unfixed[];
}

export async function findEdits(original: Project, options: FixOptions): Promise<Outcome> {
  const search = new Search(original, options);
  await search.run();
  const { project, texts, steps, objections } = search;
  const open = new Set(project.findings.flatMap(splitFinding).map(({ key }) => key));
  const wanted = (findings: Finding[]): Finding[] => findings.filter((finding) => isWanted(finding, options));
  const reasonFor = (finding: Finding): string =>
    reasonToLeave(finding, options) ??
    splitFinding(finding)
      .map(({ key }) => objections.get(key))
      .find(Boolean) ??
    "no edit was found for it";
  return {
    texts,
    steps: uniqueBy(steps, ({ file, description }) => `${file} ${description}`),
    fixed: wanted(original.findings).filter((finding) => !splitFinding(finding).some(({ key }) => open.has(key))),
    left: wanted(project.findings).map((finding) => ({ finding, reason: reasonFor(finding) })),
  };
}

class Search {
  readonly texts = new Map<string, string>();
  readonly steps: FixStep[] = [];
  /** Why a part was given up. */
  readonly objections = new Map<string, string>();
  /** Edits that were turned down, by the texts that they led to. */
  private readonly refused = new Map<string, string>();
  /** A part that comes back after it was settled is not settled again, so the search ends. */
  private readonly settled = new Set<string>();
  /** How many steps had been made when a batch last failed. */
  private failedBatchAt = -1;

  constructor(
    public project: Project,
    private readonly options: FixOptions,
  ) {}

  /** One edit may open the way for another, so what was given up is tried again: a second run then changes nothing. */
  async run(): Promise<void> {
    for (let made = -1; made < this.steps.length;) {
      made = this.steps.length;
      this.objections.clear();
      for (let goals = this.openGoals(); goals.length > 0; goals = this.openGoals()) await this.advance(goals);
    }
  }

  private openGoals(): Goal[] {
    const isOpen = ({ key }: Part): boolean => !this.objections.has(key) && !this.settled.has(key);
    return goalsOf(this.project, this.options).flatMap((goal) => {
      const [first, ...others] = goal.parts.filter(isOpen);
      return (first && goalOf([first, ...others], this.project)) ?? [];
    });
  }

  /** Rendering is what takes time, so the first choices of all goals are tried together before any is tried alone. */
  private async advance(goals: Goal[]): Promise<void> {
    const [first] = goals;
    if (!first) return;
    const batch =
      this.steps.length === this.failedBatchAt ? [] : this.batchOf(goals.filter(({ task }) => task === first.task));
    if (batch.length > 1 && !(await this.attempt(batch))) return;
    if (batch.length > 1) this.failedBatchAt = this.steps.length;

    const objection = await this.reach(first);
    if (objection === undefined) return;
    // Some of its findings may be within reach all the same.
    const pieces = [...groupBy(first.parts, ({ finding }) => finding).values()];
    for (const parts of pieces) {
      const piece = pieces.length > 1 && first.task !== "mend" ? goalOf(parts, this.project) : undefined;
      const own = piece ? await this.reach(piece) : objection;
      if (own !== undefined) for (const { key } of parts) this.objections.set(key, own);
    }
  }

  /** A file is edited for one install at a time, as the same edit may settle the others that share it. */
  private batchOf(goals: Goal[]): Attempt[] {
    const batch: Attempt[] = [];
    for (const goal of goals) {
      const [proposal] = this.proposalsFor(goal);
      const clashes = (other: Attempt): boolean =>
        other.proposal.splices.some((theirs) =>
          proposal?.splices.some(
            (ours) =>
              ours.file === theirs.file &&
              (pathOf(other.goal) !== pathOf(goal) || overlap(ours, theirs) || ours.start === theirs.start),
          ),
        );
      if (proposal && !batch.some(clashes)) batch.push({ goal, proposal });
    }
    return batch;
  }

  private *proposalsFor(goal: Goal): Generator<Proposal> {
    for (const proposal of PROPOSERS[goal.task](goal, this.project)) if (proposal?.splices.length) yield proposal;
  }

  /** Undefined once the goal is reached, or else why the least edit was turned down. */
  private async reach(goal: Goal): Promise<string | undefined> {
    let reason: string | undefined;
    for (const proposal of this.proposalsFor(goal)) {
      const objection = await this.attempt([{ goal, proposal }]);
      if (objection === undefined) return undefined;
      reason ??= `the edit to ${proposal.steps[0]?.file} ${objection}`;
    }
    return reason ?? this.whyNoProposal(goal);
  }

  private whyNoProposal({ task, reportedIn: [rbac] }: Goal): string {
    const obstacle = [...filesOf(rbac)].map((file) => this.project.obstacle(file)).find(Boolean);
    if (obstacle) return obstacle;
    if (task === "mend") return "what was meant is not plain enough to write it down";
    return task === "grant"
      ? "no role of this identity has the right scope, and a new one cannot be written in the terms of this install"
      : "the rule is not written out in one place, so it cannot be edited safely";
  }

  /** Keeps the edits and returns nothing, or returns the objection to them. */
  private async attempt(attempts: Attempt[]): Promise<string | undefined> {
    const { project, options } = this;
    const splices = uniqueBy(
      attempts.flatMap(({ proposal }) => proposal.splices),
      (splice: Splice) => JSON.stringify(splice),
    );
    const changed = [...groupBy(splices, ({ file }) => file)].map(([file, own]): [string, string] => [
      file,
      project.source(file)?.spliced(own) ?? "",
    ]);
    const key = JSON.stringify([changed, attempts.map(({ goal }) => goal.parts.map((part) => part.key))]);
    if (this.refused.has(key)) return this.refused.get(key);

    options.signal?.throwIfAborted();
    options.onProgress?.(`trying an edit to ${changed[0]?.[0]}`);
    const after = await project.edited(new Map([...this.texts, ...changed]));
    const objection = objectionTo(attempts, goalsOf(project, options), project, after);
    if (objection !== undefined) {
      this.refused.set(key, objection);
      return objection;
    }
    const open = new Set(after.findings.flatMap(splitFinding).map((part) => part.key));
    for (const { goal } of attempts) for (const part of goal.parts) if (!open.has(part.key)) this.settled.add(part.key);
    for (const [file, text] of changed) this.texts.set(file, text);
    this.steps.push(...attempts.flatMap(({ proposal }) => proposal.steps));
    this.project = after;
    return undefined;
  }
}

function pathOf({ reportedIn: [{ install }] }: Goal): string {
  return install.path;
}

/** The files in which an install's roles, rules, bindings and workloads are written. */
function filesOf(rbac: InstallRbac): Set<string> {
  const rules = rbac.roles.flatMap((role) =>
    listAt(role, "rules").map((_, index) => rbac.locate(role, ["rules", index])),
  );
  const objects = [...rbac.roles, ...rbac.bindings.map(({ object }) => object)].map((object) => rbac.locate(object));
  return new Set(
    [...rules, ...objects, ...rbac.workloads.map(({ manifest }) => manifest.locate())].map(({ file }) => file),
  );
}
