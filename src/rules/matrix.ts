import type { HeldRule } from "../kube/policy.ts";
import { type Permission, permissionName } from "../kube/request.ts";
import { permissionsOf } from "../kube/rule.ts";
import { userName } from "../kube/subject.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Finding } from "../model/finding.ts";
import type { Cell, CellState, GrantSource, Matrix } from "../model/matrix.ts";
import { isRemote } from "../model/scope-words.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import { type Access, accessesOf } from "./access/access.ts";
import { compareNeeds } from "./access/gaps.ts";
import { needGroups } from "./access/needs.ts";
import { shortfallOf } from "./access/shortfall.ts";
import { comparePermissions, objectName } from "./findings/words.ts";

/**
 * Sets needs against grants for each identity. A cell is missing or unused only where a finding says so, which keeps
 * the two views in step. A variant is left out unless it shows something missing.
 */
export function matricesOf(survey: Survey, findings: Finding[]): Matrix[] {
  return accessesOf(survey).flatMap((access) =>
    [...groupBy(access.workloads, ({ subject }) => userName(subject)).values()].flatMap((workloads) => {
      const [{ subject, install }] = workloads;
      const own = findings.filter(({ installs }) =>
        installs.some(
          ({ path, variant, subject: other }) =>
            path === install.path &&
            (variant ?? install.variant) === install.variant &&
            other &&
            userName(other) === userName(subject),
        ),
      );
      const isNews = ({ severity, installs }: Finding): boolean =>
        severity !== "note" && installs.every(({ path, variant }) => path !== install.path || variant !== undefined);
      if (install.variant !== undefined && !own.some(isNews)) return [];
      return {
        install: install.path,
        variant: install.variant,
        subject,
        programs: [...new Set(workloads.map(({ program }) => program.path))],
        cells: cellsOf(workloads, access, survey, own),
        unresolved: uniqueBy(
          workloads.flatMap(({ unresolved }) => unresolved),
          ({ location }) => JSON.stringify(location),
        ),
      };
    }),
  );
}

function cellsOf(
  workloads: [Workload, ...Workload[]],
  access: Access,
  { catalog }: Survey,
  findings: Finding[],
): Cell[] {
  const [{ subject }] = workloads;
  const named = (picked: Finding[]): Set<string> =>
    new Set(picked.flatMap(({ permissions }) => permissions.map(permissionName)));
  const reported = named(findings.filter(({ severity, category }) => severity !== "note" && category !== "excess"));
  const spare = named(findings.filter(({ category }) => category === "excess"));

  const groups = workloads.flatMap((workload) =>
    needGroups(workload, access).flatMap((group) => {
      const needs = group.filter((need) => !isRemote(need));
      return needs.length > 0
        ? { permission: group[0], needs, isMet: !shortfallOf(group[0], workload, access, catalog) }
        : [];
    }),
  );
  const wanted = groupBy(groups, ({ permission }) => permissionName(permission));
  const granted = access
    .shippedRules(subject)
    .flatMap(({ rule }) => permissionsOf(rule))
    .filter((cell) => catalog.mayHold(cell));
  const permissions: Permission[] = [...groups.map(({ permission }) => permission), ...granted];

  return uniqueBy(permissions, permissionName)
    .sort(comparePermissions)
    .map(({ group, resource, verb }) => {
      const permission = { group, resource, verb };
      const name = permissionName(permission);
      const asked = wanted.get(name) ?? [];
      const grants = access.rulesGiving(subject, permission).map((held) => sourceOf(held, access));
      let state: CellState = grants.length > 0 || asked.every(({ isMet }) => isMet) ? "used" : "off";
      if (asked.length === 0) state = spare.has(name) ? "unused" : "unproven";
      if (reported.has(name) && asked.some(({ isMet }) => !isMet)) state = "missing";
      return { ...permission, state, grants, needs: asked.flatMap(({ needs }) => needs).sort(compareNeeds) };
    });
}

function sourceOf(held: HeldRule, access: Access): GrantSource {
  return {
    role: objectName(held.role),
    namespace: held.binding.namespace || undefined,
    names: held.rule.resourceNames,
    locate: () => access.locateRule(held),
  };
}
