// Reads what lies in the checked folder, and nothing that a link or a `..` would reach outside it.
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";

/** Assets that are generated into Go pass 10 MB. One table of bytes takes 30 times its size in memory once parsed. */
const MAX_FILE_MEGABYTES = 20;

export interface Problem {
  file: string;
  line: number;
  message: string;
}

const decoder = new TextDecoder();

export class Disk {
  readonly problems: Problem[] = [];
  private readonly prefix: string;

  constructor(root: string) {
    this.prefix = join(realpathSync.native(root), sep);
  }

  /** Gives nothing for a file that is absent, and notes a problem for one that is there but cannot be had. */
  read(path: string): string | undefined {
    try {
      const real = this.locate(path);
      if (real === undefined) return this.note(path, "it leads outside the checked folder, so it was not read");
      const stats = statSync(real);
      if (!stats.isFile()) return undefined;
      if (stats.size <= MAX_FILE_MEGABYTES * 2 ** 20) return decoder.decode(readFileSync(real));
      return this.note(path, `it is larger than ${MAX_FILE_MEGABYTES} MB, so it was not read`);
    } catch (error) {
      return this.noteFailure(path, error);
    }
  }

  /** The paths of the files in a folder that the walk left out, and of those below it if `deep`. */
  list(folder: string, deep = false): string[] {
    try {
      const real = this.locate(folder);
      const entries = real === undefined ? [] : readdirSync(real, { withFileTypes: true });
      return entries.flatMap((entry) => {
        const path = `${folder}/${entry.name}`;
        if (!entry.isDirectory()) return [path];
        return deep ? this.list(path, deep) : [];
      });
    } catch (error) {
      return this.noteFailure(folder, error) ?? [];
    }
  }

  note(file: string, message: string, line = 1): undefined {
    this.problems.push({ file, line, message });
  }

  private locate(path: string): string | undefined {
    const real = realpathSync.native(this.prefix + path);
    return real.startsWith(this.prefix) ? real : undefined;
  }

  private noteFailure(path: string, error: unknown): undefined {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" && code !== "ENOTDIR") this.note(path, `the system refuses to open it (${code})`);
  }
}
