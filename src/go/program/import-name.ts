// A package whose source is absent has to be named from its import path.

/**
 * The names that a package may have, the likeliest first. A last element such as `v2` is either a module's major
 * version (`k8s.io/klog/v2` is `klog`) or the package's own name (`k8s.io/api/autoscaling/v2` is `v2`). A file's
 * own use settles it: take the candidate that no other import or declaration claims.
 */
export function importNameCandidates(path: string): string[] {
  const elements = path.split("/");
  const last = elements.at(-1) as string;
  const above = elements.slice(0, -1);
  if (!/^v([2-9]|[1-9]\d+)$/.test(last) || above.length === 0) return spellings(last);
  const asModule = spellings(above.at(-1) as string);
  const isApiVersion = above.slice(1).some((element) => /^(apis?|typed|applyconfigurations?)$/.test(element));
  return isApiVersion ? [last, ...asModule] : [...asModule, last];
}

export function defaultImportName(path: string): string {
  return importNameCandidates(path)[0] as string;
}

/** `go-yaml.v3` is `yaml`, and `foo-bar` may be `foobar`, `bar`, `foo` or `foo_bar`. */
function spellings(element: string): string[] {
  if (/^\w+$/.test(element)) return [element];
  const parts = element
    .replace(/\.v\d+$/, "")
    .replace(/^go-|[-.]go$/g, "")
    .split(/[-.]/);
  return [...new Set([parts.join(""), parts.at(-1) as string, parts[0] as string, parts.join("_")])];
}
