import { readCluster } from "../cluster/reader.ts";
import { groupBy } from "../model/collections.ts";
import type { ConnectionOptions, Unseen } from "../model/connection.ts";
import { InputError } from "../model/error.ts";
import type { CheckReport } from "../model/finding.ts";
import type { ReadProblem } from "../model/install.ts";
import { matricesOf } from "../rules/matrix.ts";
import { type Examination, judge, settle } from "./check.ts";
import { openCode, surveyLive } from "./live.ts";

export interface ClusterOptions extends ConnectionOptions {
  /** The repository's folder. The working folder by default. */
  dir?: string;
  /** The configuration file. By default `rbacheck.yaml` in `dir`, if there is one. */
  config?: string;
}

/** Checks a repository's code against the RBAC of a live cluster that runs it. It only reads. */
export async function cluster(options: ClusterOptions = {}): Promise<CheckReport> {
  return (await examineCluster(options)).report;
}

export async function examineCluster(options: ClusterOptions): Promise<Examination> {
  const { dir, config, namespace, signal, onProgress } = options;
  const open = await openCode({ dir, config, signal, onProgress });
  const survey = await readCluster(options, async (reader) => {
    const { survey: live } = await surveyLive(open, reader, namespace);
    const unseen = unseenProblems(reader.unseen);
    if (live.workloads.length > 0) return { ...live, problems: [...live.problems, ...unseen] };
    const lines = [
      `no workload in ${namespace ? `namespace ${namespace}` : "the cluster"} was recognized as running this code.`,
      ...unseen.map(({ message }) => `  ${message}`),
      "If one does, name it under `links` in a file given with --config:",
      "  version: 1",
      "  links: [{ workload: NAME, container: NAME, program: FOLDER }]",
    ];
    throw new InputError(lines.join("\n"));
  });
  const judged = judge(survey);
  // `fix` edits the repository, which may have no such gap.
  const findings = judged.findings.map((one) => ({ ...one, remedy: one.remedy.replace(" (rbacheck fix)", "") }));
  return {
    config: open.config,
    report: settle({ ...judged, findings }, open),
    matrices: () => matricesOf(survey, judged.findings),
  };
}

/** What could not be read fails the check, as it might hide a workload or a setting. */
function unseenProblems(unseen: Unseen[]): ReadProblem[] {
  return [...groupBy(unseen, ({ reason }) => reason)].map(([reason, group]) => ({
    install: "cluster",
    location: { file: "cluster", line: 1 },
    message: `unseen: ${[...new Set(group.map(({ resource }) => resource))].join(", ")} (${reason})`,
    remedy: "run this as someone who may get and list them",
  }));
}
