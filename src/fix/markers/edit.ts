// Edits to `+kubebuilder:rbac` comments.
import { permissionName, resourceName } from "../../kube/request.ts";
import { type PolicyRule, permissionsOf, ruleAllows } from "../../kube/rule.ts";
import { rulesFor } from "../../kube/rules-for.ts";
import { groupBy } from "../../model/collections.ts";
import type { Grant } from "../../model/finding.ts";
import type { Marker } from "../../model/need.ts";
import { markerLine } from "../../model/rbac-text.ts";
import { workloadsOf } from "../chart.ts";
import type { Goal } from "../goals.ts";
import { all, grantsInWords, type Project, type Proposal, step } from "../project.ts";
import { orderOf } from "../text/rule.ts";
import type { SourceText, Splice } from "../text/splice.ts";
import { ruleOf, spellsCore } from "./generated.ts";

const ARGUMENTS = {
  apiGroups: "groups",
  resources: "resources",
  resourceNames: "resourceNames",
  nonResourceURLs: "urls",
  verbs: "verbs",
};

/** Marks grants among the role's own markers, as near as can be to the code that needs them. */
export function addMarkers(grants: Grant[], own: Marker[], goal: Goal, project: Project): Proposal | undefined {
  const marked = project.markers
    .filter(({ namespace }) => namespace === own[0]?.namespace)
    .map((marker) => ruleOf(marker, ""));
  const unmarked = grants.filter((grant) => !marked.some((rule) => ruleAllows(rule, grant)));
  const editable = own.filter(({ location }) => project.source(location.file));
  return all(
    [...groupBy(unmarked, resourceName).values()].flatMap((same) => {
      const beside = nearestMarkers(same[0], editable, goal);
      const source = beside[0] && project.source(beside[0].location.file);
      return rulesFor(same).map((rule) => source && addMarker(rule, beside, source));
    }),
  );
}

/** The markers of the file that makes the request, else of one on the way there, else of the nearest folder. */
function nearestMarkers(grant: Grant, markers: Marker[], goal: Goal): Marker[] {
  const needs = workloadsOf(goal)
    .flatMap((workload) => workload.needs)
    .filter((need) => permissionName(need) === permissionName(grant));
  const files = needs.flatMap(({ location, chain }) => [location, ...chain.toReversed()].map(({ file }) => file));
  const byFile = groupBy(markers, ({ location }) => location.file);
  const closeness = (file: string): number => {
    const [folders, theirs] = [file.split("/"), files[0]?.split("/") ?? []];
    const shared = folders.findIndex((folder, index) => folder !== theirs[index]);
    const hasResource = byFile.get(file)?.some(({ resources }) => resources.includes(grant.resource));
    return 2 * shared + Number(hasResource);
  };
  const file =
    files.find((path) => byFile.has(path)) ?? [...byFile.keys()].sort((a, b) => closeness(b) - closeness(a))[0];
  return byFile.get(file ?? "") ?? [];
}

function addMarker(rule: PolicyRule, beside: Marker[], source: SourceText): Proposal | undefined {
  const [group = "", resource = ""] = [rule.apiGroups[0], rule.resources[0]];
  const subjectOf = ({ apiGroups, resources, resourceNames }: PolicyRule): string =>
    JSON.stringify([apiGroups, resources, resourceNames]);
  const same = beside.find((marker) => subjectOf(ruleOf(marker, "")) === subjectOf(rule));
  const verbs = same && [...same.verbs, ...rule.verbs].sort(orderOf("verbs", same.verbs));
  const extension = same && verbs && setArgument(source, same, "verbs", verbs);
  if (extension)
    return step(`add ${rule.verbs.join(", ")} to the marker for ${resourceName({ group, resource })}`, extension);

  const parent = resource.split("/", 1)[0];
  const after =
    beside.findLast(({ resources }) => resources.some((other) => other.split("/", 1)[0] === parent)) ??
    beside.findLast(({ groups }) => groups.includes(group)) ??
    beside.at(-1);
  if (!after) return undefined;
  const core = beside.find(({ groups }) => groups.includes("")) ?? after;
  const splice = source.insertBelow(source.span(after.location).start, [lineLike(rule, after, source, core)]);
  return step(`add a marker for ${grantsInWords(permissionsOf(rule))}`, splice);
}

/** A marker with the prefix and namespace of `model`, and the spelling of the core group of `core`. */
function lineLike(rule: PolicyRule, model: Marker, source: SourceText, core = model): string {
  const textOf = ({ location }: Marker): string => source.slice(source.span(location));
  const apiGroups = rule.apiGroups.map((group) => (group === "" && spellsCore(textOf(core)) ? "core" : group));
  const prefix = textOf(model).slice(0, textOf(model).indexOf("+"));
  return markerLine({ ...rule, apiGroups }, model.namespace).replace("// ", () => prefix);
}

/** Undefined for a list in braces or quotes, which is rare enough to be left alone. */
function setArgument(
  source: SourceText,
  { location }: Marker,
  field: keyof PolicyRule,
  words: string[],
): Splice | undefined {
  const line = source.span(location);
  const pattern = new RegExp(String.raw`[:,]\s*${ARGUMENTS[field]}=([\w./*;-]+)\s*(,|$)`, "d");
  const [from, to] = pattern.exec(source.slice(line))?.indices?.[1] ?? [];
  if (from === undefined || to === undefined || !words.every((word) => /^[\w./*-]+$/.test(word))) return undefined;
  return source.replace({ start: line.start + from, end: line.start + to }, words.join(";"));
}

/** Gives each marker the rules that `change` makes of its own. It may return that very rule, for no change. */
export function rewriteMarkers(
  markers: Marker[],
  project: Project,
  description: string,
  change: (rule: PolicyRule) => PolicyRule[],
): Proposal | undefined {
  return all(
    markers.flatMap((marker) => {
      const old = ruleOf(marker, "");
      const rules = change(old);
      if (rules[0] === old) return [];
      const source = project.source(marker.location.file);
      if (!source) return undefined;
      const line = source.span(marker.location);
      const [first, ...others] = rules;
      if (!first) return step(description, source.removeLines(line));
      const fields = (Object.keys(ARGUMENTS) as (keyof PolicyRule)[]).filter(
        (field) => String(first[field]) !== String(old[field]),
      );
      const inPlace = fields.map((field) => setArgument(source, marker, field, first[field] ?? []));
      const splices = inPlace.includes(undefined) ? [source.replace(line, lineLike(first, marker, source))] : inPlace;
      const added = others.map((rule) => lineLike(rule, marker, source));
      return step(description, ...splices, added.length > 0 ? source.insertBelow(line.start, added) : []);
    }),
  );
}
