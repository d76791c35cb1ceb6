import { posix } from "node:path";

const TESTING = /(^|[-_.])(tests?|testing|testdata|e2e|fixtures?|chainsaw|kuttl|benchmarks?|mocks?)([-_.]|$)/i;
const TEST_FILE = /(^|\/)(test|e2e)[-_][^/]*$|[-_.](test|e2e)\.ya?ml$/;
const NOT_SHIPPED =
  /^(docs?|documentation|site|website|hack|tilt|dev|development|devel|local|tmp|third_party|archive|deprecated)$/i;

/** Whether a path says that it serves tests, documentation or the developers' own clusters. */
export function isSideMaterial(path: string): boolean {
  const folders = posix.dirname(path).split("/");
  return TEST_FILE.test(path) || folders.some((folder) => TESTING.test(folder) || NOT_SHIPPED.test(folder));
}

/** A path with a version number in it is a copy made for a release, which runs that release's code and not this. */
export function isReleaseCopy(path: string): boolean {
  return /(^|[/_.-])v?\d+\.\d+\.\d+|(^|\/)(release-)?v?\d+\.\d+\//.test(path);
}

/** Of the items that share a name, the one with the highest version. */
export function newestOfEach<T extends { name: string; version: string }>(items: T[]): T[] {
  const newest = new Map<string, T>();
  for (const item of items) {
    const other = newest.get(item.name);
    if (!other || item.version.localeCompare(other.version, "en", { numeric: true }) > 0) newest.set(item.name, item);
  }
  return [...newest.values()];
}
