// What a project's other installs say about a gap.

import { permissionName } from "../../kube/request.ts";
import { isNode } from "../../kube/subject.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { Survey } from "../../model/survey.ts";
import { bindingsToOutsiders, lentRules } from "../teardown/release.ts";
import { type Access, accessesOf } from "./access.ts";
import { type Gap, isConditional, isOff } from "./gaps.ts";
import { isClusterScoped } from "./shortfall.ts";

export function weighedAgainstOthers(gaps: Gap[], survey: Survey): Gap[] {
  const defaults = accessesOf(survey).filter(({ install }) => install.variant === undefined);
  const keyOf = ({ workload, need }: Gap): string => `${workload.program.path} ${permissionName(need)}`;
  const optional = groupBy(
    gaps.filter(({ setting }) => setting?.effect === "grants"),
    keyOf,
  );
  return gaps.map((gap) => {
    if (gap.severity === "note") return gap;
    const others = defaults.filter(({ install }) => install.path !== gap.access.install.path);
    const excuse = excuseFor(gap, others, survey);
    if (excuse) return { ...gap, severity: "note", condition: excuse };
    const chart =
      gap.severity === "error" &&
      isConditional(gap) &&
      (optional.get(keyOf(gap))?.[0].access ?? others.find((other) => followsApi(other, gap)))?.install.path;
    return chart
      ? { ...gap, severity: "warning", condition: `${chart} makes this optional, so the code may wait for a setting` }
      : gap;
  });
}

/** Whether an install grants the permission only on clusters that serve its API, which the code may look for too. */
function followsApi({ install }: Access, { need }: Gap): boolean {
  return install.couldGrant?.(need)?.followsApi === true;
}

/** Why the gap is another install's to fill, if it is. */
function excuseFor(gap: Gap, others: Access[], { catalog }: Survey): string | undefined {
  const { need, workload } = gap;
  const pathOf = (test: (other: Access) => boolean): string | undefined => others.find(test)?.install.path;
  const home = isOff(gap) && pathOf((other) => runsWithIt(other, gap));
  if (home) return `it is off here, and ${home} is the install for it`;
  // Nodes are the same identity in every install.
  const forNodes = isNode(workload.subject) && pathOf((other) => other.rulesGiving(workload.subject, need).length > 0);
  if (forNodes) return `${forNodes} grants it to all nodes`;
  const isPerNamespace = ["watched", "unknown"].includes(need.scope.kind) && !isClusterScoped(need, catalog);
  const companion = isPerNamespace && pathOf((other) => lends(other, gap));
  return companion ? `${companion} grants it, in each namespace where that is installed` : undefined;
}

const madePermissions = memoize(
  (needs: Gap["needs"]): Set<string> => new Set(needs.filter(({ gate }) => gate.state !== "off").map(permissionName)),
);

/** Whether an install runs the same program with this request switched on, and so is where a gap would show. */
function runsWithIt(access: Access, { workload, need }: Gap): boolean {
  return access.workloads.some(
    ({ program, needs }) => program.path === workload.program.path && madePermissions(needs).has(permissionName(need)),
  );
}

/** Whether an install that runs no program binds this permission to an account that it does not make. */
function lends(access: Access, { need }: Gap): boolean {
  if (access.workloads.length > 0 || bindingsToOutsiders(access).length === 0) return false;
  return lentRules(access, need).length > 0 || access.install.couldGrant?.(need) !== undefined;
}
