// Renders many configurations in one run of Helm. An added template calls the chart's own templates once for each,
// with the values overridden, so Helm starts and parses the chart only once.
import type { ReadContext } from "../source.ts";
import { type Output, type Release, runHelm } from "./render.ts";
import { FAILED } from "./stand-ins.ts";

/** Helm runs deeper templates first, so this one sees the values before any other can change them. */
const DRIVER = "templates/z/z/z/z/z/z/rbacheck-batch.yaml";
const MAX_RUNS = 6;

/** The same merge as Helm's: maps are merged, null deletes, and anything else replaces. */
const MERGE = [
  '{{ define "rbacheck.merge" }}{{ $into := index . 0 }}{{ range $key, $value := index . 1 }}',
  '{{ if kindIs "invalid" $value }}{{ $_ := unset $into $key }}',
  '{{ else if and (kindIs "map" $value) (kindIs "map" (get $into $key)) }}',
  '{{ include "rbacheck.merge" (list (get $into $key) $value) }}',
  "{{ else }}{{ $_ := set $into $key $value }}{{ end }}{{ end }}{{ end }}",
].join("");

const RENDER = [
  '{{ define "rbacheck.render" }}{{ $call := . }}{{ $base := .root.Template.BasePath }}',
  '{{ $scope := set (omit .root "Values") "Values" (deepCopy .root.Values) }}',
  '{{ include "rbacheck.merge" (list $scope.Values (fromJson .override)) }}',
  "{{ range .names }}{{ $name := print $base . }}",
  '{{ $_ := set $scope "Template" (dict "Name" $name "BasePath" $base) }}',
  '{{ printf "\\n#rbacheck %d %s %s" $call.id (b64enc .) (include $name $scope | b64enc) }}',
  "{{ end }}{{ end }}",
].join("");

/** What the named templates write under each override. One that the chart rejects has no entry. */
export async function renderBatch<T extends { override: unknown }>(
  release: Release,
  names: string[],
  configurations: T[],
  context: ReadContext,
): Promise<Map<T, Output[]>> {
  let left = configurations;
  for (let run = 0; run < MAX_RUNS && left.length > 0; run++) {
    const driver = { name: DRIVER, source: "", text: driverFor(names, left) };
    const result = await runHelm({ ...release, templates: [...release.templates, driver] }, context);
    if (result.status === "done") return outputsOf(result.output, left);
    // Each configuration has a line of its own, so an error names the one that caused it.
    const line = result.status === "failed" ? /rbacheck-batch\.yaml:(\d+)/.exec(result.message)?.[1] : undefined;
    if (line === undefined) break;
    left = left.filter((_, index) => index !== Number(line) - 2);
  }
  return new Map();
}

function driverFor(names: string[], configurations: { override: unknown }[]): string {
  const depthOf = (name: string): number => name.split("/").length;
  const inHelmsOrder = names.toSorted((a, b) => depthOf(b) - depthOf(a) || (a < b ? 1 : -1));
  const list = inHelmsOrder.map((name) => JSON.stringify(name.slice("templates".length))).join(" ");
  const calls = configurations.map(({ override }, id) => {
    const quoted = JSON.stringify(JSON.stringify(override));
    return `{{ include "rbacheck.render" (dict "root" $ "names" $names "id" ${id} "override" ${quoted}) }}`;
  });
  return [`${MERGE}${RENDER}{{ $names := list ${list} }}kind: Batch`, ...calls].join("\n");
}

function outputsOf<T>(text: string, configurations: T[]): Map<T, Output[]> {
  const decode = (encoded = ""): string => Buffer.from(encoded, "base64").toString();
  const outputs = configurations.map((configuration): [T, Output[]] => [configuration, []]);
  for (const [, id, name, written] of text.matchAll(/^#rbacheck (\d+) (\S+) ?(\S*)$/gm)) {
    outputs[Number(id)]?.[1].push({
      name: `templates${decode(name)}`,
      text: decode(written).replaceAll("<no value>", ""),
    });
  }
  return new Map(
    outputs.filter(([, written]) => written.length > 0 && !written.some(({ text }) => text.includes(FAILED))),
  );
}
