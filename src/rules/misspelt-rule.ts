import { type Catalog, pluralOf } from "../kube/catalog.ts";
import { type PolicyRule, writtenRules } from "../kube/rule.ts";
import { requestVerbs } from "../kube/rules-for.ts";
import { groupBy, memoize } from "../model/collections.ts";
import { bindingsHolding, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import { objectName } from "./findings/words.ts";

/** A word in a rule that matches nothing, and the word that was likely meant. */
export interface Slip {
  field: "apiGroups" | "resources" | "verbs";
  written: string;
  meant: string;
}

export const misspeltRule: FaultRule = {
  name: "misspelt-rule",
  summary: "A verb, API group or resource that is spelt so that it matches nothing",
  find: (access, gaps, catalog) =>
    access.roles.flatMap((role) =>
      writtenRules(role).flatMap((rule, index) =>
        slipsIn(rule, catalog).map(({ field, written, meant }): Fault => {
          const corrected = [{ ...rule, [field]: [meant] }];
          return {
            object: role,
            path: ["rules", index, field, rule[field].indexOf(written)],
            cause: `${written} ${meant}`,
            message: `${objectName(role)} has "${written}" where "${meant}" is meant`,
            reason: "the server stores any spelling, and matches only the exact one",
            remedy: `write "${meant}"`,
            costs: gaps.filter((gap) =>
              bindingsHolding(gap, role, index).some(({ namespace }) => wouldClose(gap, corrected, namespace)),
            ),
            ...(!rule[field].includes(meant) && { atLeast: "note" }),
          };
        }),
      ),
    ),
};

const verbs = [...requestVerbs, "approve", "attest", "bind", "escalate", "impersonate", "proxy", "sign", "use", "*"];
const groupsOf = memoize((catalog: Catalog) => groupBy(catalog.all(), ({ group }) => group));

export function slipsIn(rule: PolicyRule, catalog: Catalog): Slip[] {
  if (rule.nonResourceURLs) return [];
  const slips = (field: Slip["field"], correct: (written: string) => string | undefined): Slip[] =>
    rule[field].flatMap((written) => {
      const meant = written === "*" ? undefined : correct(written);
      return meant === undefined || meant === written ? [] : [{ field, written, meant }];
    });
  return [
    ...slips("verbs", (verb) => closest(verb, verbs)),
    ...slips("apiGroups", (group) => correctGroup(group, rule, catalog)),
    ...slips("resources", (resource) => correctResource(resource, rule, catalog)),
  ];
}

/** Groups of other projects are not in the catalog, so a group counts as misspelt only next to a resource of ours. */
function correctGroup(written: string, { apiGroups, resources }: PolicyRule, catalog: Catalog): string | undefined {
  const groups = groupsOf(catalog);
  const holdsOne = (group: string): boolean => resources.some((resource) => catalog.byPlural(group, resource));
  if (holdsOne(written)) return undefined;
  const homes = [...groups.keys()].filter(holdsOne);
  // A built-in group that has none of the resources, as "" has no deployments.
  if (groups.has(written)) {
    const isPlain = apiGroups.length === 1 && !written.includes(".");
    return isPlain ? homes.find((group) => group !== "extensions") : undefined;
  }
  const bare = written.replace(/(^|\/)v\d\w*$/, "").replace(/^core$/i, "");
  return closest(bare, homes) ?? homes.find((group) => group.startsWith(`${bare}.`));
}

function correctResource(written: string, { apiGroups }: PolicyRule, catalog: Catalog): string | undefined {
  // A group that is not known may well have a resource of this very name.
  if (!apiGroups.every((group) => groupsOf(catalog).has(group))) return undefined;
  const known = apiGroups.flatMap((group) => groupsOf(catalog).get(group) ?? []);
  const [parent = "", subresource] = written.split("/", 2);
  const plurals = known.map(({ plural }) => plural);
  const plural =
    plurals.includes(pluralOf(parent)) && !plurals.includes(parent) ? pluralOf(parent) : closest(parent, plurals);
  if (plural === undefined || subresource === undefined) return plural;
  const served = known.filter((resource) => resource.plural === plural).flatMap(({ subresources }) => subresources);
  return `${plural}/${closest(subresource, [...served, "status", "finalizers"]) ?? subresource}`;
}

/** The word itself, or else one that differs from it by case, by one letter, or by two letters that are swapped. */
function closest(written: string, words: string[]): string | undefined {
  const lower = written.toLowerCase();
  return words.includes(lower) ? lower : words.find((word) => word.length > 2 && isOneSlipApart(lower, word));
}

function isOneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const agreeAfter = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && agreeAfter(2, 2);
  return agreeAfter(1, 0) || agreeAfter(0, 1) || agreeAfter(1, 1) || isSwap;
}
