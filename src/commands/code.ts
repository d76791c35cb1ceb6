import { GoRepository } from "../go/program/repository.ts";
import { readKnownApis } from "../installs/apis.ts";
import type { Repository } from "../installs/repository.ts";
import type { KnownApis } from "../model/apis.ts";
import { InputError } from "../model/error.ts";
import type { Program, ProgramTraits } from "../model/program.ts";
import { Analyzer } from "../needs/analyzer.ts";
import { listPrograms, programTraits } from "../needs/programs.ts";

/** The Go half of a repository, which needs no install. */
export interface Code {
  go: GoRepository;
  programs: Program[];
  traits: ProgramTraits;
  analyzer: Analyzer;
}

export function readCode(repository: Repository, apis: KnownApis = readKnownApis(repository)): Code {
  const go = new GoRepository(repository.root, repository.paths);
  const programs = listPrograms(go);
  if (programs.length === 0) {
    throw new InputError(
      `${repository.root} holds no Go program. Pass the folder that has the controller's go.mod and main package.`,
    );
  }
  return { go, programs, traits: programTraits(go), analyzer: new Analyzer(go, apis) };
}
