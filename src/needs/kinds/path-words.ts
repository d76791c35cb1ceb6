// What an import path and a clientset's method names suggest about an API group.
import { only } from "./resource.ts";

const VERSION = /^v\d+((alpha|beta)\d+)?$/;

/** Words that stand in too many groups and paths to tell any apart. */
const COMMON = new Set("io com org net dev sh k8s xk8s sigs github kubernetes api apis pkg client operator".split(" "));

/** How a group's first label is spelled in Go: `cert-manager.io` is `certmanager`. */
export function labelOf(name: string): string {
  return (name.split(".")[0] as string).toLowerCase().replace(/[-_]/g, "");
}

/** `MonitoringV1` and `Monitoring` are `monitoring`. */
export function labelOfAccessor(accessor: string): string {
  return accessor.replace(/V\d+((alpha|beta)\d+)?$/, "").toLowerCase();
}

/** The folder above the version, which by convention is named after the group. */
export function labelOfPath(importPath: string): string | undefined {
  const elements = importPath.split("/");
  const version = elements.findLastIndex((element) => VERSION.test(element));
  return version > 0 ? labelOf(elements[version - 1] as string) : undefined;
}

export function looksLikeApiPath(importPath: string): boolean {
  return hasVersion(importPath) && /api|applyconfiguration|types|crd/.test(importPath);
}

export function hasVersion(importPath: string): boolean {
  return VERSION.test(importPath.split("/").at(-1) as string);
}

function wordsOf(text: string): string[] {
  const labels = text.toLowerCase().split(/[./]/);
  const words = labels.flatMap((label) => [labelOf(label), ...label.replace(/^x-k8s$/, "").split("-")]);
  return [...new Set(words)].filter((word) => word.length > 1 && !COMMON.has(word));
}

/** How many of a group's words a path has, where its first label counts twice if it is the expected one. */
export function affinity(group: string, importPath: string, label: string | undefined): number {
  const pathWords = wordsOf(importPath);
  const shared = wordsOf(group).filter((word) => word !== label && pathWords.some((other) => resembles(other, word)));
  return shared.length + (labelOf(group) === label ? 2 : 0);
}

/** Owners' names often gain an ending on GitHub: `acme.io` is at `acmeio` or `acmelabs`. */
function resembles(pathWord: string, groupWord: string): boolean {
  return groupWord.length < 4 ? pathWord === groupWord : pathWord.startsWith(groupWord);
}

/** The one candidate that scores highest, if it reaches the least score. */
export function best<Item>(candidates: Item[], score: (item: Item) => number, least: number): Item | undefined {
  const highest = candidates.reduce((most, item) => Math.max(most, score(item)), least);
  return only(candidates.filter((item) => score(item) === highest));
}
