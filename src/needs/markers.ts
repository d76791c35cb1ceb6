import type { GoRepository } from "../go/program/repository.ts";
import type { SourceFile } from "../go/program/source-file.ts";
import { countLines, type Location } from "../model/location.ts";
import type { Marker } from "../model/need.ts";
import { markerArguments } from "./marker-arguments.ts";

/** An indent of tabs puts a comment inside a declaration. */
const MARKER = /^ *\/\/[ \t]*\+kubebuilder:rbac:(.*)/gm;
const ABOVE_TYPE = /\r?\n(?:\/\/.*\r?\n)*type\b/y;

/** The RBAC markers that controller-gen would read. It passes over those in a function or in a type's own comment. */
export function readMarkers(repository: GoRepository): Marker[] {
  return repository
    .packages()
    .flatMap((pkg) => pkg.files)
    .filter(({ text }) => text.includes("+kubebuilder:rbac:"))
    .flatMap(markersIn);
}

export function markersIn({ path, text }: Pick<SourceFile, "path" | "text">): Marker[] {
  const markers: Marker[] = [];
  let [line, counted] = [1, 0];
  for (const { 0: written, 1: values = "", index } of text.matchAll(MARKER)) {
    line += countLines(text.slice(counted, index));
    counted = index;
    ABOVE_TYPE.lastIndex = index + written.length;
    if (!ABOVE_TYPE.test(text)) markers.push(toMarker(markerArguments(values), { file: path, line }));
  }
  return markers;
}

function toMarker(values: Map<string, string[]>, location: Location): Marker {
  const list = (name: string): string[] => values.get(name) ?? [];
  const [namespace] = list("namespace");
  return {
    location,
    groups: list("groups").map((group) => (group === "core" ? "" : group)),
    resources: list("resources"),
    verbs: list("verbs"),
    resourceNames: list("resourceNames"),
    urls: list("urls"),
    ...(namespace ? { namespace } : {}),
  };
}
