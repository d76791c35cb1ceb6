import { type FieldPath, groupOf, isRecord, type KubeObject, listAt, textAt, valueAt } from "./object.ts";

export const rbacGroup = "rbac.authorization.k8s.io";

/** A reason for which the API server refuses to store an object. */
export interface Rejection {
  path: FieldPath;
  /** A clause such as "a rule needs at least one verb". */
  reason: string;
}

export function isRole(object: KubeObject): boolean {
  return (object.kind === "Role" || object.kind === "ClusterRole") && groupOf(object.apiVersion) === rbacGroup;
}

export function isBinding(object: KubeObject): boolean {
  const { kind, apiVersion } = object;
  return (kind === "RoleBinding" || kind === "ClusterRoleBinding") && groupOf(apiVersion) === rbacGroup;
}

/** Why the server would refuse a role or binding. The spelling of names is left alone: they may be placeholders. */
export function rejectionsOf(object: KubeObject): Rejection[] {
  if (!isRole(object) && !isBinding(object)) return [];
  if (!object.metadata.name) return [{ path: ["metadata", "name"], reason: "an object needs a name" }];
  if (isRole(object)) return [...listRejections(object, "rules", ruleRejections)];
  return [...roleRefRejections(object), ...listRejections(object, "subjects", subjectRejections)];
}

type ItemCheck = (item: unknown, path: FieldPath, object: KubeObject) => Iterable<Rejection>;

function* listRejections(object: KubeObject, field: string, check: ItemCheck): Iterable<Rejection> {
  if (!Array.isArray(object[field] ?? [])) yield { path: [field], reason: `${field} must be a list` };
  for (const [index, item] of listAt(object, field).entries()) yield* check(item, [field, index], object);
}

function* ruleRejections(rule: unknown, path: FieldPath, role: KubeObject): Iterable<Rejection> {
  for (const field of ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"]) {
    const value = valueAt(rule, field) ?? [];
    if (Array.isArray(value) && value.every((item) => item === null || typeof item === "string")) continue;
    return yield { path: [...path, field], reason: `${field} must be a list of strings` };
  }
  const has = (field: string): boolean => listAt(rule, field).length > 0;
  if (!has("verbs")) yield { path, reason: "a rule needs at least one verb" };
  if (!has("nonResourceURLs")) {
    if (!has("apiGroups")) yield { path, reason: 'a rule needs apiGroups, where "" is the core group' };
    if (!has("resources")) yield { path, reason: "a rule needs at least one resource" };
  } else if (role.kind === "Role") {
    yield { path: [...path, "nonResourceURLs"], reason: "only a ClusterRole may hold nonResourceURLs" };
  } else if (has("apiGroups") || has("resources") || has("resourceNames")) {
    yield { path: [...path, "nonResourceURLs"], reason: "a rule may not mix nonResourceURLs with resources" };
  }
}

function* roleRefRejections(binding: KubeObject): Iterable<Rejection> {
  const { roleRef } = binding;
  if (!isRecord(roleRef) || !roleRef.name) return yield { path: ["roleRef"], reason: "roleRef needs a name" };
  const kinds = binding.kind === "RoleBinding" ? ["Role", "ClusterRole"] : ["ClusterRole"];
  if (!kinds.includes(textAt(roleRef, "kind") ?? "")) {
    yield { path: ["roleRef", "kind"], reason: `roleRef.kind must be ${kinds.join(" or ")}` };
  }
  if ((roleRef.apiGroup || rbacGroup) !== rbacGroup) {
    yield { path: ["roleRef", "apiGroup"], reason: `roleRef.apiGroup must be ${rbacGroup}` };
  }
}

function* subjectRejections(subject: unknown, path: FieldPath, binding: KubeObject): Iterable<Rejection> {
  const kind = textAt(subject, "kind") ?? "";
  if (!["ServiceAccount", "User", "Group"].includes(kind)) {
    return yield { path: [...path, "kind"], reason: "a subject's kind must be ServiceAccount, User or Group" };
  }
  if (!textAt(subject, "name")) yield { path: [...path, "name"], reason: "a subject needs a name" };
  const group = kind === "ServiceAccount" ? "" : rbacGroup;
  if ((valueAt(subject, "apiGroup") || group) !== group) {
    yield { path: [...path, "apiGroup"], reason: `the apiGroup of a ${kind} subject must be "${group}"` };
  }
  if (kind === "ServiceAccount" && binding.kind === "ClusterRoleBinding" && !textAt(subject, "namespace")) {
    yield { path: [...path, "namespace"], reason: "a ServiceAccount subject needs a namespace" };
  }
}
