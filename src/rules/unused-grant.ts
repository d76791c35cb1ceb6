import type { Catalog } from "../kube/catalog.ts";
import type { KubeObject } from "../kube/object.ts";
import type { HeldRule } from "../kube/policy.ts";
import { type Permission, resourceName } from "../kube/request.ts";
import { permissionsOf } from "../kube/rule.ts";
import { requestVerbs } from "../kube/rules-for.ts";
import { userName } from "../kube/subject.ts";
import { rbacGroup } from "../kube/validation.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Grant } from "../model/finding.ts";
import type { Survey } from "../model/survey.ts";
import type { Subject, Workload } from "../model/workload.ts";
import { type Access, accessesOf, siblingsOf } from "./access/access.ts";
import { hasKnownNeeds, type Usage, usageOf } from "./access/usage.ts";
import { affectedBy, type Description, type Draft, draftingRule } from "./findings/drafts.ts";
import { actions, listed, objectName, scopeName, verbsOf } from "./findings/words.ts";
import type { Rule } from "./rule.ts";

export const unusedGrant: Rule = draftingRule(
  { name: "unused-grant", category: "excess", summary: "A permission that nothing in the code asks for" },
  (survey) =>
    accessesOf(survey)
      .filter(({ install }) => install.variant === undefined && !install.partial)
      .flatMap((access) => holdersIn(access, survey))
      .flatMap((holder) => [...wildcards(holder), ...spareGrants(holder, survey.catalog), ...tooWide(holder)]),
);

/** How much harm a permission can do, from 0. It puts the notes in order. */
export function dangerOf({ group, resource, verb }: Permission): number {
  const isRead = ["get", "list", "watch"].includes(verb);
  if (resource === "*" || resource === "secrets" || /^pods\/(exec|attach)$|\/token$/.test(resource)) return 3;
  if (verb === "*" || (!isRead && [rbacGroup, "admissionregistration.k8s.io"].includes(group))) return 2;
  return isRead ? 0 : 1;
}

/** An identity whose needs are all known, with the rules that are there for it alone. */
interface Holder {
  access: Access;
  subject: Subject;
  /** The programs that run under it, as a key. */
  programs: string;
  usage: Usage;
  rules: HeldRule[];
}

function holdersIn(access: Access, survey: Survey): Holder[] {
  const family = [access, ...siblingsOf(access, survey)];
  return uniqueBy(access.workloads, ({ subject }) => userName(subject)).flatMap(({ subject }): Holder[] => {
    const isThis = (other: { subject: Subject }): boolean => userName(other.subject) === userName(subject);
    const sidecars = family.flatMap((member) => member.sidecars).filter(isThis);
    if (subject.kind !== "ServiceAccount" || !sidecars.every(hasKnownNeeds)) return [];
    const paths = (workloads: Workload[]): string[] =>
      [
        ...new Set(
          workloads.filter(({ calls, needs }) => calls.length + needs.length > 0).map(({ program }) => program.path),
        ),
      ].sort();
    const namesakes = survey.workloads.filter(
      (other) => other.subject.name === subject.name && subject.name !== "default",
    );
    const programs = paths([...family.flatMap((member) => member.workloads).filter(isThis), ...namesakes]);
    // Roles are copied between installs, so what a program needs in any of them counts in all.
    const usage = usageOf(survey.workloads.filter(({ program }) => programs.includes(program.path)));
    if (!usage) return [];
    const shared = new Set(family.flatMap((member) => sharedRoles(member, subject)));
    const rules = access
      .shippedRules(subject)
      .filter(({ role }) => !shared.has(objectName(role)) && !isForOthers(role) && !isFixed(role, access));
    return [{ access, subject, programs: programs.join(), usage, rules }];
  });
}

/** The roles that are bound to somebody else as well. A variant may rename the account, so it must keep this one. */
function sharedRoles(access: Access, subject: Subject): string[] {
  if (!access.workloads.some((workload) => userName(workload.subject) === userName(subject))) return [];
  return access.bindings
    .filter(({ subjects }) => subjects.some((other) => userName(other) !== userName(subject)))
    .flatMap(({ roleRef }) => access.policy.roleRules(roleRef) ?? [])
    .map(({ role }) => objectName(role));
}

function isForOthers({ metadata }: KubeObject): boolean {
  return /aggregate-to-(admin|edit|view)/.test(JSON.stringify(metadata.labels ?? {}));
}

/** Of the roles that cannot be trimmed, only cluster-admin is worth a word. */
function isFixed(role: KubeObject, access: Access): boolean {
  return !access.wrote(role) && role.metadata.name !== "cluster-admin";
}

function note(
  holder: Holder,
  held: HeldRule,
  cause: string,
  permissions: Permission[],
  words: Pick<Description, "message" | "reason" | "remedy">,
  grants?: Grant[],
): Draft {
  const { access, subject, programs } = holder;
  return {
    cause: `${programs} ${cause}`,
    severity: "note",
    affected: affectedBy(access.install, subject, grants),
    permissions,
    describe: () => ({ ...words, location: access.locateRule(held), related: [] }),
  };
}

/** These notes carry no grants, because the rule must be narrowed and not removed. */
function wildcards(holder: Holder): Draft[] {
  const { subject, usage, rules } = holder;
  return rules.flatMap((held) => {
    const { resources, verbs } = held.rule;
    const isAnyResource = resources.includes("*") && !requestVerbs.some(usage.isOpen);
    const spare = (resource: string): string[] =>
      requestVerbs.filter((verb) => !usage.mayUse({ group: "", resource, verb }));
    const cells = permissionsOf(held.rule).filter(({ resource }) =>
      resources.includes("*") ? isAnyResource : verbs.includes("*") && spare(resource).length > 0,
    );
    // A wildcard over a group of the project's own is often just what the program needs.
    const wide = cells.filter(({ group, resource }) => resource !== "*" || !group.includes("."));
    if (wide.length === 0) return [];
    const names = listed(wide.map(resourceName), "and", 3);
    return note(holder, held, "wildcard", wide, {
      message: `${subject.name} holds a wildcard on ${names}, and uses only part of it`,
      reason: "a wildcard also grants whatever is added to the API later",
      remedy: "list what is needed instead (rbacheck needs)",
    });
  });
}

function spareGrants(holder: Holder, catalog: Catalog): Draft[] {
  const { subject, usage, rules } = holder;
  const exists = (cell: Permission): boolean => {
    const subresource = cell.resource.split("/")[1];
    // Admission makes up subresources, such as routes/custom-host, that no request ever names.
    const served = [undefined, "status", "scale", ...(catalog.byPlural(cell.group, cell.resource)?.subresources ?? [])];
    return !resourceName(cell).includes("*") && catalog.mayHold(cell) && served.includes(subresource);
  };
  const spare = rules.flatMap((held) =>
    permissionsOf(held.rule)
      .filter((cell) => requestVerbs.includes(cell.verb) && exists(cell) && !usage.mayUse(cell))
      // kubebuilder scaffolds get on a status next to the writes, and it shows no more than get on the object.
      .filter(({ resource, verb }) => !(verb === "get" && resource.endsWith("/status")))
      .map(({ name, ...permission }) => {
        const { namespace } = held.binding;
        return {
          held,
          grant: { ...permission, ...(namespace !== "" && { namespace }), ...(name !== undefined && { name }) },
        };
      }),
  );
  return [...groupBy(spare, ({ grant }) => resourceName(grant))].map(([resource, cells]) => {
    const grants = uniqueBy(
      cells.map(({ grant }) => grant),
      (grant) => JSON.stringify(grant),
    );
    const used = verbsOf(usage.needsOn(cells[0].grant.resource));
    const words = {
      message: `${subject.name} may ${actions(grants)}, and never does`,
      reason: used.length > 0 ? `the code needs only ${listed(used)}` : `nothing in the code asks for ${resource}`,
      remedy: `take ${listed(verbsOf(grants))} on ${resource} out of the role`,
    };
    return note(holder, cells[0].held, resource, grants, words, grants);
  });
}

/** Secrets are where a grant in all namespaces does most harm. */
function tooWide(holder: Holder): Draft[] {
  const { subject, usage, rules } = holder;
  // A change of owner is made where the object is, so it tells nothing more.
  const needs = usage.needsOn("secrets").filter(({ cause }) => cause !== "owner-delete");
  const held = rules.find(
    ({ rule, binding }) => binding.namespace === "" && rule.resources.includes("secrets") && !rule.resourceNames,
  );
  const namespaces = needs.map(({ scope }) => (scope.kind === "namespace" ? scope.name : ""));
  if (!held || needs.length === 0 || namespaces.includes("") || requestVerbs.some(usage.isOpen)) return [];
  const permissions = permissionsOf(held.rule).filter(({ resource }) => resource === "secrets");
  return [
    note(holder, held, "scope", permissions, {
      message: `${subject.name} holds secrets cluster-wide, and uses them in one place`,
      reason: `the code asks for them ${scopeName(namespaces)} only`,
      remedy: "move the rule to a Role there",
    }),
  ];
}
