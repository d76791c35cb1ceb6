// Finds the modules of a checked folder, also where Go code in it has no `go.mod` of its own.
import { existsSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { parseHeader } from "../syntax/parse.ts";
import { Disk } from "./disk.ts";
import { GoModule, type ModuleFile, parseModuleFile, prefixesOf } from "./module.ts";

export function findModules(disk: Disk, files: readonly string[]): GoModule[] {
  const read = (name: string): [string, ModuleFile][] =>
    files
      .filter((path) => (path === name || path.endsWith(`/${name}`)) && !/(^|\/)testdata\//.test(path))
      .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
      .map((path) => [posix.dirname(path), parseModuleFile(disk.read(path) ?? "", posix.dirname(path))]);
  const workspaces = read("go.work").map(([, workspace]) => workspace);
  return read("go.mod").map(
    ([folder, file]) =>
      new GoModule(
        folder,
        file,
        workspaces.findLast(({ uses }) => uses.includes(folder)),
      ),
  );
}

/** The module above the checked folder, seen from inside it. The search ends at the top of the git repository. */
export function enclosingModule(root: string): GoModule | undefined {
  let below = "";
  for (let folder = resolve(root); !existsSync(join(folder, ".git")) && dirname(folder) !== folder;) {
    below = posix.join(basename(folder), below);
    folder = dirname(folder);
    const text = new Disk(folder).read("go.mod");
    if (text === undefined) continue;
    const file = parseModuleFile(text, below.replace(/[^/]+/g, ".."));
    file.replaces.set(file.name, { folder: below.replace(/[^/]+/g, "..") });
    return new GoModule(".", { ...file, name: `${file.name}/${below}` });
  }
  return undefined;
}

/** For code from before modules: the name under which every import leads to a folder here, and the most do. */
export function inferredModule(root: string, disk: Disk, folders: ReadonlyMap<string, string[]>): GoModule {
  const imports = new Set<string>();
  for (const path of [...folders.values()].flat()) {
    for (const imported of parseHeader(disk.read(path) ?? "").imports) imports.add(imported.path);
  }
  const votes = new Map<string, number>();
  for (const path of imports) {
    for (const name of prefixesOf(path)) {
      const leadsHere = folders.has(path.slice(name.length + 1) || ".") && /^[^/]+\.[^/]+\//.test(name);
      if (name !== path) votes.set(name, (votes.get(name) ?? 0) + (leadsHere ? 1 : Number.NEGATIVE_INFINITY));
    }
  }
  const [best] = [...votes].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  return new GoModule(".", { ...parseModuleFile("", "."), name: best?.[0] ?? basename(resolve(root)) });
}
