// What a repository's build files say: which program becomes which binary, and which binary an image starts.
import { posix } from "node:path";
import type { SourceFiles } from "../model/files.ts";
import type { Program } from "../model/program.ts";
import { commandLinesOf, shellCommands } from "./command-line.ts";

export interface Binary {
  name: string;
  program: Program;
  /** The file that builds it. */
  file: string;
}

export interface ImageRecipe {
  /** The Dockerfile. */
  file: string;
  /** The programs that its entrypoint may be. */
  programs: Program[];
  /** The arguments that the entrypoint always passes, and those that it passes when the container gives none. */
  fixedArgs: string[];
  defaultArgs: string[];
}

export interface Builds {
  binaries: Binary[];
  /** Dockerfiles are parsed when this is first called. */
  images(): ImageRecipe[];
}

const DOCKERFILE = /(^|[/.])(Docker|Container)file([.-][\w.-]+)?$/i;
const SCRIPT = /(^|\/)(GNUm|M|m)akefile$|\.mk$|(^|\/)[\w.-]*build[\w.-]*\.sh$/;
const RELEASE_CONFIG = /(^|\/)\.?(goreleaser[\w.-]*|ko)\.ya?ml$/;

export function readBuilds(files: SourceFiles, programs: Program[]): Builds {
  const paths = files.paths.filter((path) => !/(^|\/)(tests?|testdata|e2e|examples?|docs)\//.test(path));
  const textsOf = (pattern: RegExp): [string, string][] =>
    paths.filter((path) => pattern.test(path)).map((path) => [path, files.read(path) ?? ""]);
  const dockerfiles = textsOf(DOCKERFILE);
  const binaries = [
    ...[...dockerfiles, ...textsOf(SCRIPT)].flatMap(([file, text]) => goBuilds(file, text, programs)),
    ...textsOf(RELEASE_CONFIG).flatMap(([file, text]) => releaseBuilds(file, text, programs)),
  ];
  let recipes: ImageRecipe[] | undefined;
  const images = (): ImageRecipe[] =>
    (recipes ??= dockerfiles.map(([file, text]) => recipeOf(file, text, binaries, programs)));
  return { binaries, images };
}

/** The name that `go build` gives a program's binary. */
export function defaultNameOf({ importPath }: Program): string {
  return posix.basename(importPath.replace(/\/v\d+$/, ""));
}

function goBuilds(file: string, text: string, programs: Program[]): Binary[] {
  const joined = text.replace(/\\\r?\n/g, " ");
  const lines = joined.split("\n").filter((line) => /\sbuild\s(.*\s)?-o[ =]/.test(line));
  if (lines.length === 0) return [];
  const assignments = joined.matchAll(/^(?:ARG |ENV |export )?(\w+) *[:?]?= *["']?([^\s"']+)["']?\s*$/gm);
  const variables = new Map([...assignments].map(([, name, value]) => [name, value]));
  const expand = (line: string): string =>
    line.replace(/\$(?:\((\w+)\)|\{(\w+)\})/g, (_, make, shell) => variables.get(make ?? shell) ?? "_");

  const commands = lines.flatMap((line) =>
    shellCommands(
      expand(expand(line))
        .replace(/\$\([^()]*\)/g, "_")
        .replaceAll(" -o=", " -o "),
      () => "_",
    ),
  );
  return commands.flatMap((words) => {
    const at = words.indexOf("-o");
    if (at < 0 || !words.includes("build") || words.some((word) => /^(docker|podman|kustomize|buildx)$/.test(word)))
      return [];
    const target =
      at + 2 < words.length
        ? (words.at(-1) ?? ".")
        : (words.slice(0, at).find((word) => /^\.\/|\.go$/.test(word)) ?? ".");
    const program = programAt(target, file, programs);
    return program ? [{ name: posix.basename(words[at + 1] ?? ""), program, file }] : [];
  });
}

/** The entries of GoReleaser's and ko's `builds`, which name a `main` and a `binary` or an `id`. */
function releaseBuilds(file: string, text: string, programs: Program[]): Binary[] {
  return text.split(/^ {0,2}- /m).flatMap((entry) => {
    const field = (key: string): string | undefined => new RegExp(`^ *${key}: *["']?([\\w./-]+)`, "m").exec(entry)?.[1];
    const name = field("binary") ?? (field("main") && field("id"));
    const program = name && programAt(posix.join(field("dir") ?? ".", field("main") ?? "."), file, programs);
    return name && program ? [{ name: posix.basename(name), program, file }] : [];
  });
}

/** The program that a build's argument names. The build may run in the file's folder, at the root, or in a copy. */
function programAt(target: string, file: string, programs: Program[]): Program | undefined {
  const folder = posix.join(target.endsWith(".go") ? posix.dirname(target) : target, ".").replace(/\/$/, "");
  return (
    programs.find(({ path }) => path === posix.join(posix.dirname(file), folder)) ??
    programs.find(({ path, importPath }) => path === folder || importPath === folder) ??
    programs.find(({ path }) => folder.endsWith(`/${path}`) || path.endsWith(`/${folder}`))
  );
}

function recipeOf(file: string, text: string, binaries: Binary[], programs: Program[]): ImageRecipe {
  const entrypoint = instructionsIn(text, "ENTRYPOINT").at(-1) ?? [];
  const command = instructionsIn(text, "CMD").at(-1) ?? [];
  const start = commandLinesOf({ command: entrypoint.length > 0 ? entrypoint : command, args: [], env: {} }).at(-1);

  // A binary is often renamed as it is copied into the last stage.
  const copies = instructionsIn(text, "COPY").map((words) => words.map((word) => posix.basename(word)));
  const names = [
    start?.executable,
    ...copies.filter((copy) => copy.at(-1) === start?.executable).map(([source]) => source),
  ];
  const own = binaries.filter((binary) => binary.file === file);
  const isNamed = ({ name }: Binary): boolean => names.includes(name);
  const isNear = (binary: Binary): boolean => posix.dirname(binary.file) === posix.dirname(file);
  const choices = [
    own.filter(isNamed).map(({ program }) => program),
    binaries.filter((binary) => isNamed(binary) && isNear(binary)).map(({ program }) => program),
    programs.filter((program) => names.includes(defaultNameOf(program))),
    binaries.filter(isNamed).map(({ program }) => program),
    own.map(({ program }) => program),
  ];
  const hasEntrypoint = entrypoint.length > 0;
  return {
    file,
    programs: choices.find((choice) => choice.length > 0) ?? [],
    fixedArgs: hasEntrypoint ? (start?.args ?? []) : [],
    defaultArgs: hasEntrypoint ? command : (start?.args ?? []),
  };
}

/** The words of each such instruction of a Dockerfile, in JSON form or shell form, without the instruction's flags. */
function instructionsIn(dockerfile: string, keyword: string): string[][] {
  const joined = dockerfile.replace(/^[ \t]*#.*\r?\n/gm, "").replace(/\\[ \t]*(\r?\n)+/g, " ");
  const pattern = new RegExp(`^[ \\t]*${keyword}[ \\t]+(?!.*<<)(?:--\\S+[ \\t]+)*(.*)`, "gim");
  return [...joined.matchAll(pattern)].map(([, written = ""]) =>
    written.startsWith("[")
      ? [...written.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word = ""]) => word.replace(/\\(["\\/])/g, "$1"))
      : (shellCommands(written, () => "_")[0] ?? []),
  );
}
