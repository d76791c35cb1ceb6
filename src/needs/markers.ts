import type { GoRepository } from "../go/program/repository.ts";
import type { SourceFile } from "../go/program/source-file.ts";
import type { Marker } from "../model/need.ts";
import { markerArguments } from "./marker-arguments.ts";

/** A run of comment lines outside any declaration, and the keyword `type` if they are a type's documentation. */
const COMMENT_BLOCK = /^(?: *\/\/.*\r?(?:\n|$))+(type\b)?/gm;
const MARKER = /^ *\/\/[ \t]*\+kubebuilder:rbac:(.*)/gm;

/** The RBAC markers that controller-gen would read. It passes over those in a function or in a type's own comment. */
export function readMarkers(repository: GoRepository): Marker[] {
  return repository
    .packages()
    .flatMap((pkg) => pkg.files)
    .filter(({ text }) => text.includes("+kubebuilder:rbac:"))
    .flatMap(markersIn);
}

function markersIn(file: SourceFile): Marker[] {
  const markers: Marker[] = [];
  for (const block of file.text.matchAll(COMMENT_BLOCK)) {
    if (block[1]) continue;
    for (const match of block[0].matchAll(MARKER)) {
      const values = markerArguments(match[1] as string);
      const list = (name: string): string[] => values.get(name) ?? [];
      const [namespace] = list("namespace");
      markers.push({
        location: { file: file.path, line: file.position(block.index + match.index).line },
        groups: list("groups").map((group) => (group === "core" ? "" : group)),
        resources: list("resources"),
        verbs: list("verbs"),
        resourceNames: list("resourceNames"),
        urls: list("urls"),
        ...(namespace ? { namespace } : {}),
      });
    }
  }
  return markers;
}
