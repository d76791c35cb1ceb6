// The ways to add grants, from the least edit to the largest.
import { resourceName } from "../kube/request.ts";
import { type PolicyRule, permissionsOf, writtenRules } from "../kube/rule.ts";
import { compareText, rulesFor } from "../kube/rules-for.ts";
import { groupBy } from "../model/collections.ts";
import type { Grant } from "../model/finding.ts";
import { conditionOf, isConditional, originOf } from "./chart.ts";
import { familyOf, type Goal } from "./goals.ts";
import { addMarkers } from "./markers/edit.ts";
import { editGenerated } from "./markers/generated.ts";
import { newRoles } from "./new-role.ts";
import { all, grantsInWords, joinProposals, type Project, type Proposal, step } from "./project.ts";
import { rankSites, type Site, sitesOf } from "./sites.ts";
import { orderOf } from "./text/rule.ts";
import { asWritten } from "./text/word.ts";

type Grants = [Grant, ...Grant[]];

export function* proposeGrants(goal: Goal, project: Project): Generator<Proposal | undefined> {
  const { grants, alsoGrants } = withWritableNames(goal, project);
  const condition = isConditional(goal) ? conditionOf(goal) : undefined;
  const [base] = familyOf(goal, project);
  const needsGuard = ({ heldIn }: Site): boolean => isConditional(goal) && base !== undefined && heldIn.has(base);
  const canGuard = ({ written }: Site): boolean =>
    condition !== undefined && /(^|\/)templates\//.test(written.source.file);
  const sites = sitesOf(goal, project).filter((site) => !needsGuard(site) || canGuard(site));

  const resources = [...groupBy(grants, resourceName).values()].map((same) => ({
    same,
    ranked: rankSites(sites, same, goal, project),
  }));
  // The least edit, then rules of their own, then those in another role.
  for (const attempt of ["extend", "append", "elsewhere"]) {
    const placed = resources.flatMap(({ same, ranked }) => {
      const site = attempt === "elsewhere" ? ranked.find(({ role }) => role !== ranked[0]?.role) : ranked[0];
      return site ? { site, same } : [];
    });
    if (placed.length < resources.length) break;
    const edits = [...groupBy(placed, ({ site }) => site.role)].map(([role, inRole]) => {
      const added = inRole.flatMap(({ same }) => same);
      const byHand = (): Proposal | undefined =>
        all(
          [...groupBy(inRole, ({ site }) => site)].map(([site, here]) => {
            const guard = needsGuard(site) ? condition : undefined;
            return editSite(
              site,
              here.map(({ same }) => same),
              attempt === "extend" && !guard,
              guard,
            );
          }),
        );
      if (isConditional(goal)) return byHand();
      const target = [...writtenRules(role), ...rulesFor(added)];
      const change = { target, description: `add ${grantsInWords(added)}`, byHand };
      return editGenerated(role, goal.reportedIn[0], project, change, (own) => addMarkers(added, own, goal, project));
    });
    const proposal = all(edits);
    yield proposal && { ...proposal, alsoGrants };
  }
  if (isConditional(goal) && condition === undefined) return;
  for (const proposal of newRoles(grants, condition, goal, project)) yield proposal && { ...proposal, alsoGrants };
}

/** A name that a chart's values decide must follow them. Where that cannot be written, the rule names no object. */
function withWritableNames(goal: Goal, project: Project): { grants: Grant[]; alsoGrants: PolicyRule[] } {
  const unnamed: Grant[] = [];
  const grants = goal.grants.map((grant) => {
    const { name, ...wide } = grant;
    const origin = name === undefined ? "literal" : originOf(name, goal, project);
    if (origin === "literal") return grant;
    if (origin) return { ...wide, name: asWritten(origin.action) };
    unnamed.push(wide);
    return wide;
  });
  return { grants, alsoGrants: rulesFor(unnamed) };
}

/** Each entry of `resources` holds the grants on one resource. */
function editSite(site: Site, resources: Grants[], mayExtend: boolean, condition?: string): Proposal | undefined {
  const edits: Proposal[] = [];
  const rest: Grant[] = [];
  // A rule that gains verbs cannot gain a resource too: each would widen the other.
  let extended: string | undefined;
  for (const grants of resources) {
    const extension = mayExtend ? extensionOf(site, grants) : undefined;
    const fits = extension && (extended === undefined || (extended === "resources" && extension.field === extended));
    const edit = fits ? step(extension.description, site.written.add(extension.field, extension.words)) : undefined;
    if (edit) {
      edits.push(edit);
      extended = extension?.field;
    } else rest.push(...grants);
  }
  if (rest.length === 0) return joinProposals(edits);
  const rules = rulesFor(rest).map((rule) => withVerbOrderOf(site, rule));
  const description = `add ${rules.length > 1 ? "rules" : "a rule"} for ${grantsInWords(rest)}${condition ? `, if ${condition}` : ""}`;
  return all([...edits, step(description, site.written.append(rules, condition))]);
}

function withVerbOrderOf({ rule: { verbs } }: Site, rule: PolicyRule): PolicyRule {
  return orderOf("verbs", verbs) === compareText ? { ...rule, verbs: rule.verbs.toSorted(compareText) } : rule;
}

/** The words that make a rule grant just these as well, if one list can take them. */
function extensionOf(
  { rule, written }: Site,
  grants: Grants,
): { field: keyof PolicyRule; words: string[]; description: string } | undefined {
  const [wanted, ...others] = rulesFor(grants);
  if (!wanted || others.length > 0) return undefined;
  const fields = ["apiGroups", "resources", "resourceNames", "verbs"] as const;
  // What is written counts, since a template may add to a list under another configuration.
  const listed = (field: (typeof fields)[number]): string[] => {
    const words = written.words(field);
    return words.length === (rule[field]?.length ?? 0)
      ? words.map((word) => (word.includes("{{") ? asWritten(word) : word))
      : ["?"];
  };
  const [field, ...more] = fields.filter(
    (name) => listed(name).toSorted().join("\n") !== (wanted[name] ?? []).toSorted().join("\n"),
  );
  if (!field || more.length > 0 || !rule[field] || !wanted[field]) return undefined;
  const [cell = grants[0]] = permissionsOf(rule);
  if (field === "verbs") {
    return {
      field,
      words: wanted.verbs,
      description: `add ${wanted.verbs.join(", ")} to the rule for ${resourceName(cell)}`,
    };
  }
  // A role with a rule for each resource stays so.
  if (field === "resources" && rule.resources.length === 1) return undefined;
  if (field === "apiGroups" && grants[0].resource !== "events" && rule.apiGroups.length === 1) return undefined;
  return { field, words: wanted[field], description: `add ${grantsInWords(grants)} to the rule with those verbs` };
}
