import type { GoPackage } from "../go/program/package.ts";
import type { GoRepository } from "../go/program/repository.ts";
import type { AcceptingComment, Comments } from "../model/declaration.ts";
import { InputError } from "../model/error.ts";
import type { ProgramNeeds } from "../model/need.ts";
import type { Program } from "../model/program.ts";
import { readComments } from "../needs/comments.ts";
import { ownClosure } from "../needs/programs.ts";
import type { Config } from "../project/config.ts";
import { configuredNeeds, withDeclared } from "../project/declared.ts";

/** What the project says of itself, in its configuration and in the comments of the programs that are checked. */
export class Declarations {
  private readonly comments = new Map<GoPackage, Comments[]>();

  constructor(
    private readonly repository: GoRepository,
    private readonly config: Config,
  ) {
    for (const [index, { program }] of config.needs.entries()) {
      if (program === undefined || repository.packageAt(program)?.name === "main") continue;
      const { file, line } = config.locate(["needs", index]);
      const mains = repository.mains().map(({ path }) => path);
      throw new InputError(`${file}:${line}: no program in ${program}. The main packages are ${mains.join(", ")}.`);
    }
  }

  addTo(found: ProgramNeeds, program: Program, podNamespace: string): ProgramNeeds {
    const commented = ownClosure(this.repository, program.path).flatMap((pkg) => this.commentsOf(pkg));
    const declared = [...configuredNeeds(this.config, program), ...commented.flatMap(({ needs }) => needs)];
    return withDeclared(found, declared, podNamespace);
  }

  /** Those in the programs that have been passed to `addTo`. */
  acceptances(): AcceptingComment[] {
    return [...this.comments.values()].flat().flatMap(({ acceptances }) => acceptances);
  }

  private commentsOf(pkg: GoPackage): Comments[] {
    return this.comments.getOrInsertComputed(pkg, () => pkg.files.map(({ path, text }) => readComments(path, text)));
  }
}
