import type { KubeObject } from "../../kube/object.ts";
import { type Permission, resourceName } from "../../kube/request.ts";
import { compareText, compareVerbs } from "../../kube/rules-for.ts";
import { groupBy } from "../../model/collections.ts";

/** "a", "a and b", "a, b and c". Past `limit` items, the rest are counted. */
export function listed(items: Iterable<string>, word = "and", limit = Infinity): string {
  const all = [...new Set(items)];
  const shown = all.length > limit + 1 ? [...all.slice(0, limit), `${all.length - limit} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${word} ${shown.at(-1)}` : shown.join("");
}

/** "--a and $B", or "the configuration fields A and B". */
export function settingNames(settings: string[], word = "and"): string {
  const fields = settings.flatMap((setting) => /^the configuration field (.*)/.exec(setting)?.[1] ?? []);
  if (fields.length > 1 && fields.length === settings.length) return `the configuration fields ${listed(fields, word)}`;
  return listed(settings, word) || "a setting";
}

export function verbsOf(permissions: Permission[]): string[] {
  return [...new Set(permissions.map(({ verb }) => verb))].sort(compareVerbs);
}

export function comparePermissions(a: Permission, b: Permission): number {
  return compareText(resourceName(a), resourceName(b)) || compareVerbs(a.verb, b.verb);
}

/** Goes after "may not": "list or watch nodes", "get pods or create events", "make some of its requests for nodes and pods". */
export function actions(permissions: Permission[]): string {
  const resources = groupBy(permissions.toSorted(comparePermissions), resourceName);
  const byVerbs = groupBy(resources, ([, group]) => listed(verbsOf(group), "or"));
  if (byVerbs.size > 2) return `make some of its requests for ${listed(resources.keys(), "and", 3)}`;
  const phrases = [...byVerbs].map(([verbs, entries]) => {
    const names = entries.map(([name]) => name);
    return `${verbs} ${listed(names, "or", 3)}`;
  });
  return phrases.join(", nor ");
}

/** "in namespace a", "in namespaces a and b", or "cluster-wide" if one of them is "" or absent. */
export function scopeName(namespaces: (string | undefined)[]): string {
  const names = new Set(namespaces.map((namespace) => namespace ?? ""));
  return names.has("") ? "cluster-wide" : `in namespace${names.size > 1 ? "s" : ""} ${listed(names)}`;
}

export function objectName({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.name}`;
}
