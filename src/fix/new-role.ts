// A new role or binding, written next to an object of the same identity and in its image.
import { type FieldPath, type KubeObject, textAt, valueAt } from "../kube/object.ts";
import { type PolicyRule, writtenRules } from "../kube/rule.ts";
import { rulesFor } from "../kube/rules-for.ts";
import { userName } from "../kube/subject.ts";
import { rbacGroup } from "../kube/validation.ts";
import type { Grant } from "../model/finding.ts";
import { podPathOf, runsAsNode } from "../model/pods.ts";
import { listBehind, originOf, workloadsOf } from "./chart.ts";
import { familyOf, type Goal } from "./goals.ts";
import { grantsInWords, type InstallRbac, type Project, type Proposal, sourceRuleOf, step } from "./project.ts";
import { documentAround, labelsIn } from "./text/document.ts";
import { valueOn } from "./text/outline.ts";
import { guarded, rooted } from "./text/template.ts";
import { wordLike } from "./text/word.ts";

/** Names and namespaces are YAML as it goes into the file, template actions included. */
interface Addition {
  kind: "Role" | "ClusterRole";
  namespace: string | undefined;
  roleName: string;
  bindingName: string;
  /** Absent when the role is there already. */
  rules?: string[];
  condition?: string | undefined;
  /** A chart's list of namespaces, each of which gets the role. */
  list?: string | undefined;
}

/** A field as its source has it: before a build adds prefixes, and with the template actions that write it. */
export function writtenValue(
  object: KubeObject,
  path: FieldPath,
  rbac: InstallRbac,
  project: Project,
): string | undefined {
  if (valueAt(object, ...path) === undefined) return undefined;
  const location = rbac.locate(object, path);
  const source = project.source(location.file);
  const span = source && valueOn(source, location, String(path.at(-1)));
  return span && source.slice(span);
}

/** The bindings of the goal's identity: those that most configurations have come first. */
function bindingsOf(goal: Goal, project: Project): { object: KubeObject; index: number }[] {
  const {
    reportedIn: [rbac],
    subject,
  } = goal;
  const family = familyOf(goal, project);
  const presence = ({ metadata }: KubeObject): number =>
    family.filter(({ bindings }) => bindings.some(({ object }) => object.metadata.name === metadata.name)).length;
  const breadth = (object: KubeObject): number =>
    rbac.shippedRules(subject ?? { kind: "", name: "" }).filter(({ binding }) => binding.object === object).length;
  return rbac.bindings
    .map(({ object, subjects }) => ({
      object,
      index: subjects.findIndex((other) => subject && userName(other) === userName(subject)),
    }))
    .filter(({ index }) => index >= 0)
    .sort((a, b) => presence(b.object) - presence(a.object) || breadth(b.object) - breadth(a.object));
}

/** The name and namespace of the goal's identity as its install writes them. */
export function writtenSubject(goal: Goal, project: Project): { name: string; namespace: string } {
  const {
    reportedIn: [rbac],
    subject,
  } = goal;
  const pods = workloadsOf(goal).map(({ manifest }) => manifest.object);
  const first = (field: string, ofPod: (pod: KubeObject) => FieldPath): string | undefined =>
    [
      ...bindingsOf(goal, project).map(({ object, index }) =>
        writtenValue(object, ["subjects", index, field], rbac, project),
      ),
      ...pods.map((pod) => writtenValue(pod, ofPod(pod), rbac, project)),
    ].find((text) => text !== undefined);
  const isRelease = rbac.install.kind === "helm" && subject?.namespace === rbac.install.namespace;
  return {
    name:
      first("name", (pod) => [...(podPathOf(pod) ?? []), "spec", "serviceAccountName"]) ??
      wordLike(subject?.name ?? ""),
    namespace:
      first("namespace", () => ["metadata", "namespace"]) ??
      (isRelease ? "{{ .Release.Namespace }}" : wordLike(subject?.namespace ?? "")),
  };
}

/** A role for the grants with its binding, next to each object that could have it as a neighbour. */
export function* newRoles(
  grants: Grant[],
  condition: string | undefined,
  goal: Goal,
  project: Project,
): Generator<Proposal | undefined> {
  const [rbac] = goal.reportedIn;
  const wanted = grants[0]?.namespace;
  const list = wanted === undefined ? undefined : listBehind(wanted, goal, project);
  const namespace = list ? "{{ $namespace }}" : wanted && writtenNamespace(wanted, goal, project);
  if (wanted !== undefined && namespace === undefined) return;
  const kind = wanted === undefined ? "ClusterRole" : "Role";
  const rules = writeRules(rulesFor(grants), rbac, project);
  if (rbac.install.kind === "olm" && wanted === undefined) yield newCsvEntry(rules, grants, goal, project);

  for (const neighbour of neighboursOf(goal, project).slice(0, 3)) {
    const name = writtenValue(neighbour, ["metadata", "name"], rbac, project);
    if (name === undefined) continue;
    const [, whole = name, role = "", binding = "", quote = ""] =
      /^(.*?)(?:(-(?:cluster-?)?role)?(-?binding))?(["']?)$/.exec(name) ?? [];
    const stem = withoutTopic(whole, neighbour, rbac);
    const topic = freeTopic(grants, rbac);
    const ending = role.replace(/cluster-?/, (cluster) => (kind === "ClusterRole" ? cluster : ""));
    const names = {
      roleName: `${stem}-${topic}${ending}${quote}`,
      bindingName: `${stem}-${topic}${ending}${binding}${quote}`,
    };
    const description = `add a ${kind} and its binding for ${grantsInWords(grants)}${list ? ", in each watched namespace" : ""}${condition ? `, if ${condition}` : ""}`;
    yield addAfter(neighbour, { kind, namespace, ...names, rules, condition, list }, description, goal, project);
  }
}

function neighboursOf(goal: Goal, project: Project): KubeObject[] {
  const [rbac] = goal.reportedIn;
  const workloads = workloadsOf(goal).map(({ manifest }) => manifest.object);
  // Only the kubelet reads a static pod's file, so a role that is put there never reaches the cluster.
  const isStatic = (object: KubeObject): boolean => object.kind === "Pod" && runsAsNode(object);
  const [first] = workloads;
  const others = first && isStatic(first) ? rbac.install.manifests.map(({ object }) => object) : [];
  const namesakes = others.filter(({ metadata }) => first && metadata.name.startsWith(first.metadata.name));
  const bindings = bindingsOf(goal, project).map(({ object }) => object);
  return [...new Set([...bindings, ...namesakes, ...workloads, ...others])].filter((object) => !isStatic(object));
}

/** A name without the resource that it ends in, if its role is about that alone: the new role is about something else. */
function withoutTopic(stem: string, neighbour: KubeObject, { roles }: InstallRbac): string {
  const role = roles.find(({ metadata }) => metadata.name === textAt(neighbour, "roleRef", "name"));
  const [only, other] = new Set(role ? writtenRules(role).flatMap(({ resources }) => resources) : []);
  return only && !other && stem.endsWith(`-${only}`) ? stem.slice(0, -only.length - 1) : stem;
}

/** A binding of a role that has none, after the role or else after the workload. */
export function* newBindings(role: KubeObject, goal: Goal, project: Project): Generator<Proposal | undefined> {
  const [rbac] = goal.reportedIn;
  const roleName = writtenValue(role, ["metadata", "name"], rbac, project);
  if (roleName === undefined) return;
  const kind = role.kind === "Role" ? "Role" : "ClusterRole";
  const namespace =
    kind === "Role"
      ? (writtenValue(role, ["metadata", "namespace"], rbac, project) ?? writtenSubject(goal, project).namespace)
      : undefined;
  const bindingName = roleName.replace(/-role(?=["']?$)/, "-rolebinding");
  // controller-gen would overwrite what is added to its file.
  const isKept = rbac.install.kind === "helm" || project.markers.length === 0;
  for (const neighbour of [...(isKept ? [role] : []), ...workloadsOf(goal).map(({ manifest }) => manifest.object)]) {
    yield addAfter(
      neighbour,
      { kind, namespace, roleName, bindingName },
      `bind ${kind} ${role.metadata.name} to ${goal.subject?.name}`,
      goal,
      project,
    );
  }
}

function writtenNamespace(namespace: string, goal: Goal, project: Project): string | undefined {
  if (namespace === goal.subject?.namespace) return writtenSubject(goal, project).namespace;
  const origin = originOf(namespace, goal, project);
  return origin === "literal" ? wordLike(namespace) : origin?.action;
}

/** A word for what a new role is about, which no name of the install has yet. */
function freeTopic(grants: Grant[], { roles, bindings }: InstallRbac): string {
  const [only, ...others] = new Set(grants.map(({ resource }) => resource.split("/", 1)[0]));
  const scope = grants[0]?.namespace === undefined ? "cluster" : "namespaced";
  const word = only && others.length === 0 && /^[a-z\d]+$/.test(only) ? only : scope;
  const names = [...roles, ...bindings.map(({ object }) => object)].map(({ metadata }) => `${metadata.name}-`);
  let topic = word;
  for (let number = 2; names.some((name) => name.includes(`-${topic}-`)); number++) topic = `${word}-${number}`;
  return topic;
}

/** The lines of some rules in the look of the install's first rule, with the dashes at the margin. */
function writeRules(rules: PolicyRule[], rbac: InstallRbac, project: Project): string[] {
  const model = rbac.roles.map((role) => sourceRuleOf(project, rbac, role, 0)).find((rule) => rule?.hasDash);
  const plain = (rule: PolicyRule): string =>
    Object.entries(rule)
      .map(
        ([field, words], index) =>
          `${index === 0 ? "-" : " "} ${field}: [${words.map((word: string) => wordLike(word)).join(", ")}]`,
      )
      .join("\n");
  const lines = rules.flatMap((rule) => (model?.write(rule) ?? plain(rule)).split("\n"));
  const margin = lines[0]?.indexOf("-") ?? 0;
  return lines.map((line) => line.slice(margin));
}

function addAfter(
  neighbour: KubeObject,
  addition: Addition,
  description: string,
  goal: Goal,
  project: Project,
): Proposal | undefined {
  const {
    reportedIn: [rbac],
    subject,
  } = goal;
  const location = rbac.locate(neighbour, ["metadata"]);
  const source = project.source(location.file);
  const document = source && documentAround(source, location);
  if (!subject || !source || !document) return undefined;

  const { kind, namespace, roleName, bindingName, rules, condition, list } = addition;
  const margin = /^(subjects|rules):\s*\n +- /m.test(source.slice(document)) ? "  " : "";
  const head = (ofKind: string, name: string): string[] => [
    "---",
    `apiVersion: ${rbacGroup}/v1`,
    `kind: ${ofKind}`,
    "metadata:",
    `  name: ${name}`,
    ...(namespace === undefined ? [] : [`  namespace: ${namespace}`]),
    ...labelsIn(source, document),
  ];
  const account = writtenSubject(goal, project);
  const lines = [
    ...(rules ? [...head(kind, roleName), "rules:", ...rules.map((line) => margin + line)] : []),
    ...head(`${kind}Binding`, bindingName),
    "roleRef:",
    `  apiGroup: ${rbacGroup}`,
    `  kind: ${kind}`,
    `  name: ${roleName}`,
    "subjects:",
    `${margin}- kind: ${subject.kind}`,
    `${margin}  name: ${account.name}`,
    `${margin}  ${subject.kind === "ServiceAccount" ? `namespace: ${account.namespace}` : `apiGroup: ${rbacGroup}`}`,
  ].map((line) => rooted(line, source, document.end));
  // `with $` puts the dot back where the copied names and labels expect it.
  const repeated = list
    ? [
        `{{- range $namespace := ${rooted(list, source, document.end)} }}`,
        "{{- with $ }}",
        ...lines,
        "{{- end }}",
        "{{- end }}",
      ]
    : lines;
  return step(description, source.insertBelow(document.end, guarded(repeated, condition, source, document.end)));
}

/** OLM makes the role and the binding from an entry under `clusterPermissions`. */
function newCsvEntry(rules: string[], grants: Grant[], goal: Goal, project: Project): Proposal | undefined {
  const location = workloadsOf(goal)[0]?.manifest.locate();
  const source = location && project.source(location.file);
  const key =
    source && (/^( +)(clusterPermissions):\s*$/m.exec(source.text) ?? /^( +)(deployments):\s*$/m.exec(source.text));
  if (!source || !key) return undefined;
  const [, indent = "", name] = key;
  const dash = /\n( *)- /.exec(source.text.slice(key.index))?.[1] ?? indent;
  const inner = dash + " ".repeat(2 + dash.length - indent.length);
  const entry = [
    `${dash}- rules:`,
    ...rules.map((line) => inner + line),
    `${dash}  serviceAccountName: ${wordLike(goal.subject?.name ?? "")}`,
  ];
  return step(
    `add clusterPermissions for ${grantsInWords(grants)}`,
    name === "deployments"
      ? source.insertAbove(key.index, [`${indent}clusterPermissions:`, ...entry])
      : source.insertBelow(key.index, entry),
  );
}
