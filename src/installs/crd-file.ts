// CRDs are most of a repository's YAML, and their versions, which no rule reads, are nearly all of a CRD.
import type { Repository } from "./repository.ts";

/** In bytes. */
const START = 16_000;
/** controller-gen writes one CRD to a file, and names the file after its group and plural. */
const GENERATED_NAME = /([^/_]+)_([^/_]+)\.yaml$/;
const VERSIONS = /^ {2}versions:/m;

/** A file's text or, of a long one that holds just a generated CRD, the lines above its versions. */
export function readUpToVersions(repository: Repository, path: string): string {
  const [, group, plural] = GENERATED_NAME.exec(path) ?? [];
  const start = group && repository.sizeOf(path) > START ? repository.readStart(path, START) : "";
  const head = start.slice(0, Math.max(0, start.search(VERSIONS)));
  const lines = new Set(head.split(/\r?\n/).map((line) => line.replace(/^( {2}scope): .*/, "$1")));
  const isComplete = [`  group: ${group}`, `    plural: ${plural}`, "  scope"].every((line) => lines.has(line));
  return isComplete ? head : (repository.read(path) ?? "");
}
