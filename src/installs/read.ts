import type { Catalog } from "../kube/catalog.ts";
import { InputError } from "../model/error.ts";
import type { JobOptions } from "../model/options.ts";
import { withNodeGrants } from "./completeness.ts";
import { discoverInstalls, sourceAt } from "./discover.ts";
import { readEmbedded } from "./embedded.ts";
import { readChart } from "./helm/install.ts";
import { readKustomization } from "./kustomize/install.ts";
import { readBundle } from "./olm.ts";
import { readPlain } from "./plain.ts";
import type { Repository } from "./repository.ts";
import type { InstallSource, ReadContext, Reading, RenderSettings } from "./source.ts";
import { Workshop } from "./workshop.ts";

/** An install that the user named, with the settings that hold for it alone. */
export interface NamedInstall extends RenderSettings {
  path: string;
}

export interface ReadOptions extends RenderSettings, JobOptions {
  /** With none, every install is discovered. */
  named: NamedInstall[];
  /** The YAML that the path "-" stands for. */
  stdin?: string;
}

const READERS: Record<
  InstallSource["kind"],
  (source: InstallSource, context: ReadContext) => Reading | Promise<Reading>
> = {
  helm: readChart,
  kustomize: readKustomization,
  olm: readBundle,
  yaml: readPlain,
  embedded: readEmbedded,
};

/** Reads the installs, each followed by its variants. The tools start at once, so other work can go on meanwhile. */
export async function readInstalls(
  repository: Repository,
  options: ReadOptions,
  catalog: () => Catalog,
): Promise<Reading> {
  const workshop = new Workshop(options.signal);
  const jobs =
    options.named.length > 0
      ? options.named.map(({ path, ...own }) => ({
          source: path === "-" ? { kind: "yaml" as const, path, files: [path] } : sourceAt(repository, path),
          settings: { ...options, ...own },
        }))
      : discoverInstalls(repository).map((source) => ({ source, settings: options }));
  if ((options.values?.length || options.set?.length) && !jobs.some(({ source }) => source.kind === "helm")) {
    throw new InputError("--values and --set apply to Helm charts, and there is none. Name one with --install.");
  }

  // Settled, so that no tool is still running when one reader throws.
  const outcomes = await Promise.allSettled(
    jobs.map(async ({ source, settings }) => {
      const context = { repository, workshop, settings, catalog };
      options.onProgress?.(`reading ${source.path}`);
      return source.path === "-"
        ? readPlain(source, context, () => options.stdin)
        : READERS[source.kind](source, context);
    }),
  );
  const readings = outcomes.map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
  return {
    installs: withNodeGrants(readings.flatMap(({ installs }) => installs)),
    problems: [...readings.flatMap(({ problems }) => problems), ...repository.problems],
  };
}
