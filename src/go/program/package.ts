import { parseHeader } from "../syntax/parse.ts";
import { meetsConstraints } from "./constraints.ts";
import type { Disk, Problem } from "./disk.ts";
import { findGenerator } from "./generator.ts";
import type { GoModule } from "./module.ts";
import { SourceFile } from "./source-file.ts";

/** A folder of Go files, which are read when first asked for. Its name takes only the first of them. */
export class GoPackage {
  private readonly loaded: SourceFile[] = [];
  private pathsRead = 0;
  private importPaths: string[] | undefined;
  private origin: { generator: string | undefined } | undefined;

  constructor(
    readonly importPath: string,
    /** Its folder, relative to the checked folder; "." for the root. */
    readonly path: string,
    /** For a vendored package, the module that vendors it, from which its own imports resolve. */
    readonly module: GoModule,
    readonly vendored: boolean,
    private readonly filePaths: readonly string[],
    private readonly disk: Disk,
  ) {}

  /** Empty if build constraints leave it no file. */
  get name(): string {
    this.load(1);
    return this.loaded[0]?.header.packageName ?? "";
  }

  get files(): SourceFile[] {
    this.load(this.filePaths.length);
    return this.loaded;
  }

  get imports(): string[] {
    this.importPaths ??= [...new Set(this.files.flatMap((file) => file.header.imports.map(({ path }) => path)))];
    return this.importPaths;
  }

  get generator(): string | undefined {
    this.origin ??= { generator: findGenerator(this.files) };
    return this.origin.generator;
  }

  /** The syntax errors met so far. */
  problems(): Problem[] {
    return this.loaded.flatMap((file) => file.problems());
  }

  private load(count: number): void {
    while (this.loaded.length < count && this.pathsRead < this.filePaths.length) {
      const path = this.filePaths[this.pathsRead++] as string;
      const text = this.disk.read(path);
      if (text === undefined) continue;
      const header = parseHeader(text);
      if (!meetsConstraints(text, header.packageStart)) continue;
      if (header.packageName === "") this.disk.note(path, "it does not begin with a package clause");
      else this.loaded.push(new SourceFile(path, text, header, this));
    }
  }
}
