// Sets a repository's code against what a cluster runs, for `cluster` and `stuck --repo`.
import { liveInstalls } from "../cluster/installs.ts";
import { ours } from "../cluster/ours.ts";
import type { Reader } from "../cluster/reader.ts";
import type { Removal } from "../cluster/stuck/controllers.ts";
import { type LiveWorkload, liveRbac, liveWorkloads } from "../cluster/workloads.ts";
import { Policy } from "../kube/policy.ts";
import type { Install } from "../model/install.ts";
import type { ProgramNeeds } from "../model/need.ts";
import type { RepositoryOptions } from "../model/options.ts";
import type { ObjectRef } from "../model/stuck.ts";
import type { Survey } from "../model/survey.ts";
import { type OpenSurvey, openSurvey } from "./survey.ts";

/** The shipped installs serve only to recognize live workloads, so their variants are not rendered. */
export function openCode(options: RepositoryOptions): Promise<OpenSurvey> {
  return openSurvey({ ...options, variants: false });
}

/** The survey of the repository's workloads as the cluster runs them. */
export async function surveyLive(
  { survey: shipped, config, code, surveyOf }: OpenSurvey,
  reader: Reader,
  namespace?: string,
): Promise<{ survey: Survey; live: LiveWorkload[] }> {
  const [all, rbac] = await Promise.all([liveWorkloads(reader, namespace), liveRbac(reader, namespace)]);
  const modules = code.go.modules.map(({ name }) => name);
  const found = new Set(ours(all.items, shipped.workloads, modules, new Policy(rbac.items, { defaults: false })));
  const isNamed = ({ ref }: LiveWorkload): boolean => config.links.some(({ workload }) => workload === ref.name);
  const live = all.items.filter((workload) => found.has(workload) || isNamed(workload));

  // What a chart grants only under a value is likely to belong to a feature that is off here too.
  const charts = shipped.installs.filter(({ kind }) => kind === "helm");
  const couldGrant: Install["couldGrant"] = (permission) =>
    charts.map((chart) => chart.couldGrant?.(permission)).find((location) => location !== undefined);
  const installs = await liveInstalls(reader, live, rbac);
  const survey = surveyOf(installs.map((install) => ({ ...install, couldGrant })));
  const runsOurCode = new Set(survey.workloads.map(({ install }) => install));
  // Markers describe the repository's roles, and not the cluster's.
  return { survey: { ...survey, installs: [...runsOurCode], markers: [] }, live };
}

/** The lines that remove finalizers, each with the live workloads that run it. */
export async function removalsIn(opened: OpenSurvey, reader: Reader): Promise<Removal[]> {
  const { survey, live } = await surveyLive(opened, reader);
  const { programs, traits, analyzer } = opened.code;
  // When the controller is gone, nothing live runs the code, and it is still worth naming.
  const shipped = opened.survey.workloads.map(({ program }) => program);
  const candidates = shipped.length > 0 ? [...new Set(shipped)] : programs.filter(traits.usesKubernetes);
  return [
    ...survey.workloads.flatMap((workload) =>
      removalsOf(workload, live.find(({ object }) => object === workload.manifest.object)?.ref),
    ),
    ...candidates.flatMap((program) => removalsOf(analyzer.needsOf(program))),
  ];
}

function removalsOf({ finalizers }: ProgramNeeds, workload?: ObjectRef): Removal[] {
  return finalizers.flatMap(({ action, group, resource, finalizer, location, gate }) =>
    action === "remove" && finalizer !== undefined && gate.state !== "off"
      ? { group, resource, finalizer, location, workload }
      : [],
  );
}
