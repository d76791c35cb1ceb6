// The files that `fix` may edit: read exactly as they are, and written all or not at all.
import { accessSync, constants, existsSync, readFileSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { InputError } from "../model/error.ts";
import { replaceFile } from "./replace-file.ts";

const BYTE_ORDER_MARK = "\uFEFF";
/** The header by which generators warn people off, in one of a file's first lines. */
const GENERATED = /^(?:.*\n){0,4}\s*(#|\/\/).*\bgenerated\b.*\bdo not (edit|modify)\b/i;

export class EditableFiles {
  private readonly originals = new Map<string, { text: string } | { obstacle: string }>();

  private readonly root: string;

  constructor(dir: string) {
    this.root = realpathSync(dir);
  }

  /** Where a file really is. An edit goes there, and leaves a link to it in place. */
  realPath(file: string): string {
    const path = resolve(this.root, file);
    return existsSync(path) ? relative(this.root, realpathSync(path)).replaceAll(sep, "/") : file;
  }

  /** A file's text without its byte-order mark. Undefined if it may not be edited. */
  text(file: string): string | undefined {
    const found = this.read(file);
    return "text" in found ? found.text.replace(/^\uFEFF/, "") : undefined;
  }

  obstacle(file: string): string | undefined {
    const found = this.read(file);
    return "obstacle" in found ? found.obstacle : undefined;
  }

  /** A file's whole contents, before and after it gets a new text. */
  contents(file: string, text: string): { before: string; after: string } {
    const found = this.read(file);
    const before = "text" in found ? found.text : "";
    return { before, after: (before.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "") + text };
  }

  /** Nothing here waits, so the handler of Ctrl-C cannot run between two files. */
  write(texts: ReadonlyMap<string, string>): void {
    const changes = [...texts].map(([file, text]) => ({
      file,
      path: resolve(this.root, file),
      ...this.contents(file, text),
    }));
    const moved = changes.find(({ path, before }) => readFileSync(path, "utf8") !== before);
    if (moved)
      throw new InputError(`${moved.file} changed while the fix was worked out, so nothing was written. Run it again.`);
    const done: typeof changes = [];
    try {
      for (const change of changes) {
        replaceFile(change.path, change.after);
        done.push(change);
      }
    } catch (error) {
      for (const { path, before } of done) replaceFile(path, before);
      throw error;
    }
  }

  private read(file: string): { text: string } | { obstacle: string } {
    return this.originals.getOrInsertComputed(file, () => this.load(file));
  }

  private load(file: string): { text: string } | { obstacle: string } {
    if (file === "-") return { obstacle: "the install came from standard input, so it has no file to edit" };
    const path = resolve(this.root, file);
    try {
      // Any other encoding would not survive being written back.
      const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
      accessSync(path, constants.W_OK);
      return GENERATED.test(text) ? { obstacle: `${file} says that it is generated, so change its source` } : { text };
    } catch (error) {
      return {
        obstacle: `${file} ${error instanceof TypeError ? "is not UTF-8 text" : "is not a file that can be written"}`,
      };
    }
  }
}
