// An owner reference or a role is seen where it is built, which does not tell whether it is sent, or as whom.
import type { Need } from "../model/need.ts";
import type { Collected } from "./collect.ts";

const UNSENT = ["owner-finalizers", "owner-delete", "escalation"];

export function weighUnsent(found: Collected): Collected {
  const needs = mayWriteRoles(found) ? found.needs : found.needs.filter(({ cause }) => cause !== "escalation");
  const { here, elsewhere } = found.creates;
  return { ...found, needs: elsewhere * 2 > here ? needs.map((need) => doubted(need, elsewhere > here * 2)) : needs };
}

/** A role may be built only to be printed, compared or deleted. */
function mayWriteRoles({ needs, unresolved }: Collected): boolean {
  const isWrite = (verb: string): boolean => ["create", "update", "patch"].includes(verb);
  return (
    needs.some(
      ({ cause, resource, verb }) => cause !== "escalation" && /^(cluster)?roles$/.test(resource) && isWrite(verb),
    ) || unresolved.some(({ verbs }) => verbs?.some(isWrite) ?? true)
  );
}

/** Where nearly all is created with other credentials, the need only keeps a grant from being called unused. */
function doubted(need: Need, isUnlikely: boolean): Need {
  if (!UNSENT.includes(need.cause)) return need;
  const doubt = need.doubt ?? "the program creates many of its objects with other credentials";
  return { ...need, doubt, ...(isUnlikely && { gate: { state: "off", settings: [] } }) };
}
