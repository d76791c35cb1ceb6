// A role that controller-gen wrote, or a copy of one, is edited into what controller-gen would write next.
import { isDeepStrictEqual } from "node:util";
import { type KubeObject, textAt } from "../../kube/object.ts";
import { type PolicyRule, uncovered, writtenRules } from "../../kube/rule.ts";
import { rulesFor } from "../../kube/rules-for.ts";
import { groupBy } from "../../model/collections.ts";
import type { Marker } from "../../model/need.ts";
import { all, type InstallRbac, type Project, type Proposal, sourceRuleOf, step } from "../project.ts";
import type { Splice } from "../text/splice.ts";
import { DIALECTS, type Dialect, generateRules, withoutCore } from "./controller-gen.ts";

export interface RoleChange {
  /** Rules that grant what the role should. */
  target: PolicyRule[];
  description: string;
  /** The same change for a role that people maintain. */
  byHand(): Proposal | undefined;
}

/** A smaller role may be in controller-gen's order by chance. */
const LEAST_RULES = 3;

/** Changes a role, and its markers too if it is generated from them. `editMarkers` is given the role's own. */
export function editGenerated(
  role: KubeObject,
  rbac: InstallRbac,
  project: Project,
  { target, description, byHand }: RoleChange,
  editMarkers: (own: Marker[]) => Proposal | undefined,
): Proposal | undefined {
  const rules = writtenRules(role);
  const own = markersOf(role, project);
  const namespace = own[0]?.namespace;
  const generate = (texts: Map<string, string>, wanted: PolicyRule[], dialect: Dialect): PolicyRule[] =>
    generateRules(limitedTo(wanted, markerRules(project, texts, namespace)), dialect);
  const isMarked =
    own.length > 0 &&
    uncovered(
      project.markers.map((marker) => ruleOf(marker, "")),
      rules,
    ).length === 0;
  const dialect = isMarked
    ? dialectsOf(rbac).find((one) => isDeepStrictEqual(generate(new Map(), rules, one), rules))
    : undefined;

  const { file } = rbac.locate(role);
  const isKnown = project.installs.some((other) =>
    project.generatedRoles.some(
      (generated) => other.ships(generated) && isDeepStrictEqual(other.locate(generated), rbac.locate(role)),
    ),
  );
  // controller-gen writes plain YAML. A chart or a bundle holds a copy at best.
  const isPlain = ["kustomize", "yaml"].includes(rbac.install.kind) && file !== "-";
  const isGenerated = own.length > 0 && (isKnown || (isPlain && dialect !== undefined && rules.length >= LEAST_RULES));
  const markers = isGenerated ? editMarkers(own) : { steps: [], splices: [] };
  if (!markers) return undefined;
  if (!dialect || !(isGenerated || rules.length >= LEAST_RULES)) return all([markers, byHand()]);

  const texts = new Map(
    [...groupBy(markers.splices, (splice) => splice.file)].map(([path, splices]) => [
      path,
      project.source(path)?.spliced(splices) ?? "",
    ]),
  );
  const rewritten = rewrite(role, rbac, project, generate(texts, target, dialect));
  return all([markers, step(`${description}, as controller-gen would`, rewritten) ?? byHand()]);
}

/** The markers that a role holds, of the namespace that has most of them: a build may have renamed that. */
export function markersOf(role: KubeObject, { markers }: Project): Marker[] {
  const rules = writtenRules(role);
  const held = markers.filter(
    (marker) => marker.urls.length === 0 && uncovered(rules, [ruleOf(marker, "")]).length === 0,
  );
  const fitting = held.filter(({ namespace }) => (namespace === undefined) === (role.kind === "ClusterRole"));
  const byNamespace = groupBy(fitting.length > 0 ? fitting : held, ({ namespace }) => namespace);
  return [...byNamespace.values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

/** A marker as a rule, with the core group spelt as given. */
export function ruleOf({ groups, resources, verbs, resourceNames, urls }: Marker, core: string): PolicyRule {
  return {
    apiGroups: groups.map((group) => group || core),
    resources,
    ...(resourceNames.length > 0 && { resourceNames }),
    ...(urls.length > 0 && { nonResourceURLs: urls }),
    verbs,
  };
}

export function spellsCore(line: string): boolean {
  return /groups=[^=]*(?<![\w.])core(?![\w.])/.test(line);
}

/** The markers of one namespace, once some files have these texts. */
function markerRules(project: Project, texts: Map<string, string>, namespace: string | undefined): PolicyRule[] {
  const files = new Set([...project.markers.map(({ location }) => location.file), ...texts.keys()]);
  return [...files].flatMap((file) => {
    const text = texts.get(file) ?? project.source(file)?.text ?? "";
    const lines = text.split("\n");
    return project
      .markersIn(file, text)
      .filter((marker) => marker.namespace === namespace)
      .map((marker) => ruleOf(marker, spellsCore(lines[marker.location.line - 1] ?? "") ? "core" : ""));
  });
}

/** The markers cut down to what some rules grant, and made up to it. A copy may lag behind the markers, or lead them. */
function limitedTo(rules: PolicyRule[], markers: PolicyRule[]): PolicyRule[] {
  const urls = rules.flatMap(({ nonResourceURLs = [] }) => nonResourceURLs);
  const kept = markers.flatMap((marker) => {
    const verbs = marker.verbs.filter(
      (verb) => uncovered(rules, [withoutCore({ ...marker, verbs: [verb] })]).length === 0,
    );
    return verbs.length > 0 && (marker.nonResourceURLs ?? []).every((url) => urls.includes(url))
      ? { ...marker, verbs }
      : [];
  });
  const unmarked = groupBy(uncovered(kept.map(withoutCore), rules), ({ group, resource }) => `${group} ${resource}`);
  return [...kept, ...[...unmarked.values()].flatMap(rulesFor)];
}

/** A small role looks the same in several dialects, so the version that wrote the CRDs breaks the tie. */
function dialectsOf({ install }: InstallRbac): Dialect[] {
  const isOld = install.manifests.some(({ object }) =>
    /^v0\.(\d|1[0-5])\./.test(textAt(object, "metadata", "annotations", "controller-gen.kubebuilder.io/version") ?? ""),
  );
  return isOld ? DIALECTS.toReversed() : DIALECTS;
}

/** Writes all the rules anew. Undefined unless they stand together, with no comment or template action to lose. */
function rewrite(role: KubeObject, rbac: InstallRbac, project: Project, rules: PolicyRule[]): Splice | undefined {
  const old = writtenRules(role);
  const [first, last] = [0, old.length - 1].map((index) => sourceRuleOf(project, rbac, role, index));
  if (!first || !last || first.source !== last.source || rules.length === 0) return undefined;
  const span = { start: first.span.start, end: last.span.end };
  const textOf = (list: PolicyRule[]): string => list.map((rule) => first.write(rule)).join("\n");
  const isFaithful = textOf(old) === first.source.slice(span).replaceAll("\r", "");
  return isFaithful ? first.source.replace(span, textOf(rules)) : undefined;
}
