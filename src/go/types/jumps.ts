import type * as ast from "../syntax/ast.ts";
import { type Exit, leaving } from "./exits.ts";

/** The labels and gotos of one function, as far as it has been read. */
export class Jumps {
  private readonly labels = new Set<string | undefined>();
  /** Where the first goto to each label stands. */
  private readonly firstTo = new Map<string | undefined, number>();

  get mayLeadBack(): boolean {
    return this.labels.size > 0;
  }

  exitsOf({ keyword, label, start }: ast.Branch): Exit[] {
    // A jump back is a loop, which gets past this point in the end.
    if (keyword === "fallthrough" || (keyword === "goto" && this.labels.has(label))) return [];
    if (keyword === "goto") this.firstTo.getOrInsert(label, start);
    return [{ keyword, label, tests: [] }];
  }

  /** Notes a label, and gives the offset from which the code before it may have been skipped. */
  land({ label, start }: ast.Labeled): number {
    this.labels.add(label);
    return this.firstTo.get(label) ?? start;
  }

  /** Of the exits of a block's statements, those that leave the block. */
  outOf(statements: ast.Stmt[], exits: Exit[]): Exit[] {
    if (this.firstTo.size === 0) return exits;
    const landsHere = ({ keyword, label }: Exit): boolean =>
      keyword === "goto" && statements.some((one) => one.kind === "Labeled" && one.label === label);
    return leaving(exits, landsHere);
  }
}
