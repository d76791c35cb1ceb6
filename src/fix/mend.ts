// Mends a role or a binding that plainly does not say what its author meant.
import { type FieldPath, type KubeObject, textAt, valueAt } from "../kube/object.ts";
import { readBinding } from "../kube/policy.ts";
import { type PolicyRule, ruleAllows, writtenRules } from "../kube/rule.ts";
import { isBinding, rbacGroup } from "../kube/validation.ts";
import type { Goal } from "./goals.ts";
import { rewriteMarkers } from "./markers/edit.ts";
import { editGenerated } from "./markers/generated.ts";
import { newBindings, writtenSubject, writtenValue } from "./new-role.ts";
import { all, type Blame, type Project, type Proposal, sourceRuleOf, step } from "./project.ts";
import { valueOn } from "./text/outline.ts";
import { actionsWithin, blocksAround, rooted } from "./text/template.ts";

type Mender = (blame: Blame, goal: Goal, project: Project) => Iterable<Proposal | undefined>;

const MENDERS: Record<string, Mender> = {
  "misspelt-rule": respell,
  "absent-account": rebind,
  "absent-role": repoint,
  "unbound-role": function* ({ object }, goal, project) {
    for (const proposal of newBindings(object, goal, project)) yield reviving(proposal, writtenRules(object));
  },
  "rejected-manifest": complete,
};

export function* proposeMends(goal: Goal, project: Project): Generator<Proposal | undefined> {
  const rule = goal.parts[0]?.finding.rule ?? "";
  for (const blame of project.blamed(rule, goal.reportedIn[0])) yield* MENDERS[rule]?.(blame, goal, project) ?? [];
}

/** A mended object grants all that it lists, as its author meant it to. */
function reviving(proposal: Proposal | undefined, rules: PolicyRule[]): Proposal | undefined {
  return proposal && { ...proposal, alsoGrants: rules };
}

function* respell({ object, path, meant }: Blame, goal: Goal, project: Project): Generator<Proposal | undefined> {
  const [rbac] = goal.reportedIn;
  const [, index, field] = path as ["rules", number, "apiGroups" | "resources" | "verbs"];
  const written = textAt(object, ...path) ?? "";
  const rules = writtenRules(object);
  const rule = rules[index];
  if (!rule || meant === undefined) return;
  const corrected = (old: PolicyRule): PolicyRule => ({
    ...old,
    [field]: old[field].map((word) => (word === written ? meant : word)),
  });
  const description = `write "${meant}" for "${written}"`;
  const isSame = (marker: PolicyRule): boolean =>
    marker[field].includes(written) && marker.resources.some((resource) => rule.resources.includes(resource));
  const change = {
    target: rules.with(index, corrected(rule)),
    description,
    byHand: () => step(description, sourceRuleOf(project, rbac, object, index)?.respell(field, written, meant)),
  };
  const proposal = editGenerated(object, rbac, project, change, (own) =>
    rewriteMarkers(own, project, description, (marker) => [isSame(marker) ? corrected(marker) : marker]),
  );
  yield reviving(proposal, [corrected(rule)]);
}

/** Where the account that is bound exists, the pod may be what is wrong, and the intent is not plain. */
function* rebind({ object, path }: Blame, goal: Goal, project: Project): Generator<Proposal | undefined> {
  const field = path.at(-1) === "name" ? "name" : "namespace";
  const bound = readBinding(object).subjects[Number(path[1])];
  const exists = goal.reportedIn[0].install.manifests.some(
    ({ object: { kind, metadata } }) =>
      kind === "ServiceAccount" && metadata.name === bound?.name && metadata.namespace === bound.namespace,
  );
  if (exists || !goal.subject) return;
  yield reviving(
    setField(object, path, writtenSubject(goal, project)[field], goal, project),
    rulesNamedBy(object, goal),
  );
}

function* repoint({ object }: Blame, goal: Goal, project: Project): Generator<Proposal | undefined> {
  const [rbac] = goal.reportedIn;
  const isBound = (role: KubeObject): boolean =>
    rbac.bindings.some(({ roleRef }) => rbac.policy.roleRules(roleRef)?.some((rule) => rule.role === role));
  const closesAll = (role: KubeObject): boolean =>
    goal.grants.every((grant) => writtenRules(role).some((rule) => ruleAllows(rule, grant)));
  const [role, ...others] = rbac.roles.filter((one) => !isBound(one) && closesAll(one));
  const name = role && writtenValue(role, ["metadata", "name"], rbac, project);
  if (!role || name === undefined || others.length > 0 || goal.grants.length === 0) return;
  const { roleRef } = readBinding(object);
  const edits = [
    ...(roleRef.name === role.metadata.name ? [] : [setField(object, ["roleRef", "name"], name, goal, project)]),
    ...(roleRef.kind === role.kind ? [] : [setField(object, ["roleRef", "kind"], role.kind, goal, project)]),
  ];
  if (edits.length > 0) yield reviving(all(edits), writtenRules(role));
}

/** Of the fields that the server rejects, those that can have only one value. */
function* complete({ object, path }: Blame, goal: Goal, project: Project): Generator<Proposal | undefined> {
  if (!isBinding(object)) return;
  const [rbac] = goal.reportedIn;
  const { roleRef, subjects } = readBinding(object);
  const subject = subjects[Number(path[1])];
  const account = rbac.workloads.find((workload) => workload.subject.name === subject?.name)?.subject;
  const values: Record<string, string | undefined> = {
    "subjects namespace": account && writtenSubject({ ...goal, subject: account }, project).namespace,
    "subjects apiGroup": subject?.kind === "ServiceAccount" ? '""' : rbacGroup,
    "roleRef apiGroup": rbacGroup,
    "roleRef kind": rbac.roles.find(({ metadata }) => metadata.name === roleRef.name)?.kind,
  };
  const value = values[`${path[0]} ${path.at(-1)}`];
  if (value !== undefined) yield reviving(setField(object, path, value, goal, project), rulesNamedBy(object, goal));
}

function rulesNamedBy(binding: KubeObject, { reportedIn: [{ policy }] }: Goal): PolicyRule[] {
  const { roleRef, namespace } = readBinding(binding);
  return ["Role", "ClusterRole"]
    .flatMap((kind) => policy.roleRules({ kind, name: roleRef.name, namespace }) ?? [])
    .map(({ rule }) => rule);
}

/** Replaces a field's value, or writes the field under the `name` beside it. */
function setField(
  object: KubeObject,
  path: FieldPath,
  value: string,
  { reportedIn: [rbac] }: Goal,
  project: Project,
): Proposal | undefined {
  const key = String(path.at(-1));
  const description = `set ${path[0] === "subjects" ? "the subject's " : "roleRef."}${key} of ${object.kind} ${object.metadata.name} to ${value}`;
  const isThere = valueAt(object, ...path) !== undefined;
  const location = rbac.locate(object, isThere ? path : [...path.slice(0, -1), "name"]);
  const source = project.source(location.file);
  const span = source && valueOn(source, location, isThere ? key : "name");
  if (!source || !span) return undefined;
  const text = rooted(value, source, span.start);
  if (isThere) return step(description, source.replace(span, text));
  if (/^[\s-]*\{/.test(source.lead(span.start))) return step(description, source.insert(span.end, `, ${key}: ${text}`));

  // The field may be there already, under a condition that should not be.
  const next = source.span({ line: location.line + 1 });
  const block = blocksAround(source, source.span({ line: location.line + 2 }).start).at(-1);
  const isGuarded = block && actionsWithin(source, next).includes(block.open) && block.branches.length === 0;
  if (
    isGuarded &&
    new RegExp(String.raw`^\s*${key}: .*\s*$`).test(source.slice({ start: block.open.end, end: block.close.start }))
  ) {
    return step(`always write the subject's ${key}`, source.removeLines(block.open), source.removeLines(block.close));
  }
  const indent = " ".repeat(source.lead(span.start).search(/["']?name/));
  return step(description, source.insertBelow(span.end, [`${indent}${key}: ${text}`]));
}
