import type { AuditReport } from "../../model/audit.ts";
import { InputError } from "../../model/error.ts";
import type { Refusal } from "../../model/refusal.ts";
import { type LogSource, nameOf, readBlocks } from "../input.ts";
import { Tally } from "../tally.ts";
import type { AuditEvent } from "./event.ts";
import { RecordReader } from "./records.ts";
import { asAuthorized, refusalsOf, Stages } from "./requests.ts";

/** Limits that keep memory flat on any log. */
const MAX_USERS = 10_000;
const MAX_SIGHTINGS = 100_000;
const MAX_NAMESPACES = 200;
const MAX_NAMES = 8;

/** The requests of one user for one permission in one namespace. */
export interface Sighting
  extends Pick<AuditEvent, "verb" | "group" | "resource" | "namespace" | "path" | "selectsNode"> {
  /** The first few, to hold against rules with `resourceNames`. "" stands for a request without one. */
  names: string[];
  count: number;
}

export interface Activity {
  user: string;
  requests: number;
  /** By permission, then by namespace. */
  allowed: Map<string, Map<string, Sighting>>;
}

/** Adds up audit logs by user. */
export class ActivityLog {
  readonly users = new Map<string, Activity>();
  readonly totals: AuditReport["totals"] = { events: 0, requests: 0, unauthenticated: 0, damaged: 0 };
  /** Every user in the log, and whether its requests are wanted. */
  readonly everyone = new Map<string, boolean>();

  private readonly tally = new Tally();
  private readonly stages = new Stages();
  private readonly skipped: string[] = [];
  private readonly cuts = new Set<string>();
  private readonly wanted: (user: string) => boolean;
  private readonly userAgent: string;
  private sightings = 0;

  constructor(wanted: (user: string) => boolean, userAgent = "") {
    this.wanted = wanted;
    this.userAgent = userAgent;
  }

  async read(source: LogSource): Promise<void> {
    const before = this.totals.events;
    const reader = new RecordReader((event) => this.add(event));
    const decoder = new TextDecoder();
    for await (const block of readBlocks(source, this.skipped)) reader.push(decoder.decode(block));
    reader.end();
    const name = nameOf(source);
    this.totals.damaged += reader.damaged;
    if (reader.damaged > 0) {
      this.skipped.push(
        `${name}: damaged lines skipped: ${reader.damaged}, the first at line ${reader.firstDamagedLine}`,
      );
    }
    if (this.totals.events === before) this.skipped.push(`${name} holds no audit events`);
  }

  /** Throws unless the logs held something to report on. */
  requireRequests(): void {
    if (this.totals.requests > 0) return;
    if (this.totals.events > 0)
      throw new InputError("every event is of the stage RequestReceived, which has no result yet");
    throw new InputError(
      `${this.skipped.join("\n")}\nExpected JSON from an API server, EKS, GKE or AKS. For a controller's own log, use rbacheck explain.`,
    );
  }

  refusals(): Refusal[] {
    return this.tally.distinct();
  }

  notices(): string[] {
    return [...this.skipped, ...this.cuts, ...this.tally.notices()];
  }

  private add(event: AuditEvent): void {
    this.totals.events += 1;
    if (!this.stages.isFirstResult(event)) return;
    this.totals.requests += 1;
    if (event.code === 401 || event.user === "") {
      this.totals.unauthenticated += 1;
      return;
    }
    const activity =
      this.isWanted(event.user) && event.userAgent.includes(this.userAgent) && this.activityOf(event.user);
    if (!activity) return;
    activity.requests += 1;
    if (event.refusal) {
      for (const refusal of refusalsOf(event)) this.tally.add({ ...refusal, subject: event.user });
      if (event.refusal.decision !== "allow") return;
    }
    this.count(activity, asAuthorized(event));
    // An apply or a PUT that creates its object is checked for create too, and only the status shows it.
    if (event.code === 201 && (event.verb === "patch" || event.verb === "update"))
      this.count(activity, { ...event, verb: "create" });
  }

  private isWanted(user: string): boolean {
    const known = this.everyone.get(user);
    if (known !== undefined) return known;
    const wanted = this.wanted(user);
    if (this.everyone.size < MAX_USERS) this.everyone.set(structuredClone(user), wanted);
    return wanted;
  }

  private activityOf(user: string): Activity | undefined {
    let activity = this.users.get(user);
    if (!activity && this.hasRoom(this.users.size, MAX_USERS, "identities")) {
      // What is kept is copied, as a slice would keep its whole block of the log in memory.
      activity = { user: structuredClone(user), requests: 0, allowed: new Map() };
      this.users.set(activity.user, activity);
    }
    return activity;
  }

  private count({ allowed }: Activity, event: AuditEvent): void {
    const { verb, group, resource, name, selectsNode } = event;
    const path = resource === "" ? event.path : "";
    const key = `${verb} ${group} ${resource} ${path}`;
    const places = allowed.get(key) ?? new Map<string, Sighting>();
    const crowded = places.size >= MAX_NAMESPACES && !places.has(event.namespace);
    if (crowded) this.cuts.add(`a permission used in over ${MAX_NAMESPACES} namespaces is counted as cluster-wide`);
    const namespace = crowded ? "" : event.namespace;
    let sighting = places.get(namespace);
    if (!sighting) {
      if (!this.hasRoom(this.sightings, MAX_SIGHTINGS, "different requests")) return;
      this.sightings += 1;
      sighting = structuredClone({
        verb,
        group,
        resource,
        namespace,
        path,
        selectsNode,
        names: [],
        count: 0,
      }) as Sighting;
      allowed.set(structuredClone(key), places.set(sighting.namespace, sighting));
    }
    sighting.count += 1;
    sighting.selectsNode &&= selectsNode;
    if ((sighting.names.length < MAX_NAMES || name === "") && !sighting.names.includes(name))
      sighting.names.push(structuredClone(name));
  }

  private hasRoom(size: number, limit: number, what: string): boolean {
    if (size >= limit) this.cuts.add(`only the first ${limit} ${what} are counted; pick identities with --user`);
    return size < limit;
  }
}
