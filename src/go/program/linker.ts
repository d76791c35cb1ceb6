// `go build -ldflags "-X package.name=value"` gives a string variable a value that its declaration does not show.
import type { GoRepository } from "./repository.ts";

const BUILD_FILE =
  /^((hack|build|scripts)\/)?(Makefile|\w*\.?Dockerfile[\w.]*|[\w-]+\.(mk|sh)|\.(goreleaser|ko)\.ya?ml)$/;
const ASSIGNMENT = /-X[ ='"\\]+\S*?\.(\w+)=/g;

const known = new WeakMap<GoRepository, Set<string>>();

/** The names that the repository's build files set. The package is mostly behind a variable there, so it is left out. */
export function linkerNames(repository: GoRepository): Set<string> {
  const read = (path: string): string[] =>
    [...(repository.readText(path) ?? "").matchAll(ASSIGNMENT)].flatMap(([, name]) => name ?? []);
  return known.getOrInsertComputed(
    repository,
    () => new Set(repository.files.filter((path) => BUILD_FILE.test(path)).flatMap(read)),
  );
}
