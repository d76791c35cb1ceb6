// A chunk of its own, so that all which `explain` needs is loaded from one file.
import { explain } from "../commands/explain.ts";
import * as write from "../report/explain.ts";
import { frameReader } from "../report/source.ts";
import { compilePatternsOnce } from "./compiler.ts";
import { type LogFlags, printNotices, repositoryOf, sourcesOf } from "./log-input.ts";
import { colors, print } from "./terminal.ts";

export interface ExplainFlags extends LogFlags {
  in?: string;
  allNamespaces?: boolean;
}

export async function runExplain(files: string[], flags: ExplainFlags): Promise<void> {
  const logs = sourcesOf(files.length > 0 ? files : ["-"], flags);
  const repository = await repositoryOf(flags);
  compilePatternsOnce();
  const text = { colors: colors(), frames: frameReader(repository?.dir ?? ".") };
  const printer = write.refusalPrinter(text);
  const report = await explain({
    logs,
    repository,
    as: flags.as,
    in: flags.allNamespaces ? "" : flags.in,
    onRefusals: flags.format === "text" ? (refusals) => print(printer(refusals)) : undefined,
  });
  process.exitCode = report.refusals.length > 0 ? 1 : 0;
  if (flags.format === "text") print(write.explainSummary(report, text));
  else if (flags.format === "json") print(write.explainJson(report));
  else print(write.roleSetsYaml(report.roles));
  printNotices([...report.notices, ...(flags.format === "yaml" ? write.unmended(report.refusals) : [])]);
}
