import type { Refusal } from "../model/refusal.ts";

/** Keeps memory flat on any log. */
const MAX_REFUSALS = 10_000;
const FIELDS = ["subject", "verb", "group", "resource", "namespace", "path"] as const;

/** Equal for two sightings of one refusal. */
export function keyOf(refusal: Refusal): string {
  const { cause, scope, name, kind, resource, why, target } = refusal;
  // Where no resource is named, the rest is all that tells two refusals apart.
  const rest = resource === null ? [why, kind, target] : [];
  return JSON.stringify([cause, scope, name, FIELDS.map((field) => refusal[field]), rest]);
}

/** Whether `faint` is `full` again, in a text that says less. */
function isEchoOf(faint: Refusal, full: Refusal): boolean {
  if (faint === full || faint.cause !== "rbac") return false;
  if (faint.vague && !full.vague) {
    const { group, resource } = full.cause === "rbac" ? full : (full.target ?? full);
    if (faint.resource === null) return true;
    if (faint.group !== group || faint.resource !== resource) return false;
    if (full.cause !== "rbac" || faint.inferred.includes("verb")) return true;
  }
  if (full.cause !== "rbac" || faint.kind || (faint.scope !== "unknown" && faint.scope !== full.scope)) return false;
  if (faint.resource === null && faint.path === null && !faint.vague && faint.subject === null) return false;
  const known = (refusal: Refusal): number => FIELDS.filter((field) => refusal[field] !== null).length;
  return known(faint) < known(full) && FIELDS.every((field) => faint[field] === null || faint[field] === full[field]);
}

/** Counts refusals, so that a thousand repeats are one. */
export class Tally {
  private readonly byKey = new Map<string, Refusal>();
  private dropped = 0;

  /** Counts one sighting, and returns the refusal that stands for them all, unless there are too many kinds. */
  add(refusal: Refusal): Refusal | undefined {
    const key = keyOf(refusal);
    const earlier = this.byKey.get(key);
    if (earlier) {
      earlier.count += 1;
      if (refusal.sender) earlier.sender ??= refusal.sender;
      if (earlier.advice.length === 0) earlier.advice = structuredClone(refusal.advice);
      return earlier;
    }
    if (this.byKey.size >= MAX_REFUSALS) {
      this.dropped += 1;
      return undefined;
    }
    // A copy, as slices of the log would keep it in memory.
    const copy = structuredClone(refusal);
    this.byKey.set(key, copy);
    return copy;
  }

  /** In order of first appearance, without those that another one says in full. */
  distinct(): Refusal[] {
    const all = [...this.byKey.values()];
    const saysLittle = ({ vague, subject, scope }: Refusal): boolean =>
      vague || subject === null || scope === "unknown";
    return all.filter((faint) => !saysLittle(faint) || !all.some((full) => isEchoOf(faint, full)));
  }

  notices(): string[] {
    return this.dropped > 0
      ? [`only the first ${MAX_REFUSALS} different refusals are listed; left out: ${this.dropped}`]
      : [];
  }
}
