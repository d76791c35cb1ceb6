import { readKnownApis } from "../installs/apis.ts";
import { type NamedInstall, readInstalls } from "../installs/read.ts";
import { Repository } from "../installs/repository.ts";
import type { Reading } from "../installs/source.ts";
import type { KnownApis } from "../model/apis.ts";
import { InputError } from "../model/error.ts";
import type { Install, ReadProblem } from "../model/install.ts";
import type { RepositoryOptions } from "../model/options.ts";
import type { Survey } from "../model/survey.ts";
import type { Container, Workload } from "../model/workload.ts";
import { readMarkers } from "../needs/markers.ts";
import { type Config, loadConfig } from "../project/config.ts";
import { checkLinks, linkedContainers, usesInstallsRbac } from "../project/containers.ts";
import { Linker, likeliestProgram } from "../project/linker.ts";
import { relevantPaths } from "../project/relevance.ts";
import { type Code, readCode } from "./code.ts";
import { Declarations } from "./declarations.ts";

export interface SurveyOptions extends RepositoryOptions {
  /** Whether to try a chart's other settings too. True unless `values` or `set` is given. */
  variants?: boolean;
}

/** A survey that keeps its Go analysis, so that other installs can be held to the same code. */
export interface OpenSurvey {
  /** It may hold no install, or no workload. */
  survey: Survey;
  config: Config;
  code: Code;
  declarations: Declarations;
  /** The survey of installs from elsewhere, such as a cluster. */
  surveyOf(installs: Install[]): Survey;
  /** The survey as it would be if these files, by their paths in the repository, had these texts. */
  reread(edits: ReadonlyMap<string, string>): Promise<Survey>;
}

/** Reads a repository's code and installs and links them. Refuses one in which there is nothing to check. */
export async function survey(options: SurveyOptions = {}): Promise<Survey> {
  return requireSubstance(await openSurvey(options));
}

export async function openSurvey(options: SurveyOptions = {}): Promise<OpenSurvey> {
  const repository = new Repository(options.dir ?? ".");
  const config = await loadConfig(repository.root, options.config);
  const named = namedInstalls(options, config);
  let known: KnownApis | undefined;
  const apis = (): KnownApis => (known ??= readKnownApis(repository));
  const read = (files: Repository): Promise<Reading> =>
    readInstalls(files, { ...options, named }, () => apis().catalog);

  // The tools get a turn to start, and then run while the Go is read. Both settle before either may throw.
  const reading = read(repository);
  const opening = new Promise(setImmediate).then(() => {
    const code = readCode(repository, apis());
    const program = likeliestProgram(code.programs, code.traits);
    if (program) code.analyzer.prepare(program);
    return { code, linker: new Linker(repository, code.programs, code.traits), markers: readMarkers(code.go) };
  });
  await Promise.allSettled([reading, opening]);
  const { code, linker, markers } = await opening;
  const declarations = new Declarations(code.go, config);

  const assemble = ({ installs, problems }: Reading, isDiscovered: boolean, checksLinks = false): Survey => {
    const { catalog } = apis();
    const all = linkedContainers(installs, linker, config.links, !isDiscovered);
    checkLinks(config, linker, checksLinks && problems.length === 0 ? all : undefined);
    const relevant = relevantPaths(installs, all, catalog);
    const isKept = ({ path }: Install): boolean => !isDiscovered || relevant.size === 0 || relevant.has(path);
    const containers = all.filter(({ install }) => isKept(install));
    const workloads = workloadsOf(containers, code, declarations, options);
    const goProblems = code.go.problems().map(({ file, line, message }) => ({
      location: { file, line },
      message: `${file} could not be read in full: ${message}`,
      remedy: "Correct the file, or declare its requests in rbacheck.yaml. The rest of the code was checked.",
    }));
    return {
      catalog,
      installs: installs.filter(isKept),
      workloads,
      sidecars: containers.filter((container) => !container.program || !usesInstallsRbac(container)),
      markers,
      problems: [...problems, ...goProblems],
      ...(containers.length === 0 &&
        installs.length > 0 && {
          unlinked: code.programs.filter(code.traits.usesKubernetes).map((program) => code.analyzer.needsOf(program)),
        }),
    };
  };
  return {
    survey: assemble(
      await reading,
      named.length === 0,
      options.variants !== false && !options.installs?.length && !options.values?.length && !options.set?.length,
    ),
    config,
    code,
    declarations,
    surveyOf: (installs) => assemble({ installs, problems: [] }, false),
    reread: async (edits) => assemble(await read(new Repository(repository.root, edits)), named.length === 0),
  };
}

/** The survey, if it checks something. Reading nothing must never look like a pass. */
export function requireSubstance({ survey, code }: OpenSurvey): Survey {
  const { workloads, problems } = survey;
  if (workloads.length > 0) return survey;
  const failures = problems.filter(({ install }) => install !== undefined);
  if (failures.length > 0) throw new InputError(failures.map(problemText).join("\n"));
  if (survey.unlinked && survey.installs.some(shipsCustomResources)) return survey;
  throw new InputError([...whyNoWorkload(survey, code), ...problems.slice(0, 5).map(problemText)].join("\n"));
}

export function problemText({ location: { file, line }, message, remedy }: ReadProblem): string {
  return `${message}${line > 1 ? ` (${file}:${line})` : ""}\n  ${remedy}`;
}

/** An install that runs nothing can still ship custom resources that block its own removal. */
function shipsCustomResources({ manifests }: Install): boolean {
  return manifests.some(
    ({ object: { kind, apiVersion } }) =>
      kind !== "CustomResourceDefinition" &&
      /\.\w+\//.test(apiVersion) &&
      !apiVersion.includes("authorization.k8s.io/"),
  );
}

function whyNoWorkload({ installs, sidecars }: Survey, { programs }: Code): string[] {
  if (installs.length === 0) {
    return [
      "Found no chart, kustomization, OLM bundle or YAML that installs a workload with its RBAC.",
      "Name one with --install PATH; it may be in another folder. rbacheck needs works without any.",
    ];
  }
  const outsider = sidecars.find(({ program }) => program);
  if (outsider) {
    const { name, manifest, path, unchecked } = outsider;
    const { file, line } = manifest.locate(path);
    return [
      `${file}:${line}: the container ${name} does not act as its pod's service account: ${unchecked}.`,
      "Say whom it acts as in rbacheck.yaml, as in",
      "  version: 1",
      `  links: [{ container: ${name}, subject: { kind: User, name: NAME } }]`,
    ];
  }
  const list = (items: string[]): string => [...new Set(items)].slice(0, 10).join(", ") || "none";
  return [
    "No container of the installs could be linked to a program of the repository.",
    `  installs: ${list(installs.map(({ path }) => path))}`,
    `  containers: ${list(sidecars.map(({ name, image }) => `${name} (${image})`))}`,
    `  programs: ${list(programs.map(({ path }) => path))}`,
    "Name another install with --install, or link a container to its program under `links` in rbacheck.yaml.",
  ];
}

/** The installs on the command line, or else those of the configuration, where the command line's settings win. */
function namedInstalls(
  { installs = [], values, set, release, namespace, kubeVersion, apiVersions }: SurveyOptions,
  config: Config,
): NamedInstall[] {
  if (installs.length > 0) return [...new Set(installs)].map((path) => ({ path }));
  const flags = Object.entries({ values, set, release, namespace, kubeVersion, apiVersions }).filter(
    ([, value]) => value?.length,
  );
  return config.installs.map((install) => ({ ...install, ...Object.fromEntries(flags) }));
}

function workloadsOf(
  containers: Container[],
  { analyzer }: Code,
  declarations: Declarations,
  { signal, onProgress }: SurveyOptions,
): Workload[] {
  const checked = containers.flatMap((container) =>
    container.program && usesInstallsRbac(container) ? { ...container, program: container.program } : [],
  );
  for (const { program, invocation } of checked) {
    signal?.throwIfAborted();
    onProgress?.(`analysing ${program.path}`);
    analyzer.explore(program, invocation);
  }
  return checked.map((container) => {
    const { program, invocation } = container;
    signal?.throwIfAborted();
    return {
      ...container,
      ...declarations.addTo(analyzer.needsOf(program, invocation), program, invocation.namespace),
    };
  });
}
