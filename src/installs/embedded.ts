// YAML that a program embeds, fills in and applies. The data is not known, so each field gets a placeholder.
import { posix } from "node:path";
import { WORKLOAD_LINE } from "../model/pods.ts";
import { type Action, actionsIn, blocksOf, isSilent, replaceActions } from "../model/template.ts";
import { readPlain } from "./plain.ts";
import { foldersAbove, isUnder, type Repository } from "./repository.ts";
import type { InstallSource, ReadContext, Reading } from "./source.ts";

/** Finds folders of embedded YAML that hold both a workload and bindings. Each topmost embedded folder is one install. */
export function findEmbedded(repository: Repository, files: string[]): InstallSource[] {
  const textOf = (file: string): string => repository.read(file) ?? "";
  const templates = files.filter(
    (file) => textOf(file).includes("containers:") && WORKLOAD_LINE.test(textOf(file)) && isTemplate(textOf(file)),
  );
  const roots = new Set(templates.flatMap((file) => embeddedRootOf(file, repository) ?? []));
  return [...roots]
    .map((path): InstallSource => ({ kind: "embedded", path, files: files.filter((file) => isUnder(file, path)) }))
    .filter((source) => source.files.some((file) => textOf(file).includes("roleRef")));
}

/** Whether YAML has a Go template action where a value or a line would be. */
export function isTemplate(text: string): boolean {
  return /^[ \t]*\{\{-? *(if|range|with)\b|^[ \t-]*(name|namespace|image): *["']?[\w-]*\{\{/m.test(text);
}

export function readEmbedded(source: InstallSource, context: ReadContext): Reading {
  const { installs, problems } = readPlain(source, context, (file) => filledIn(context.repository.read(file) ?? ""));
  if (installs.length === 0) return { installs, problems };
  const assumptions = [
    "A program fills in these templates. Placeholders stand for its data, and every conditional rule is taken to be there.",
    ...problems.map(({ location }) => `${location.file} is not YAML without that data, and was left out.`),
  ];
  // Which of the files are applied together is the program's choice, so names need not line up.
  return { installs: installs.map((install) => ({ ...install, raw: true, assumptions })), problems: [] };
}

/** The folder, just below the package whose `//go:embed` names it, that holds a file. */
function embeddedRootOf(file: string, repository: Repository): string | undefined {
  for (const folder of foldersAbove(file)) {
    const [top = "", ...rest] = posix.relative(folder, file).split("/");
    const patterns = repository.paths
      .filter((path) => path.endsWith(".go") && !path.endsWith("_test.go") && posix.dirname(path) === folder)
      .flatMap((path) => [...(repository.read(path) ?? "").matchAll(/^\/\/go:embed (.*)/gm)])
      .flatMap(([, list = ""]) =>
        list
          .replace(/"|all:/g, "")
          .trim()
          .split(/\s+/),
      );
    if (patterns.some((pattern) => pattern.startsWith("*") || pattern.split("/")[0] === top)) {
      return rest.length > 0 ? posix.join(folder, top) : folder;
    }
  }
  return undefined;
}

/** Takes the branches that empty data would take, except in roles, where it takes the first: they grant the most. */
function filledIn(template: string): string {
  const isRoleFile = template.includes("verbs:");
  let text = template;
  const blank = (start: number, end: number): void => {
    text = text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, " ") + text.slice(end);
  };
  for (const { open, branches, close } of blocksOf(actionsIn(template))) {
    const arms = [open, ...branches];
    const holdsObject = /^kind:/m.test(template.slice(open.end, close.start));
    const taken = isRoleFile || holdsObject ? open : arms.find(holdsWhenEmpty);
    for (const [index, arm] of arms.entries()) if (arm !== taken) blank(arm.end, (arms[index + 1] ?? close).start);
  }
  const filled = replaceActions(text, (action) => (isSilent(action) ? "" : placeholderFor(action)));
  // An action alone on its line writes whole lines, which a word cannot stand for.
  return filled.replace(/^[ \t]*__\w+__[ \t]*\r?$/gm, "");
}

function holdsWhenEmpty({ code }: Action): boolean {
  return /^else$|^(else )?if (not|ne) /.test(code);
}

function placeholderFor({ code }: Action): string {
  return `__${/\.(\w+)(?![\w.])/.exec(code)?.[1] ?? "value"}__`;
}
