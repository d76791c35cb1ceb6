import type { AcceptReport } from "../model/accept-report.ts";
import { table } from "./table.ts";
import { count, safeLine } from "./terminal.ts";
import { joinBlocks } from "./text.ts";

export function acceptText({ file, added, removed, stale, refused }: AcceptReport): string {
  const rows = table(
    [],
    added.map(({ severity, rule, message }) => [severity, rule, message]),
  );
  const entries = (amount: number): string => count(amount, "entry", "entries");
  const outcome = [
    added.length > 0 &&
      `Accepted ${count(added.length, "finding")} in ${file}. Review the reasons there, and commit it.`,
    removed > 0 && `Removed ${entries(removed)} from ${file}.`,
    added.length + removed === 0 && `Nothing to add or remove, so ${file} was not written.`,
    stale > 0 && `It has ${entries(stale)} that no finding matches: add --prune to clear them out.`,
    ...refused.map(({ message, remedy }) => `Not accepted, as it was not checked: ${message}; ${remedy}`),
  ];
  return joinBlocks([rows, outcome.filter((line) => line !== false).map(safeLine)]);
}
