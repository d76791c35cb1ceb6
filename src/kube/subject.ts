/** Whom a binding names, or whom a request is from. */
export interface RbacSubject {
  /** ServiceAccount, User or Group. */
  kind: string;
  name: string;
  namespace?: string | undefined;
  /** Groups that the request carries besides the implicit ones, as an audit event lists them. */
  groups?: string[];
}

/** What authorization knows of a request's sender. A subject that is a group has no user name. */
export interface Sender {
  user?: string;
  groups: string[];
}

/** The name that the API server gives a user or service account. */
export function userName({ kind, name, namespace }: RbacSubject): string {
  return kind === "ServiceAccount" ? `system:serviceaccount:${namespace ?? ""}:${name}` : name;
}

/** The subject with the groups that authentication adds. */
export function senderOf(subject: RbacSubject): Sender {
  const groups = subject.groups ?? [];
  if (subject.kind === "Group") return { groups: [subject.name, ...groups, "system:authenticated"] };
  const user = userName(subject);
  if (user === "system:anonymous") return { user, groups: [...groups, "system:unauthenticated"] };
  const namespace = /^system:serviceaccount:([^:]*):/.exec(user)?.[1];
  const accounts = namespace === undefined ? [] : ["system:serviceaccounts", `system:serviceaccounts:${namespace}`];
  const nodes = user.startsWith("system:node:") && !subject.groups ? ["system:nodes"] : [];
  return { user, groups: [...groups, ...accounts, ...nodes, "system:authenticated"] };
}

/** Whether a binding's subject stands for this sender. */
export function appliesTo(bound: RbacSubject, sender: Sender): boolean {
  return bound.kind === "Group" ? sender.groups.includes(bound.name) : userName(bound) === sender.user;
}

/** Whether the Node authorizer has a say. The group `system:nodes` stands for any node. */
export function isNode(subject: RbacSubject): boolean {
  const { user, groups } = senderOf(subject);
  return groups.includes("system:nodes") && (user === undefined || user.startsWith("system:node:"));
}
