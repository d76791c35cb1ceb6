import { permissionName } from "../kube/request.ts";
import type { Changes, DiffReport, PermissionChange } from "../model/change.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Finding } from "../model/finding.ts";
import { partsOf } from "../model/finding-key.ts";
import type { Location } from "../model/location.ts";
import type { Cell, Matrix } from "../model/matrix.ts";
import type { Need } from "../model/need.ts";
import { gateText, grantScopeText, scopeText } from "../model/scope-words.ts";
import { isAtLeast } from "../model/severity.ts";

/** What a check saw on one side of a change. */
export interface Side {
  findings: Finding[];
  matrices: Matrix[];
}

/** One way in which a cell is needed or granted. */
type Use = { scope: string; locate(): Location };

export function compareSides(before: Side, after: Side): Pick<DiffReport, "needs" | "grants" | "findings"> {
  const changes = (usesOf: (cell: Cell) => Use[]): Changes<PermissionChange> => ({
    added: onlyIn(after, before, usesOf),
    removed: onlyIn(before, after, usesOf),
  });
  const added = findingsOnlyIn(after, before, "some");
  return {
    needs: changes(({ needs }) => needs.map(useOf)),
    grants: changes(({ grants }) => grants.map((grant) => ({ scope: grantScopeText(grant), locate: grant.locate }))),
    findings: {
      added,
      removed: findingsOnlyIn(before, after, "every"),
      unchanged: after.findings.length - added.length,
    },
  };
}

function useOf(need: Need): Use {
  const scope = need.gate.state === "off" ? `${scopeText(need)}, ${gateText(need)}` : scopeText(need);
  return { scope, locate: () => need.location };
}

/** The findings of which some or every part is absent from the other side, or is less grave there. */
function findingsOnlyIn(side: Side, other: Side, parts: "some" | "every"): Finding[] {
  const keysOf = (finding: Finding): string[] => partsOf(finding).map((part) => JSON.stringify(part));
  const known = groupBy(
    other.findings.flatMap((finding) => keysOf(finding).map((key) => ({ key, severity: finding.severity }))),
    ({ key }) => key,
  );
  return side.findings.filter((finding) => {
    // A finding that has only changed in severity is not gone.
    const threshold = parts === "some" ? finding.severity : "note";
    return keysOf(finding)[parts]((key) => !known.get(key)?.some(({ severity }) => isAtLeast(severity, threshold)));
  });
}

function onlyIn(side: Side, other: Side, usesOf: (cell: Cell) => Use[]): PermissionChange[] {
  const entriesOf = ({ matrices }: Side) =>
    matrices
      .filter(({ variant }) => variant === undefined)
      .flatMap(({ install, subject, cells }) =>
        cells.flatMap((cell) =>
          usesOf(cell).map((use) => {
            const what = `${permissionName(cell)} ${use.scope}`;
            return { cell, use, what, affected: { path: install, subject }, key: `${install} ${subject.name} ${what}` };
          }),
        ),
      );
  const known = new Set(entriesOf(other).map(({ key }) => key));
  const fresh = uniqueBy(entriesOf(side), ({ key }) => key).filter(({ key }) => !known.has(key));
  return [...groupBy(fresh, ({ what }) => what).values()].map((entries) => {
    const [{ cell, use }] = entries;
    const { group, resource, verb } = cell;
    return {
      group,
      resource,
      verb,
      scope: use.scope,
      installs: entries.map(({ affected }) => affected),
      location: use.locate(),
    };
  });
}
