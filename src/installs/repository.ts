import {
  closeSync,
  type Dirent,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { InputError, messageOf } from "../model/error.ts";
import type { SourceFiles } from "../model/files.ts";
import type { ReadProblem } from "../model/install.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const NOT_OURS = /^(\..*|vendor|node_modules)$/;
const decoder = new TextDecoder();

/** The checked folder. Every read goes through here, so that no path or link leads out of the repository. */
export class Repository implements SourceFiles {
  readonly root: string;
  readonly paths: readonly string[];
  /** The files that were wanted and could not be read. */
  readonly problems: ReadProblem[] = [];
  private readonly bounds: string[];
  /** The same paths. They are known to be plain files inside the repository, which spares asking again. */
  private readonly crawled: ReadonlySet<string>;
  private readonly texts = new Map<string, string | undefined>();
  private readonly sizes = new Map<string, number>();

  /** `edits` stand in for the files that they name. */
  constructor(
    dir: string,
    private readonly edits: ReadonlyMap<string, string> = new Map(),
  ) {
    if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
      throw new InputError(`${dir} is not a folder. Pass the folder of the repository to check.`);
    }
    this.root = realpathSync(dir);
    this.bounds = [checkoutOf(this.root) ?? this.root];
    this.paths = this.crawl(".", ignoredByGit(this.root)).sort();
    this.crawled = new Set(this.paths);
  }

  /** The files that may belong to the project. No link is followed. */
  private crawl(folder: string, isIgnored: (path: string) => boolean): string[] {
    return this.entriesOf(folder).flatMap((entry) => {
      const path = folder === "." ? entry.name : `${folder}/${entry.name}`;
      if (entry.isFile()) return isYaml(path) && isIgnored(path) ? [] : path;
      const isOurs = entry.isDirectory() && !NOT_OURS.test(entry.name) && !isIgnored(`${path}/`);
      return isOurs ? this.crawl(path, isIgnored) : [];
    });
  }

  private entriesOf(folder: string): Dirent[] {
    return this.attempt(folder, () => readdirSync(this.onDisk(folder), { withFileTypes: true })) ?? [];
  }

  /** Finds a path that the user named, under the root or else the working folder. It may lie outside the root. */
  admit(named: string): string {
    const found = [resolve(this.root, named), resolve(named)].find(existsSync);
    if (!found) throw new InputError(`${named} does not exist, in the repository or in the working folder.`);
    const real = realpathSync(found);
    if (!this.isInside(real)) this.bounds.push(checkoutOf(real) ?? real);
    return this.relative(real);
  }

  absolute(path: string): string {
    return resolve(this.root, path);
  }

  /** Like `absolute`, for the system's eyes only. Tidying each path would take as long as reading the file. */
  private onDisk(path: string): string {
    return path.includes("..") || isAbsolute(path) ? this.absolute(path) : `${this.root}/${path}`;
  }

  /** What is at a path. A link that leads out of the repository, or nowhere, counts as nothing. */
  typeOf(path: string): "file" | "folder" | undefined {
    if (this.crawled.has(path)) return "file";
    try {
      const stats = statSync(this.absolute(path), { throwIfNoEntry: false });
      if (!stats || !this.isInside(realpathSync.native(this.absolute(path)))) return undefined;
      if (stats.isDirectory()) return "folder";
      return stats.isFile() ? "file" : undefined;
    } catch {
      return undefined;
    }
  }

  /** Where a file really is, if its path goes through a link. */
  realPath(path: string): string {
    return this.crawled.has(path) ? path : this.relative(realpathSync.native(this.absolute(path)));
  }

  /** Every file under a folder, as Helm or kubectl would find them: through links, and ignored or not. */
  filesUnder(folder: string, seen = new Set<string>()): string[] {
    if (this.typeOf(folder) !== "folder" || seen.has(this.realPath(folder))) return [];
    seen.add(this.realPath(folder));
    return this.entriesOf(folder)
      .flatMap((entry) => {
        const path = posix.join(folder, entry.name);
        if (entry.isFile() || this.typeOf(path) === "file") return [path];
        return NOT_OURS.test(entry.name) ? [] : this.filesUnder(path, seen);
      })
      .sort();
  }

  read(path: string): string | undefined {
    return this.texts.getOrInsertComputed(path, () => {
      const bytes = this.bytes(path);
      return bytes && decoder.decode(bytes);
    });
  }

  /** The text of a file's first bytes, or of all of one that is edited or lies behind a link. */
  readStart(path: string, length: number): string {
    if (!this.crawled.has(path) || this.edits.has(path)) return this.read(path) ?? "";
    const start = Buffer.alloc(length);
    const count = this.attempt(path, () => {
      const file = openSync(this.onDisk(path), "r");
      try {
        return readSync(file, start);
      } finally {
        closeSync(file);
      }
    });
    return decoder.decode(start.subarray(0, count ?? 0));
  }

  /** In bytes. */
  sizeOf(path: string): number {
    return this.sizes.getOrInsertComputed(path, () => this.attempt(path, () => statSync(this.onDisk(path)).size) ?? 0);
  }

  bytes(path: string): Uint8Array | undefined {
    if (this.typeOf(path) !== "file") return undefined;
    const edited = this.edits.size > 0 ? this.edits.get(this.realPath(path)) : undefined;
    if (edited !== undefined) return new TextEncoder().encode(edited);
    return this.attempt(path, () => {
      if (this.sizeOf(path) > MAX_FILE_BYTES) throw new Error("it is larger than 64 MB");
      return readFileSync(this.onDisk(path));
    });
  }

  /** Records what is wrong with a file, once, however many installs meet it. */
  report(problem: ReadProblem): void {
    if (!this.problems.some(({ location }) => location.file === problem.location.file)) this.problems.push(problem);
  }

  private attempt<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.report({
        location: { file: path, line: 1 },
        message: `${path} could not be read: ${messageOf(error).replace(/, \w+ '.*/, "")}`,
        remedy: "Make it readable, or move it out of the repository.",
      });
      return undefined;
    }
  }

  private relative(absolute: string): string {
    return relative(this.root, absolute).split(sep).join("/") || ".";
  }

  private isInside(real: string): boolean {
    return this.bounds.some((bound) => real === bound || real.startsWith(join(bound, sep)));
  }
}

export function isYaml(path: string): boolean {
  return /\.ya?ml$/.test(path);
}

/** Whether a path is the folder or lies under it. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** The folders that hold a path, nearest first, down to ".". */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

function checkoutOf(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : checkoutOf(dirname(path));
}

/**
 * Tracked files often match .gitignore, so a path is ignored only if Git's index lacks it too. The index spells out
 * each path, except in version 4. Where it cannot tell, as in an unpacked archive, nothing is ignored.
 */
function ignoredByGit(root: string): (path: string) => boolean {
  const readIfThere = (file: string): Buffer | undefined => {
    try {
      return statSync(file).isFile() ? readFileSync(file) : undefined;
    } catch {
      return undefined;
    }
  };
  const index = readIfThere(join(checkoutOf(root) ?? root, ".git", "index"));
  if (!index || index[7] === 4) return () => false;

  const rules = new Map<string, Ignore | undefined>();
  const rulesOf = (folder: string): Ignore | undefined =>
    rules.getOrInsertComputed(folder, () => {
      const bytes = readIfThere(join(root, folder, ".gitignore"));
      return bytes && ignore({ allowRelativePaths: true }).add(decoder.decode(bytes));
    });
  return (path) =>
    foldersAbove(path).some((folder) =>
      rulesOf(folder)?.ignores(folder === "." ? path : path.slice(folder.length + 1)),
    ) && !index.includes(path);
}
