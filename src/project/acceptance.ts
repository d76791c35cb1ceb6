import type { AcceptingComment } from "../model/declaration.ts";
import type { Finding } from "../model/finding.ts";
import { type FindingKey, partsOf, withoutLines } from "../model/finding-key.ts";
import type { Location } from "../model/location.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Acceptance, Config } from "./config.ts";

export const STALE_ACCEPTANCE = "stale-acceptance";

export interface Sorted {
  /** The findings that the project has not accepted. */
  open: Finding[];
  accepted: number;
  /** A finding for each acceptance that matched nothing. */
  stale: Finding[];
}

/** Sets aside the findings that the configuration or a comment accepts. */
export function setAsideAccepted(findings: Finding[], config: Config, comments: AcceptingComment[]): Sorted {
  const used = new Set<Acceptance | AcceptingComment>();
  const isAccepted = (finding: Finding): boolean => {
    const inPlace = comments.filter((comment) => speaksOf(comment, finding));
    const parts = partsOf(finding);
    const entries = config.accepted.filter(({ rule }) => rule === finding.rule);
    const matches = parts.map((part) => entries.filter((entry) => covers(entry, part, finding)));
    for (const acceptance of [...inPlace, ...matches.flat()]) used.add(acceptance);
    // A gap that has spread to another install or verb is news, so every part must be accepted.
    return inPlace.length > 0 || matches.every((found) => found.length > 0);
  };
  const open = findings.filter((finding) => !isAccepted(finding));
  const stale = [
    ...config.accepted.flatMap((entry, index) =>
      used.has(entry)
        ? []
        : staleFinding(entry, config.locate(["accepted", index]), "delete the entry (rbacheck accept --prune)"),
    ),
    ...comments.flatMap((comment) =>
      used.has(comment)
        ? []
        : staleFinding(comment, comment.location, "delete the comment, or move it to the line above the finding"),
    ),
  ];
  return { open, accepted: findings.length - open.length, stale };
}

function speaksOf({ rule, location: { file, line }, target }: AcceptingComment, finding: Finding): boolean {
  const isThere = (other: Location): boolean => other.file === file && other.line >= line && other.line <= target;
  return rule === finding.rule && [finding.location, ...finding.related].some(isThere);
}

/** A field that an entry leaves out matches anything. */
function covers(entry: Acceptance, part: FindingKey, { severity, location, message }: Finding): boolean {
  const within = (field: "permissions" | "installs" | "subjects"): boolean =>
    entry[field] === undefined || (part[field] ?? []).every((item) => entry[field]?.includes(item));
  return (
    within("permissions") &&
    within("installs") &&
    within("subjects") &&
    (entry.permissions === undefined || part.permissions !== undefined) &&
    (entry.severity === undefined || isAtLeast(entry.severity, severity)) &&
    (entry.file === undefined || entry.file === location.file) &&
    (entry.message === undefined || withoutLines(entry.message) === withoutLines(message))
  );
}

function staleFinding({ rule, permissions, message }: FindingKey, location: Location, remedy: string): Finding {
  const about = permissions?.join(", ") ?? message;
  return {
    rule: STALE_ACCEPTANCE,
    category: "drift",
    severity: "warning",
    message: `the accepted ${rule}${about ? ` (${about})` : ""} matches no finding`,
    installs: [],
    permissions: [],
    location,
    reason: "left in place, it would hide the fault if that came back",
    related: [],
    remedy,
  };
}
