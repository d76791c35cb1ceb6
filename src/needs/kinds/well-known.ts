// Looks packages and kinds up in the table of well-known API modules.
import { prefixesOf } from "../../go/program/module.ts";
import { pluralOf } from "../../kube/catalog.ts";
import { labelOf } from "./path-words.ts";
import type { Resource } from "./resource.ts";
import { WELL_KNOWN_MODULES } from "./well-known-modules.ts";

interface Folder {
  /** The names that its folder may have; `*` for any that no other group of the module takes. */
  labels: string[];
  group: string;
}

interface Table {
  modules: Map<string, Folder[]>;
  /** By group, as the table writes them. */
  kinds: Map<string, string>;
}

let table: Table | undefined;

function readTable(): Table {
  const read: Table = { modules: new Map(), kinds: new Map() };
  for (const [modules, groups] of Object.entries(WELL_KNOWN_MODULES)) {
    const folders = Object.entries(groups).map(([key, kinds]) => {
      const [group = "", ...labels] = key.split(" ");
      read.kinds.set(group, `${read.kinds.get(group) ?? ""} ${kinds}`);
      return { group, labels: [labelOf(group), ...labels] };
    });
    for (const module of modules.split(" ")) read.modules.set(module, folders);
  }
  return read;
}

function readResource(group: string, entry: string): Resource {
  const [kind = "", plural = pluralOf(kind)] = entry.replace("^", "").split("=");
  return { group, kind, plural, namespaced: !entry.startsWith("^") };
}

export function wellKnownResources(group: string): Resource[] {
  table ??= readTable();
  const entries = table.kinds.get(group)?.match(/\S+/g) ?? [];
  return entries.map((entry) => readResource(group, entry));
}

/** The groups that a package of a well-known module may belong to. A clientset's method gives the label. */
export function wellKnownGroups(importPath: string, label?: string): string[] {
  table ??= readTable();
  for (const module of prefixesOf(importPath)) {
    const folders = table.modules.get(module);
    if (!folders) continue;
    const innermostFirst = importPath.slice(module.length).split("/").map(labelOf).reverse();
    for (const candidate of [label ?? "", ...innermostFirst, "*"]) {
      const matching = folders.filter(({ labels }) => labels.includes(candidate));
      if (matching.length > 0) return matching.map(({ group }) => group);
    }
  }
  return [];
}
