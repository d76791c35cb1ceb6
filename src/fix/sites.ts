// Which of an identity's rules a grant can join or stand next to, best first.
import type { KubeObject } from "../kube/object.ts";
import type { HeldRule } from "../kube/policy.ts";
import { permissionName } from "../kube/request.ts";
import { ruleAllowsSome } from "../kube/rule.ts";
import { userName } from "../kube/subject.ts";
import { memoize, uniqueBy } from "../model/collections.ts";
import type { Grant } from "../model/finding.ts";
import type { Workload } from "../model/workload.ts";
import { workloadsOf } from "./chart.ts";
import { familyOf, type Goal } from "./goals.ts";
import { type InstallRbac, type Project, sourceRuleOf } from "./project.ts";
import type { SourceRule } from "./text/rule.ts";

export interface Site extends HeldRule {
  written: SourceRule;
  /** The configurations in which the identity holds it, each with whether it holds cluster-wide there. */
  heldIn: Map<InstallRbac, boolean>;
}

/** The rules that the goal's identity alone holds, in the namespace of the goal's grants and no wider. */
export function sitesOf(goal: Goal, project: Project): Site[] {
  const {
    reportedIn: [rbac],
    subject,
    grants,
  } = goal;
  if (!subject) return [];
  const wanted = grants[0]?.namespace ?? "";
  const fits = ({ binding: { namespace } }: HeldRule): boolean =>
    namespace === wanted ||
    // A raw install has all of its Roles in one namespace, and OLM has nothing narrower than its install mode.
    (wanted !== "" && (rbac.install.raw ? namespace !== "" : rbac.install.kind === "olm"));
  const others = rolesOfOthers(rbac, goal);
  const family = familyOf(goal, project).map((member) => {
    const held = twinsIn(member, goal).flatMap((twin) => member.shippedRules(twin.subject));
    return {
      member,
      held: held.map((rule) => ({ place: placeOf(member, rule), isWide: rule.binding.namespace === "" })),
    };
  });
  const candidates = rbac
    .shippedRules(subject)
    .filter((held) => fits(held) && rbac.ships(held.role) && !others.has(held.role));
  return uniqueBy(candidates, (held) => placeOf(rbac, held)).flatMap((held) => {
    const written = sourceRuleOf(project, rbac, held.role, held.index);
    const place = placeOf(rbac, held);
    const heldIn = family.flatMap(({ member, held: theirs }): [InstallRbac, boolean][] => {
      const same = theirs.filter((other) => other.place === place);
      return same.length > 0 ? [[member, same.some(({ isWide }) => isWide)]] : [];
    });
    return written ? { ...held, written, heldIn: new Map(heldIn) } : [];
  });
}

/** Orders sites for grants on one resource. A rule that joins a site comes and goes with it. */
export function rankSites(sites: Site[], grants: [Grant, ...Grant[]], goal: Goal, project: Project): Site[] {
  const [{ group, resource, namespace }] = grants;
  const wanting = new Set(
    familyOf(goal, project).filter(
      (member) => goal.reportedIn.includes(member) || grants.some((grant) => lacks(member, grant, goal)),
    ),
  );
  const parent = resource.split("/", 1)[0];
  const ranks = new Map(
    sites.map((site) => {
      const { rule, heldIn, written, index } = site;
      const isOfGroup = rule.apiGroups.includes(group);
      const isWide = heldIn.get(goal.reportedIn[0]) === true;
      const rank = [
        [...wanting].filter((member) => !heldIn.has(member) || (namespace === undefined && !heldIn.get(member))).length,
        namespace !== undefined && isWide ? [...heldIn.values()].filter(Boolean).length : 0,
        Number(!(isOfGroup && rule.resources.includes(resource))),
        [...heldIn.keys()].filter((member) => !wanting.has(member)).length,
        Number(!rule.resources.some((other) => other.split("/", 1)[0] === parent)),
        written.depth,
        // The role with the most rules is the main one, and not that of leader election or metrics.
        -sites.filter((other) => other.role === site.role).length,
        Number(!isOfGroup),
        Number(rule.resources.length > 1 || rule.resourceNames !== undefined) *
          Number(rule.resources.includes(resource)),
        -index,
      ];
      return [site, rank];
    }),
  );
  const difference = (a: number[] = [], b: number[] = []): number =>
    a.map((rank, at) => rank - (b[at] ?? 0)).find(Boolean) ?? 0;
  return sites.toSorted((a, b) => difference(ranks.get(a), ranks.get(b)));
}

/** The goal's containers under another configuration, which may have renamed their account. */
function twinsIn(member: InstallRbac, goal: Goal): Workload[] {
  const own = workloadsOf(goal);
  const alike = member.workloads.filter(({ name, program }) =>
    own.some((one) => one.name === name && one.program.path === program.path),
  );
  const namesakes = alike.filter(({ subject }) => subject.name === goal.subject?.name);
  return namesakes.length > 0 ? namesakes : alike;
}

function lacks(member: InstallRbac, grant: Grant, goal: Goal): boolean {
  return twinsIn(member, goal).some(
    ({ needs, subject }) =>
      needed(needs).has(permissionName(grant)) &&
      !member.shippedRules(subject).some(({ rule }) => ruleAllowsSome(rule, grant)),
  );
}

const needed = memoize(
  (needs: Workload["needs"]) => new Set(needs.filter(({ gate }) => gate.state !== "off").map(permissionName)),
);

/** Roles through which somebody else would gain: those bound to others too, and those that extend a default role. */
function rolesOfOthers(rbac: InstallRbac, { subject }: Goal): Set<KubeObject> {
  const shared = rbac.bindings
    .filter(({ subjects }) => subjects.some((other) => !subject || userName(other) !== userName(subject)))
    .map(({ roleRef }) => roleRef);
  const builtIn = ["admin", "edit", "view"].map((name) => ({ kind: "ClusterRole", name }));
  return new Set([...shared, ...builtIn].flatMap((ref) => rbac.policy.roleRules(ref) ?? []).map(({ role }) => role));
}

/** Variants share most of their objects, and tracing a line takes a search. */
const places = memoize((_role: KubeObject) => new Map<number, string>());

function placeOf(rbac: InstallRbac, { role, index }: Pick<HeldRule, "role" | "index">): string {
  const known = places(role);
  if (!known.has(index)) {
    const { file, line } = rbac.locate(role, ["rules", index]);
    known.set(index, `${line} ${file}`);
  }
  return known.get(index) ?? "";
}
