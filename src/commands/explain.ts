import { roleSetsOf, withFix } from "../logs/fix.ts";
import { isNamespaceName, isWhole, subjectOf, userFromOption } from "../logs/identity.ts";
import type { LogSource } from "../logs/input.ts";
import { RefusalFinder } from "../logs/refusals.ts";
import { infer } from "../logs/sentences/context.ts";
import { placed } from "../logs/sentences/sentence.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { type ExplainedRefusal, type ExplainReport, isGrantable, type Refusal } from "../model/refusal.ts";

export type { LogSource };

export interface ExplainOptions {
  logs: LogSource[];
  /** The identity, as `NAMESPACE/ACCOUNT` or a user name, wherever the text has none or has it masked. */
  as?: string;
  /** Where a request went, wherever the text does not say: a namespace, or "" for all of them. */
  in?: string;
  /** Ties each refusal to this repository's code and installs. */
  repository?: RepositoryOptions;
  /** Given the new refusals of each entry as soon as it is read, for a log that is still being written. */
  onRefusals?: (refusals: ExplainedRefusal[]) => void;
}

/** Finds the refusals in logs or pasted errors, each with its cause and its whole fix. */
export async function explain(options: ExplainOptions): Promise<ExplainReport> {
  const given = givenBy(options);
  const read = options.repository && (await (await import("./explain-repository.ts")).readOrigins(options.repository));
  const origins = read?.origins;
  const explainOne = (refusal: Refusal): ExplainedRefusal =>
    origins ? origins.explain(given(refusal)) : withFix(given(refusal));

  const announced = new Set<Refusal>();
  const announce = (refusals: Refusal[]): void => {
    const fresh = refusals.filter((refusal) => !announced.has(refusal));
    for (const refusal of fresh) announced.add(refusal);
    if (fresh.length > 0) options.onRefusals?.(fresh.map(explainOne));
  };
  // The server's own words often follow a bare status, so that waits until it comes again.
  const finder = new RefusalFinder((refusals) => announce(refusals.filter(({ vague, count }) => !vague || count > 1)));
  for (const log of options.logs) await finder.read(log);

  const found = finder.result();
  announce(found.refusals);
  const refusals = found.refusals.map(explainOne);
  return {
    refusals,
    next: origins?.next(refusals) ?? [],
    roles: roleSetsOf(refusals),
    notices: [...(read?.notices ?? []), ...found.notices],
  };
}

/** Fills in what the options say and the text does not. */
function givenBy(options: ExplainOptions): (refusal: Refusal) => Refusal {
  const user = options.as === undefined ? undefined : userFromOption(options.as);
  if (user !== undefined && (!isWhole(subjectOf(user)) || user === "system:anonymous")) {
    throw new InputError(`--as takes NAMESPACE/ACCOUNT or the name of an authenticated user, not "${options.as}"`);
  }
  if (options.in && !isNamespaceName(options.in))
    throw new InputError(`--in takes a namespace's name, not "${options.in}"`);
  return (told) => {
    const refusal = { ...told };
    if (!isGrantable(refusal)) return refusal;
    if (user !== undefined && refusal.subject !== null && !isWhole(subjectOf(refusal.subject))) refusal.subject = null;
    infer(refusal, { subject: user });
    if (options.in === undefined || refusal.scope === "cluster") return refusal;
    if (options.in === "") infer(refusal, { scope: "cluster" });
    else {
      if (!isNamespaceName(refusal.namespace ?? "")) refusal.namespace = null;
      infer(refusal, placed(options.in));
    }
    return refusal;
  };
}
