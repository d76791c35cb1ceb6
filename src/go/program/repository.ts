import { posix } from "node:path";
import type { ValueSpec } from "../syntax/ast.ts";
import { isBuiltName } from "./constraints.ts";
import { Disk, type Problem } from "./disk.ts";
import { embedMatcher, embedPatterns } from "./embed.ts";
import { enclosingModule, findModules, inferredModule } from "./layout.ts";
import { type GoModule, prefixesOf } from "./module.ts";
import { GoPackage } from "./package.ts";
import type { SourceFile } from "./source-file.ts";

/** Folders that `go build ./...` passes over, though an import may still name them. */
const PASSED_OVER = /(^|\/)(testdata(\/|$)|_|\.[^/])/;

/** The Go code of a checked folder. Nothing but its `go.mod` and `go.work` files is read until it is asked for. */
export class GoRepository {
  readonly modules: GoModule[];
  private readonly disk: Disk;
  private readonly modulesByFolder: Map<string, GoModule>;
  private readonly modulesByName: Map<string, GoModule[]>;
  private readonly own = new Map<string, GoPackage>();
  private readonly vendored = new Map<string, GoPackage>();
  private readonly resolveOther = remembered((importPath, from) => this.findOther(importPath, from));
  /** Like `resolve`, but leaves `vendor` folders unread. */
  readonly resolveOwn = remembered((importPath, from) => this.findOwn(importPath, from));

  constructor(
    readonly root: string,
    /** Every file in it but those in `vendor` folders, relative to the root and with forward slashes. */
    readonly files: readonly string[],
  ) {
    this.disk = new Disk(root);
    this.modules = findModules(this.disk, files);
    this.modulesByFolder = new Map(this.modules.map((module) => [module.path, module]));
    const folders = Map.groupBy(files.filter(isBuiltName).sort(), posix.dirname);
    for (const [folder, paths] of folders) {
      const module = this.moduleOf(folder) ?? this.addRootModule(folders);
      const below = module.path === "." ? folder : folder.slice(module.path.length);
      this.own.set(folder, new GoPackage(posix.join(module.name, below), folder, module, false, paths, this.disk));
    }
    this.modulesByName = Map.groupBy(this.modules, ({ name }) => name);
  }

  /** The packages that `./...` stands for in each module, in the order of their paths. */
  packages(): GoPackage[] {
    return [...this.own.values()].filter((pkg) => !PASSED_OVER.test(pkg.path) && pkg.name !== "");
  }

  mains(): GoPackage[] {
    return this.packages().filter(
      (pkg) => pkg.name === "main" && pkg.files.some(({ text }) => /\bfunc\s+main\s*\(/.test(text)),
    );
  }

  packageAt(folder: string): GoPackage | undefined {
    return this.own.get(folder);
  }

  /** Gives nothing for a package whose source is not here. */
  resolve(importPath: string, from: GoModule): GoPackage | undefined {
    return this.resolveOwn(importPath, from) ?? this.resolveOther(importPath, from);
  }

  readText(path: string): string | undefined {
    return this.disk.read(path);
  }

  /** The files that `//go:embed` puts in a variable. */
  embedded(file: SourceFile, spec: ValueSpec): string[] {
    const matchers = embedPatterns(file, spec).map(embedMatcher);
    if (matchers.length === 0) return [];
    const { path: folder, vendored } = file.package;
    const prefix = folder === "." ? "" : `${folder}/`;
    return (vendored ? this.disk.list(folder, true) : this.files)
      .filter((path) => path.startsWith(prefix) && matchers.some((matches) => matches(path.slice(prefix.length))))
      .sort();
  }

  /** What could not be read or parsed so far, in order of file and line. */
  problems(): Problem[] {
    const packages = [...this.own.values(), ...this.vendored.values()];
    const all = [...this.disk.problems, ...packages.flatMap((pkg) => pkg.problems())];
    const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
    return [...distinct.values()].sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  }

  private moduleOf(folder: string): GoModule | undefined {
    return this.modulesByFolder.get([...prefixesOf(folder)].find((above) => this.modulesByFolder.has(above)) ?? ".");
  }

  private addRootModule(folders: ReadonlyMap<string, string[]>): GoModule {
    const loose = new Map([...folders].filter(([folder]) => !this.moduleOf(folder)));
    const module = enclosingModule(this.root) ?? inferredModule(this.root, this.disk, loose);
    this.modules.push(module);
    this.modulesByFolder.set(".", module);
    return module;
  }

  private findOwn(importPath: string, from: GoModule): GoPackage | undefined {
    for (const name of prefixesOf(importPath)) {
      const folder = this.folderOfModule(name, from);
      const pkg = folder === undefined ? undefined : this.own.get(posix.join(folder, importPath.slice(name.length)));
      if (pkg?.name) return pkg;
    }
    return undefined;
  }

  private findOther(importPath: string, from: GoModule): GoPackage | undefined {
    const pkg = this.findVendored(importPath, from);
    const outside = !pkg && [...prefixesOf(importPath)].find((name) => from.localFolder(name)?.split("/")[0] === "..");
    if (outside) {
      const message = `code of ${outside} lies outside the checked folder, so it was not read`;
      this.disk.note(posix.join(from.path, "go.mod"), message);
    }
    return pkg;
  }

  /** A module here that merely has the name is taken too: it is the nearest thing to the version that is required. */
  private folderOfModule(name: string, from: GoModule): string | undefined {
    if (name === from.name) return from.path;
    const namesakes = this.modulesByName.get(name) ?? [];
    const inWorkspace = namesakes.find((module) => from.sharesWorkspaceWith(module));
    return inWorkspace?.path ?? from.localFolder(name) ?? namesakes[0]?.path;
  }

  /** A workspace keeps one vendor folder for its modules, so those above a module count as well. */
  private findVendored(importPath: string, from: GoModule): GoPackage | undefined {
    const isStandard = !/^[^/]+\./.test(importPath) && from.version(importPath) === undefined;
    if (isStandard || importPath.includes("..")) return undefined;
    for (const above of new Set([...prefixesOf(from.path), "."])) {
      const folder = posix.join(above, "vendor", importPath);
      const pkg = this.vendored.getOrInsertComputed(
        folder,
        () =>
          new GoPackage(importPath, folder, from, true, this.disk.list(folder).filter(isBuiltName).sort(), this.disk),
      );
      if (pkg.name) return pkg;
    }
    return undefined;
  }
}

type Resolver = (importPath: string, from: GoModule) => GoPackage | undefined;

function remembered(find: Resolver): Resolver {
  const answers = new Map<GoModule, Map<string, GoPackage | undefined>>();
  return (importPath, from) => {
    const known = answers.getOrInsertComputed(from, () => new Map());
    return known.getOrInsertComputed(importPath, () => find(importPath, from));
  };
}
