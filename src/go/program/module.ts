import { posix } from "node:path";

/** The right side of a `replace` line: a folder, or another module's version. */
type Replacement = { folder: string } | { version: string | undefined };

/** What a `go.mod` or `go.work` file says. Folders are relative to the checked folder. */
export interface ModuleFile {
  name: string;
  requires: Map<string, string>;
  replaces: Map<string, Replacement>;
  uses: string[];
}

export function parseModuleFile(text: string, folder: string): ModuleFile {
  const file: ModuleFile = { name: "", requires: new Map(), replaces: new Map(), uses: [] };
  const replaceLines: string[][] = [];
  for (const words of directives(text)) {
    const verb = words[0];
    const first = words[1] ?? "";
    if (verb === "require") file.requires.set(first, words[2] ?? "");
    else if (verb === "module") file.name = first;
    else if (verb === "use") file.uses.push(folderFrom(folder, first));
    else if (verb === "replace") replaceLines.push(words.slice(1));
  }
  for (const words of replaceLines) {
    const arrow = words.indexOf("=>");
    const [name = "", onlyVersion] = words.slice(0, arrow);
    const [target = "", version] = words.slice(arrow + 1);
    if (onlyVersion && onlyVersion !== (file.requires.get(name) ?? onlyVersion)) continue;
    file.replaces.set(name, target.startsWith(".") ? { folder: folderFrom(folder, target) } : { version });
  }
  return file;
}

function folderFrom(base: string, relative: string): string {
  return posix.join(base, relative).replace(/\/$/, "");
}

/** Each line as its words, with the verb of the block that it stands in put first. */
function directives(text: string): string[][] {
  const lines: string[][] = [];
  let block: string | undefined;
  for (const line of text.replace(/\/\/.*/g, "").split("\n")) {
    const words = line.match(/[()]|(?<=")[^\s"][^"]*(?=")|[^\s()"`]+/g);
    if (!words) continue;
    if (words.at(-1) === ")") block = undefined;
    else if (words[1] === "(") block = words[0];
    else lines.push(block ? [block, ...words] : words);
  }
  return lines;
}

/** A path and each path above it, the longest first: the modules that could provide an import, say. */
export function* prefixesOf(path: string): Generator<string> {
  for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) yield path.slice(0, end);
}

export class GoModule {
  readonly name: string;

  constructor(
    /** Its folder, relative to the checked folder; "." for the root. */
    readonly path: string,
    private readonly file: ModuleFile,
    private readonly workspace?: ModuleFile,
  ) {
    this.name = file.name;
  }

  /** The required version of the module that provides an import, after `replace`. */
  version(importPath: string): string | undefined {
    for (const name of prefixesOf(importPath)) {
      const required = this.file.requires.get(name);
      const replacement = this.replacement(name);
      const version = replacement && "version" in replacement ? (replacement.version ?? required) : required;
      if (version !== undefined) return version;
    }
    return undefined;
  }

  /** The folder that a `replace` line gives for a module. */
  localFolder(name: string): string | undefined {
    const replacement = this.replacement(name);
    return replacement && "folder" in replacement ? replacement.folder : undefined;
  }

  sharesWorkspaceWith(other: GoModule): boolean {
    return this.workspace !== undefined && this.workspace === other.workspace;
  }

  private replacement(name: string): Replacement | undefined {
    return this.workspace?.replaces.get(name) ?? this.file.replaces.get(name);
  }
}
