// From audit events to requests: one for each, however many stages it was logged at.
import { groupOf } from "../../kube/object.ts";
import { isGrantable, type Refusal } from "../../model/refusal.ts";
import { verdict } from "../sentences/authorizer.ts";
import { inferOwner } from "../sentences/context.ts";
import { readEntry, toRefusal } from "../sentences/read.ts";
import { placed } from "../sentences/sentence.ts";
import type { AuditEvent } from "./event.ts";

/** Far more watches than a server holds open. Past it the oldest are forgotten, and counted twice if they end. */
const MAX_OPEN_REQUESTS = 100_000;

export class Stages {
  private started = new Set<string>();
  private startedLongAgo?: Set<string>;

  /** Whether this is the first event of its request that has a result. An open watch and a 401 never complete. */
  isFirstResult({ id, stage }: AuditEvent): boolean {
    if (stage === "RequestReceived") return false;
    if (stage !== "ResponseStarted") return !this.started.delete(id) && !this.startedLongAgo?.delete(id);
    if (this.started.size >= MAX_OPEN_REQUESTS / 2) [this.startedLongAgo, this.started] = [this.started, new Set()];
    // A copy, as a slice would keep its whole block of the log in memory.
    this.started.add(Buffer.from(id).toString());
    return true;
  }
}

/** The request as RBAC saw it. The log gives a created object's name, which the authorizer did not have. */
export function asAuthorized(event: AuditEvent): AuditEvent {
  if (event.verb !== "create" || event.resource.includes("/")) return event;
  return { ...event, name: "", namespace: event.resource === "namespaces" ? "" : event.namespace };
}

/** What a request was refused for. A 403 that RBAC allowed is a second check or admission, and its message says which. */
export function refusalsOf(event: AuditEvent): Refusal[] {
  if (event.code === 401) return readEntry("Unauthorized");
  if (!event.refusal) return [];
  const { user, verb, group, resource, namespace, path } = asAuthorized(event);
  const { decision, message, owner } = event.refusal;
  const said = readEntry(message).filter(({ vague }) => !vague);
  for (const refusal of said) {
    // For a constraint, it is the pod's account that counts.
    if (refusal.cause !== "scc") refusal.subject ??= user;
    if (!isGrantable(refusal)) continue;
    if (owner) inferOwner(refusal, groupOf(owner.apiVersion), owner.kind);
    if (refusal.scope !== "cluster" && refusal.namespace === null) Object.assign(refusal, placed(namespace));
  }
  if (said.length > 0) return said;

  const request = resource === "" ? { path, ...placed("") } : { group, resource, ...placed(namespace) };
  if (decision !== "allow") return [toRefusal({ ...verdict(user, ""), verb, ...request })];
  if (message.trimEnd().endsWith("is forbidden:") && (verb === "patch" || verb === "update")) {
    const why = "The object does not exist yet, so writing it takes create as well.";
    return [toRefusal({ cause: "rbac", subject: user, verb: "create", ...request, inferred: ["verb"], why })];
  }
  const why =
    "RBAC allowed the request, and admission or a second check then refused it. The event does not say which.";
  const advice = ["Give the client's error message to rbacheck explain."];
  return [toRefusal({ cause: "not-rbac", subject: user, verb, ...request, why, advice })];
}
