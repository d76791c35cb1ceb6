import { posix } from "node:path";
import { isRecord, listAt, textAt, textsAt } from "../../kube/object.ts";
import { syntaxProblem } from "../manifests.ts";
import type { Repository } from "../repository.ts";
import { readYaml } from "../yaml.ts";

/** A kustomization, cleared of everything that would make Kustomize fetch, run or read outside the repository. */
export interface Kustomization {
  folder: string;
  file: string;
  fields: Record<string, unknown>;
  /** The bases and components that it includes. */
  children: Kustomization[];
  /** The files that it lists as resources. */
  resources: string[];
  /** Every other file that it refers to, such as patches. */
  inputs: string[];
  /** What was taken out, as sentences. */
  dropped: string[];
  /** Whether what was taken out may have held objects. */
  partial: boolean;
}

const NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const INCLUDES = /^(resources|bases|components)$/;
const PLUGINS = /^(generators|transformers|validators)$/;
/** Kustomize reads keys without regard to case. */
const FILE_KEYS = /^(paths?|files|envs?|crds|configurations|patches|patchesStrategicMerge)$/i;
const REMOTE = /^([\w+]+::|[\w+]+:\/\/|[\w.-]+@|(github\.com|gitlab\.com|bitbucket\.org)[/:])/i;

export function isKustomizationFile(path: string): boolean {
  return NAMES.includes(posix.basename(path));
}

/** A kustomization and all that it includes, each once. */
export function closureOf(top: Kustomization): Kustomization[] {
  const all = new Set([top]);
  for (const { children } of all) for (const child of children) all.add(child);
  return [...all];
}

/** The paths that a kustomization lists only in a comment, such as `#- leader_election_role.yaml`. */
export function commentedOut({ folder, file }: Kustomization, repository: Repository): string[] {
  const entries = (repository.read(file) ?? "").matchAll(/^[ \t]*#[# \t]*- +(?:path: +)?([\w./-]+)\s*$/gm);
  return [...entries].map(([, entry = ""]) => posix.join(folder, entry));
}

/** Loads each kustomization of a repository once. */
export class Kustomizations {
  private readonly loaded = new Map<string, Kustomization | undefined>();

  constructor(private readonly repository: Repository) {}

  /** Undefined if the folder has none, or is being loaded, which means that it includes itself. */
  at(path: string): Kustomization | undefined {
    if (this.repository.typeOf(path) !== "folder") return undefined;
    const folder = this.repository.realPath(path);
    if (!this.loaded.has(folder)) {
      this.loaded.set(folder, undefined);
      const file = NAMES.map((name) => posix.join(folder, name)).find((name) => this.repository.typeOf(name));
      if (file) this.loaded.set(folder, this.load(folder, file));
    }
    return this.loaded.get(folder);
  }

  private load(folder: string, file: string): Kustomization {
    const own: Kustomization = {
      folder,
      file,
      fields: {},
      children: [],
      resources: [],
      inputs: [],
      dropped: [],
      partial: false,
    };
    const text = this.repository.read(file) ?? "";
    const { documents, errors } = readYaml(text);
    for (const error of errors) {
      own.dropped.push(`${file}:${error.line} is not valid YAML (${error.message}), so it was left out.`);
      own.partial = true;
      // A template is for a script to fill in.
      if (!text.includes("{{")) this.repository.report(syntaxProblem(file, error));
    }
    const written = documents[0]?.value;
    for (const [key, value] of Object.entries(isRecord(written) ? written : {})) {
      const name = key.toLowerCase();
      const entries = Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];
      if (name.startsWith("helm")) this.drop(own, `The field ${key}`);
      else if (INCLUDES.test(name)) own.fields[name] = entries.flatMap((entry) => this.include(own, entry));
      else if (PLUGINS.test(name)) own.fields[name] = entries.filter((entry) => this.isBuiltin(own, entry));
      else own.fields[key] = this.withLocalFiles(own, key, value);
    }
    upgradePatches(own.fields);
    return own;
  }

  private include(own: Kustomization, entry: string): string[] {
    const path = this.resolve(own, entry);
    const child = path === undefined ? undefined : this.at(path);
    if (child) {
      own.children.push(child);
      return [`./${posix.relative(this.repository.absolute(own.folder), this.repository.absolute(child.folder))}`];
    }
    if (path !== undefined && this.repository.typeOf(path) === "file") {
      own.resources.push(path);
      return [entry];
    }
    this.drop(own, `The ${REMOTE.test(entry) ? "remote" : "missing"} resource ${entry}`);
    return [];
  }

  /** Only Kustomize's own transformers are kept, and only if all that they read is in the repository. */
  private isBuiltin(own: Kustomization, entry: string): boolean {
    const text = entry.includes("\n") ? entry : this.repository.read(this.addInput(own, entry) ?? "");
    const { documents, errors } = readYaml(text ?? "");
    const isSafe = ({ value }: { value: unknown }): boolean =>
      textAt(value, "apiVersion") === "builtin" &&
      !/helm/i.test(textAt(value, "kind") ?? "") &&
      JSON.stringify(this.withLocalFiles(own, "", value)) === JSON.stringify(value);
    if (documents.length > 0 && errors.length === 0 && documents.every(isSafe)) return true;
    this.drop(own, `The plugin ${entry.includes("\n") ? "written inline" : entry}`);
    return false;
  }

  /** A copy of a field without the entries that name a file which the repository lacks. */
  private withLocalFiles(own: Kustomization, key: string, value: unknown): unknown {
    if (Array.isArray(value)) {
      return value.map((item) => this.withLocalFiles(own, key, item)).filter((item) => item !== undefined);
    }
    // In a field specification or among labels, `path` and `env` do not name files.
    if (isRecord(value) && !/fields|labels|annotations|pairs/i.test(key)) {
      const entries = Object.entries(value).map(([name, item]) => [name, this.withLocalFiles(own, name, item)]);
      return entries.some(([, item]) => item === undefined) ? undefined : Object.fromEntries(entries);
    }
    if (typeof value !== "string" || !FILE_KEYS.test(key)) return value;
    if (value.includes("\n") && !REMOTE.test(value)) return value;
    if (this.addInput(own, /^files$/i.test(key) ? value.replace(/^[^=]*=/, "") : value)) return value;
    own.dropped.push(`The file ${value} of ${own.file} is not in the repository and was left out.`);
    return undefined;
  }

  private addInput(own: Kustomization, entry: string): string | undefined {
    const path = this.resolve(own, entry);
    if (path === undefined || this.repository.typeOf(path) !== "file") return undefined;
    own.inputs.push(path);
    return path;
  }

  private resolve({ folder }: Kustomization, entry: string): string | undefined {
    return REMOTE.test(entry) || posix.isAbsolute(entry) ? undefined : posix.join(folder, entry);
  }

  private drop(own: Kustomization, what: string): void {
    own.dropped.push(`${what} of ${own.file} was left out.`);
    own.partial = true;
  }
}

/** Early versions of Kustomize took file names under `patches`. Today's have another field for those. */
function upgradePatches(fields: Record<string, unknown>): void {
  const names = textsAt(fields, "patches");
  if (names.length === 0) return;
  fields.patches = listAt(fields, "patches").filter(isRecord);
  fields.patchesStrategicMerge = [...listAt(fields, "patchesStrategicMerge"), ...names];
}
