import type { AuditReport } from "../../model/audit.ts";
import { InputError } from "../../model/error.ts";
import type { Refusal } from "../../model/refusal.ts";
import { type LogSource, NEWLINE, nameOf, readBlocks } from "../input.ts";
import { Tally } from "../tally.ts";
import type { AuditEvent } from "./event.ts";
import { RecordReader } from "./records.ts";
import { asAuthorized, refusalsOf, Stages } from "./requests.ts";

/** Limits that keep memory flat on any log. */
const MAX_USERS = 10_000;
const MAX_SIGHTINGS = 100_000;
const MAX_NAMESPACES = 200;
const MAX_NAMES = 8;
const MAX_RECENT = 1000;
const LONGEST_RECENT = 4000;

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
  allowed: Map<string, Sighting>;
  /** In how many namespaces each permission was used. */
  namespaces: Map<string, number>;
}

function keyOf({ verb, group, resource, namespace, path }: AuditEvent | Sighting): string {
  return `${verb} ${group} ${resource || path} ${namespace}`;
}

/** Decodes whole lines. V8 gives each string over 128 kB pages of its own, which is slow. */
function* inShortStrings(block: Buffer): Generator<string> {
  for (let start = 0, end = 0; start < block.length; start = end) {
    end = block.indexOf(NEWLINE, start + 64 * 1024) + 1 || block.length;
    yield block.toString("utf8", start, end);
  }
}

/** Adds up audit logs by user. */
export class ActivityLog {
  readonly totals: AuditReport["totals"] = { events: 0, requests: 0, unauthenticated: 0, damaged: 0 };
  /** Every user in the log, with null for those who are not wanted. */
  readonly everyone = new Map<string, Activity | null>();

  private readonly tally = new Tally();
  private readonly recent = new Map<string, Refusal[]>();
  private readonly stages = new Stages();
  private readonly skipped: string[] = [];
  private readonly cuts = new Set<string>();
  private readonly wanted: (user: string) => boolean;
  private readonly userAgent: string;
  private wantedUsers = 0;
  private sightings = 0;

  constructor(wanted: (user: string) => boolean, userAgent = "") {
    this.wanted = wanted;
    this.userAgent = userAgent;
  }

  async read(source: LogSource): Promise<void> {
    const before = this.totals.events;
    const reader = new RecordReader((event) => this.add(event));
    for await (const block of readBlocks(source, this.skipped)) {
      for (const text of inShortStrings(block)) reader.push(text);
    }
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

  /** Of the wanted users who made a request. */
  activities(): Activity[] {
    return [...this.everyone.values()].flatMap((activity) => (activity?.requests ? [activity] : []));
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
    const activity = this.activityOf(event.user);
    if (!activity || !event.userAgent.includes(this.userAgent)) return;
    activity.requests += 1;
    if (event.refusal) {
      for (const refusal of this.refusalsIn(event)) this.tally.add(refusal);
      if (event.refusal.decision !== "allow") return;
    }
    this.count(activity, asAuthorized(event));
    // An apply or a PUT that creates its object is checked for create too, and only the status shows it.
    if (event.code === 201 && (event.verb === "patch" || event.verb === "update"))
      this.count(activity, { ...event, verb: "create" });
  }

  /** A controller that is refused tries again and again, and its message need be read only once. */
  private refusalsIn(event: AuditEvent): Refusal[] {
    const { user, code, refusal } = event;
    const key = JSON.stringify([user, code, keyOf(event), refusal]);
    const known = this.recent.get(key);
    if (known) return known;
    const read = refusalsOf(event).map((one) => ({ ...one, subject: user }));
    if (this.recent.size >= MAX_RECENT) this.recent.clear();
    if (key.length < LONGEST_RECENT) this.recent.set(key, read);
    return read;
  }

  /** Undefined for a user who is not wanted. */
  private activityOf(user: string): Activity | undefined {
    const known = this.everyone.get(user);
    if (known !== undefined) return known ?? undefined;
    const wanted = this.wanted(user);
    // Users who are not wanted are only named in messages, so they must not take the room of those who are.
    if (wanted ? !this.hasRoom(this.wantedUsers, MAX_USERS, "identities") : this.everyone.size >= MAX_USERS)
      return undefined;
    // What is kept is copied, as a slice would keep its whole block of the log in memory.
    const name = structuredClone(user);
    const activity = wanted ? { user: name, requests: 0, allowed: new Map(), namespaces: new Map() } : null;
    this.wantedUsers += Number(wanted);
    this.everyone.set(name, activity);
    return activity ?? undefined;
  }

  private count(activity: Activity, event: AuditEvent): void {
    const sighting = activity.allowed.get(keyOf(event)) ?? this.firstSighting(activity, event);
    if (!sighting) return;
    const { names } = sighting;
    sighting.count += 1;
    sighting.selectsNode &&= event.selectsNode;
    if ((names.length < MAX_NAMES || event.name === "") && !names.includes(event.name))
      names.push(structuredClone(event.name));
  }

  private firstSighting(activity: Activity, event: AuditEvent): Sighting | undefined {
    const anywhere = { ...event, namespace: "" };
    const namespaces = activity.namespaces.get(keyOf(anywhere)) ?? 0;
    if (namespaces >= MAX_NAMESPACES && event.namespace !== "") {
      this.cuts.add(`a permission used in over ${MAX_NAMESPACES} namespaces is counted as cluster-wide`);
      return activity.allowed.get(keyOf(anywhere)) ?? this.firstSighting(activity, anywhere);
    }
    if (!this.hasRoom(this.sightings, MAX_SIGHTINGS, "different requests")) return undefined;
    this.sightings += 1;
    const { verb, group, resource, namespace, selectsNode } = event;
    const path = resource === "" ? event.path : "";
    const sighting: Sighting = structuredClone({
      verb,
      group,
      resource,
      namespace,
      path,
      selectsNode,
      names: [],
      count: 0,
    });
    activity.allowed.set(keyOf(sighting), sighting);
    activity.namespaces.set(keyOf({ ...sighting, namespace: "" }), namespaces + 1);
    return sighting;
  }

  private hasRoom(size: number, limit: number, what: string): boolean {
    if (size >= limit) this.cuts.add(`only the first ${limit} ${what} are counted; pick identities with --user`);
    return size < limit;
  }
}
