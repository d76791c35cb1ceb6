import { type Permission, permissionName } from "../../kube/request.ts";
import { groupBy, uniqueBy } from "../../model/collections.ts";
import type { Affected, Finding, Grant, Severity } from "../../model/finding.ts";
import type { Install } from "../../model/install.ts";
import type { Location } from "../../model/location.ts";
import type { Survey } from "../../model/survey.ts";
import type { Subject } from "../../model/workload.ts";
import type { Rule } from "../rule.ts";
import { comparePermissions } from "./words.ts";

export type Description = Omit<Finding, "rule" | "category" | "severity" | "installs" | "permissions">;

/** What a rule found in one install. */
export interface Draft {
  /** The same in every install that shares the root cause. */
  cause: string;
  severity: Severity;
  affected: Affected;
  permissions: Permission[];
  /** Finding a manifest's line may render it again, so this runs only for the drafts that are shown. */
  describe(): Description;
}

export function affectedBy({ path, variant }: Install, subject?: Subject, grants?: Grant[]): Affected {
  return { path, ...(variant !== undefined && { variant }), ...(subject && { subject }), ...(grants && { grants }) };
}

export function placeKey({ file, line }: Location): string {
  return `${file}:${line}`;
}

/** A rule whose drafts become one finding wherever their cause, severity and permissions are the same. */
export function draftingRule(about: Omit<Rule, "run">, draft: (survey: Survey) => Draft[]): Rule {
  const run = (survey: Survey): Finding[] => {
    const drafts = draft(survey).map((found) => ({ ...found, permissions: bare(found.permissions) }));
    const keyOf = ({ cause, severity, permissions }: Draft): string =>
      JSON.stringify([cause, severity, permissions.map(permissionName)]);
    return [...groupBy(drafts, keyOf).values()].map((group) => merged(about, group));
  };
  return { ...about, run };
}

function bare(permissions: Permission[]): Permission[] {
  return uniqueBy(permissions, permissionName)
    .map(({ group, resource, verb }) => ({ group, resource, verb }))
    .sort(comparePermissions);
}

/** How many other installs have their own line shown. */
const OTHER_INSTALLS = 4;

function merged({ name, category }: Omit<Rule, "run">, drafts: [Draft, ...Draft[]]): Finding {
  // An install as it ships tells the story better than a variant does.
  const isVariant = ({ affected }: Draft): number => Number(affected.variant !== undefined);
  const [first] = drafts.sort((a, b) => isVariant(a) - isVariant(b));
  const { message, related, ...description } = first.describe();
  for (const other of uniqueBy(drafts, ({ affected }) => affected.path).slice(1, 1 + OTHER_INSTALLS)) {
    const { location } = other.describe();
    if (placeKey(location) === placeKey(description.location)) continue;
    related.push({ ...location, message: `the same in ${other.affected.path}` });
  }
  const installs = drafts.map(({ affected }) => affected);
  return {
    rule: name,
    category,
    severity: first.severity,
    message,
    installs: uniqueBy(installs, (affected) => JSON.stringify(affected)),
    permissions: first.permissions,
    ...description,
    related: uniqueBy(related, (place) => `${placeKey(place)} ${place.message}`),
  };
}
