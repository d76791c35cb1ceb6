import type { Subject } from "../model/workload.ts";

const ACCOUNT_PREFIX = "system:serviceaccount:";

/** The subject that a binding names to reach a user. Nodes come and go, so theirs is their group. */
export function subjectOf(user: string): Subject {
  if (user.startsWith("system:node:")) return { kind: "Group", name: "system:nodes" };
  if (!user.startsWith(ACCOUNT_PREFIX)) return { kind: "User", name: user };
  const [namespace = "", ...name] = user.slice(ACCOUNT_PREFIX.length).split(":");
  return { kind: "ServiceAccount", name: name.join(":"), namespace };
}

/** Reads an option's `NAMESPACE/NAME`. Anything else is a user name already. */
export function userFromOption(text: string): string {
  return /^[a-z0-9-]+\/[a-z0-9.-]+$/.test(text) ? ACCOUNT_PREFIX + text.replace("/", ":") : text;
}

export function isNamespaceName(text: string): boolean {
  return /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(text);
}

/** False for a name that CI masked, that someone redacted, or that no server would have. */
export function isWhole({ kind, name, namespace = "" }: Subject): boolean {
  if (kind === "ServiceAccount")
    return isNamespaceName(namespace) && /^[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?$/.test(name);
  return name !== "" && !/[*<>…\p{C}]|\.\.\.|redacted/u.test(name.toLowerCase());
}
