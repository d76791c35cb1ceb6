import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../kube/catalog.ts";
import { permissionName } from "../../kube/request.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import { isAtLeast } from "../../model/severity.ts";
import type { Survey } from "../../model/survey.ts";
import type { Workload } from "../../model/workload.ts";
import { type Access, accessesOf } from "./access.ts";
import { type Gap, gapsIn, isConditional, isOff, withSwitch } from "./gaps.ts";
import { weighedAgainstOthers } from "./other-installs.ts";
import { isClusterScoped } from "./shortfall.ts";

/** Every gap worth reporting, once each has been weighed against other configurations and installs. */
export const gapsOf = memoize((survey: Survey): Gap[] => {
  const families = groupBy(accessesOf(survey), ({ install }) => install.path);
  const gaps = [...families.values()].flatMap(([base, ...variants]) => {
    const baseGaps = gapsIn(base, survey.catalog);
    const known = groupBy(baseGaps, gapKey);
    const variantGaps = variants
      .flatMap((variant) => gapsIn(variant, survey.catalog))
      .filter((gap) => !isOff(gap) && !known.get(gapKey(gap))?.some((other) => makesRedundant(other, gap)))
      .flatMap((gap) => weighedAgainstDefault(gap, base, survey.catalog) ?? []);
    const shownByVariant = new Set(variantGaps.map(gapKey));
    return [
      ...baseGaps
        .filter((gap) => !isOff(gap) || !(shownByVariant.has(gapKey(gap)) || isGrantable(gap, variants)))
        .map((gap) => (isOff(gap) ? withSwitch(gap) : weighedAgainstVariants(gap, variants))),
      ...variantGaps.map((gap) => (gap.setting ? gap : weighedAgainstVariants(gap, variants))),
    ];
  });
  return weighedAgainstOthers(gaps, survey);
});

/** A setting may rename the account, so gaps are matched by container. */
function gapKey({ workload, need }: Gap): string {
  return `${workload.program.path} ${workload.name} ${permissionName(need)}`;
}

function makesRedundant(inDefault: Gap, inVariant: Gap): boolean {
  return !isOff(inDefault) && (inDefault.severity !== "note" || isAtLeast(inDefault.severity, inVariant.severity));
}

/** The same container in another configuration of the install. */
function twinOf(workload: Workload, access: Access): Workload | undefined {
  const alike = access.workloads.filter(
    ({ program, name }) => program.path === workload.program.path && name === workload.name,
  );
  const isNamesake = ({ manifest }: Workload): boolean =>
    manifest.object.metadata.name === workload.manifest.object.metadata.name;
  return alike.find(isNamesake) ?? alike[0];
}

function isGivenIn(access: Access, { workload, need }: Gap): boolean {
  const twin = twinOf(workload, access);
  return twin !== undefined && access.rulesGiving(twin.subject, need).length > 0;
}

function isGrantable(gap: Gap, variants: Access[]): boolean {
  return variants.some((variant) => isGivenIn(variant, gap)) || gap.access.install.couldGrant?.(gap.need) !== undefined;
}

function weighedAgainstVariants(gap: Gap, variants: Access[]): Gap {
  const { access, need } = gap;
  if (isOff(gap) || gap.severity === "note" || isGivenIn(access, gap)) return gap;
  const spare = ["helm", "cluster"].includes(access.install.kind) ? access.install.couldGrant?.(need) : undefined;
  if (spare?.followsApi)
    return { ...gap, severity: "note", condition: "the chart grants this on a cluster that serves that API" };
  if (!isConditional(gap)) return gap;
  const value = variants.find((variant) => isGivenIn(variant, gap))?.install.variant;
  const name = value ?? (spare && `the optional rule at ${spare.file}:${spare.line}`);
  if (name === undefined) return gap;
  const condition = `the chart grants this only ${value ? `with ${value}` : "under a condition"}, and the code could not be shown to wait for that`;
  return { ...gap, severity: "warning", condition, setting: { name, effect: "grants" } };
}

/** Undefined for a gap that is the user's to fill. */
function weighedAgainstDefault(gap: Gap, base: Access, catalog: Catalog): Gap | undefined {
  const { access, workload, need } = gap;
  const name = access.install.variant;
  const twin = twinOf(workload, base);
  if (!twin || name === undefined) return gap;
  const [before, after] = [base.shippedRules(twin.subject).length, access.shippedRules(workload.subject).length];
  // The setting leaves RBAC or the account to the user, as rbac.create=false does.
  if (after <= before / 4) return undefined;
  if (gap.severity === "note" || !isGivenIn(base, gap)) return gap;

  const onlyDrops = isDeepStrictEqual(workload.invocation, twin.invocation);
  const mayBeTied = isConditional(gap) && (!isGivenIn(access, gap) || isClusterScoped(need, catalog));
  if (!onlyDrops && !mayBeTied) return gap;
  const condition = onlyDrops
    ? `${name} takes the grant away and tells the program nothing`
    : `${name} takes the grant away, and what it tells the program could not be tied to this request`;
  // Dropping the rules of a feature that is not in use is what such a setting is for.
  const severity = isConditional(gap) || need.cause === "escalation" ? "note" : "warning";
  return { ...gap, severity, condition, setting: { name, effect: "drops" } };
}
