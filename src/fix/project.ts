// What the planning of edits sees of a repository, and what it hands back.
import type { FieldPath, KubeObject } from "../kube/object.ts";
import type { Binding, HeldRule, Policy } from "../kube/policy.ts";
import { resourceName } from "../kube/request.ts";
import type { PolicyRule } from "../kube/rule.ts";
import { compareVerbs } from "../kube/rules-for.ts";
import type { RbacSubject } from "../kube/subject.ts";
import { groupBy } from "../model/collections.ts";
import type { Finding, Grant } from "../model/finding.ts";
import type { FixStep } from "../model/fix.ts";
import type { Install } from "../model/install.ts";
import type { Location } from "../model/location.ts";
import type { Marker } from "../model/need.ts";
import type { Workload } from "../model/workload.ts";
import { SourceRule } from "./text/rule.ts";
import type { SourceText, Splice } from "./text/splice.ts";

/** The RBAC of one install under one configuration. */
export interface InstallRbac {
  install: Install;
  workloads: Workload[];
  policy: Policy;
  roles: KubeObject[];
  bindings: Binding[];
  ships(object: KubeObject): boolean;
  locate(object: KubeObject, path?: FieldPath): Location;
  shippedRules(subject: RbacSubject): HeldRule[];
}

/** The field of a role or binding that a rule about manifests blames. */
export interface Blame {
  object: KubeObject;
  path: FieldPath;
  /** For a misspelling, the right word. */
  meant?: string;
}

/** The repository with the edits so far, as `check` sees it. */
export interface Project {
  findings: Finding[];
  /** Each install, followed by its variants. */
  installs: InstallRbac[];
  markers: Marker[];
  /** The roles that `check` takes to be generated from the markers. */
  generatedRoles: KubeObject[];
  blamed(rule: string, rbac: InstallRbac): Blame[];
  /** Undefined for a file that may not be edited. */
  source(file: string): SourceText | undefined;
  /** Why a file may not be edited. */
  obstacle(file: string): string | undefined;
  markersIn(file: string, text: string): Marker[];
  /** Renders and checks the installs again with new texts for some files. Nothing is written. */
  edited(texts: ReadonlyMap<string, string>): Promise<Project>;
}

/** One way to reach a goal. */
export interface Proposal {
  steps: FixStep[];
  splices: Splice[];
  /** What it grants besides the goal's own grants: the same without a name, or what a mended object already listed. */
  alsoGrants?: PolicyRule[];
}

export function joinProposals(proposals: Proposal[]): Proposal {
  return {
    steps: proposals.flatMap(({ steps }) => steps),
    splices: proposals.flatMap(({ splices }) => splices),
    alsoGrants: proposals.flatMap(({ alsoGrants = [] }) => alsoGrants),
  };
}

/** The proposals as one, or undefined if any could not be made. */
export function all(proposals: (Proposal | undefined)[]): Proposal | undefined {
  return proposals.every((proposal) => proposal !== undefined) ? joinProposals(proposals) : undefined;
}

/** A proposal of one step in one file, or undefined if any of its splices could not be made. */
export function step(description: string, ...parts: (Splice | Splice[] | undefined)[]): Proposal | undefined {
  const splices = parts.flatMap((part) => part ?? []);
  const [first] = splices;
  return first && !parts.includes(undefined) ? { steps: [{ file: first.file, description }], splices } : undefined;
}

/** Where a rule of a role is written, if it is written out in a file that may be edited. */
export function sourceRuleOf(
  project: Project,
  rbac: InstallRbac,
  role: KubeObject,
  index: number,
): SourceRule | undefined {
  const location = rbac.locate(role, ["rules", index]);
  const source = project.source(location.file);
  return source && SourceRule.at(source, location);
}

export function grantsInWords(grants: Grant[]): string {
  return [...groupBy(grants, resourceName)]
    .map(
      ([resource, same]) =>
        `${[...new Set(same.map(({ verb }) => verb))].sort(compareVerbs).join(", ")} on ${resource}`,
    )
    .join("; ");
}
