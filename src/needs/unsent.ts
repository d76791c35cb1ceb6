// An owner reference or a role is seen where it is built, which does not tell whether it is sent, or as whom.
import type { Need } from "../model/need.ts";
import type { Collected } from "./collect.ts";

const UNSENT = ["owner-finalizers", "owner-delete", "escalation"];

export function weighUnsent(found: Collected): Collected {
  const needs = mayWriteRoles(found) ? found.needs : found.needs.filter(({ cause }) => cause !== "escalation");
  return { ...found, needs: found.creates.elsewhere * 2 > found.creates.here ? needs.map(doubted) : needs };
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

function doubted(need: Need): Need {
  const doubt = need.doubt ?? "the program creates many of its objects with other credentials";
  return UNSENT.includes(need.cause) ? { ...need, doubt } : need;
}
