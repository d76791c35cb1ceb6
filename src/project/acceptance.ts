import type { AcceptingComment, StaleAcceptance } from "../model/declaration.ts";
import type { Finding } from "../model/finding.ts";
import { type FindingKey, partsOf, withoutLines } from "../model/finding-key.ts";
import type { Location } from "../model/location.ts";
import { isAtLeast } from "../model/severity.ts";
import type { Acceptance, Config } from "./config.ts";

export interface Sorted {
  /** The findings that the project has not accepted. */
  open: Finding[];
  accepted: number;
  stale: StaleAcceptance[];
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
    ...config.accepted.flatMap((entry, index) => {
      if (used.has(entry)) return [];
      const about = entry.permissions?.join(", ") ?? entry.message;
      return { rule: entry.rule, about, location: config.locate(["accepted", index]), isComment: false };
    }),
    ...comments
      .filter((comment) => !used.has(comment))
      .map(({ rule, location }) => ({ rule, location, isComment: true })),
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
