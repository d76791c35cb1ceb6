// What explain and audit read of a repository. They load this on demand, as it brings in the whole analysis.
import { GoRepository } from "../go/program/repository.ts";
import { readKnownApis } from "../installs/apis.ts";
import { readInstalls } from "../installs/read.ts";
import { Repository } from "../installs/repository.ts";
import { Origins } from "../logs/origin.ts";
import { type Account, accountsOf } from "../logs/shipped.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import type { Survey } from "../model/survey.ts";
import { listPrograms } from "../needs/programs.ts";
import { containersOf } from "../project/containers.ts";
import { accessesOf } from "../rules/access/access.ts";
import { judge } from "./check.ts";
import { openSurvey, problemText, type SurveyOptions } from "./survey.ts";

interface Shipped {
  survey: Survey;
  accounts: Account[];
  /** What could not be read. */
  notices: string[];
}

async function surveyOfInstalls(files: Repository, options: SurveyOptions): Promise<Survey> {
  const { catalog } = readKnownApis(files);
  const named = options.installs?.map((path) => ({ path })) ?? [];
  const { installs, problems } = await readInstalls(files, { ...options, named }, () => catalog);
  const sidecars = installs.flatMap((install) => containersOf(install));
  return { catalog, installs, workloads: [], sidecars, markers: [], problems };
}

/** Unlike a check, this needs no Go: an install that runs something is enough. */
export async function readShipped(options: SurveyOptions): Promise<Shipped> {
  const files = new Repository(options.dir ?? ".");
  const hasGo = listPrograms(new GoRepository(files.root, files.paths)).length > 0;
  const survey = hasGo ? (await openSurvey(options)).survey : await surveyOfInstalls(files, options);
  const accounts = accountsOf(accessesOf(survey));
  if (accounts.length === 0) {
    const causes = survey.problems.map(problemText);
    throw new InputError(
      [...causes, "Found no install that runs a container. Name one with --install PATH."].join("\n"),
    );
  }
  const partial = new Set(survey.installs.filter((install) => install.partial).map(({ path }) => path));
  const notices = [
    ...survey.problems.map(({ message }) => message),
    ...[...partial].map((path) => `${path} could be read only in part, so it may grant more`),
  ];
  return { survey, accounts, notices };
}

export async function readOrigins(options: RepositoryOptions): Promise<{ origins: Origins; notices: string[] }> {
  const { survey, accounts, notices } = await readShipped(options);
  return { origins: new Origins(accounts, survey.catalog, judge(survey).findings), notices };
}
