import type { GoRepository } from "../go/program/repository.ts";
import type { SourceFile } from "../go/program/source-file.ts";
import type { Location } from "../model/location.ts";
import type { Marker } from "../model/need.ts";
import { markerArguments } from "./marker-arguments.ts";

/** An indent of tabs puts a comment inside a declaration. */
const MARKER = /^ *\/\/[ \t]*\+kubebuilder:rbac:(.*)/;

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
  let aboveComment = 0;
  for (const [index, line] of text.split("\n").entries()) {
    const values = MARKER.exec(line)?.[1];
    if (values !== undefined) markers.push(toMarker(markerArguments(values), { file: path, line: index + 1 }));
    else if (/^type\b/.test(line)) markers.length = aboveComment;
    else if (!line.startsWith("//")) aboveComment = markers.length;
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
