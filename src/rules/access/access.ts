import { type FieldPath, type KubeObject, listAt } from "../../kube/object.ts";
import { type Binding, type HeldRule, Policy, readBinding } from "../../kube/policy.ts";
import { type Permission, permissionName } from "../../kube/request.ts";
import { ruleAllowsSome } from "../../kube/rule.ts";
import { type RbacSubject, userName } from "../../kube/subject.ts";
import { isBinding, isRole } from "../../kube/validation.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { Install, Manifest } from "../../model/install.ts";
import type { Location } from "../../model/location.ts";
import type { Survey } from "../../model/survey.ts";
import type { Container, Workload } from "../../model/workload.ts";

/** One install's RBAC, with the containers that it is for. */
export class Access {
  readonly policy: Policy;
  readonly roles: KubeObject[];
  /** The install's own, those that the server would reject included. */
  readonly bindings: Binding[];
  private readonly manifests = new Map<KubeObject, Manifest>();
  private readonly holders = new Map<string, HeldRule[]>();

  constructor(
    readonly install: Install,
    readonly workloads: Workload[],
    readonly sidecars: Container[],
  ) {
    for (const manifest of install.manifests) {
      const { object } = manifest;
      if (!isRole(object) && !isBinding(object)) continue;
      this.manifests.set(install.raw ? alignedObject(object, install, workloads) : object, manifest);
    }
    const objects = [...this.manifests.keys()];
    const { surroundings } = install;
    this.policy = new Policy([...objects, ...(surroundings ?? [])], { defaults: surroundings === undefined });
    this.roles = objects.filter(isRole);
    this.bindings = objects.filter(isBinding).map(readBinding);
  }

  /** Whether these are all the roles and bindings there are, so that none can have been made elsewhere. */
  get isWhole(): boolean {
    return this.install.surroundings !== undefined && !this.install.partial;
  }

  /** Whether a role or binding is the install's, and not one of the cluster's defaults. */
  ships(object: KubeObject): boolean {
    return this.manifests.has(object);
  }

  /** Whether the project wrote a role itself. It cannot trim a default role, or one that its installer adds. */
  wrote(object: KubeObject): boolean {
    return this.ships(object) && !this.manifests.get(object)?.implicit;
  }

  locate(object: KubeObject, path?: FieldPath): Location {
    const manifest = this.manifests.get(object) ?? this.install.manifests.find((other) => other.object === object);
    return manifest?.locate(path) ?? { file: this.install.path, line: 1 };
  }

  /** Where a held rule is written or, for a default role, where it is bound. */
  locateRule({ role, index, binding }: HeldRule): Location {
    return this.ships(role) ? this.locate(role, ["rules", index]) : this.locate(binding.object, ["roleRef"]);
  }

  /** The rules that a subject holds through the install's own bindings. */
  shippedRules(subject: RbacSubject): HeldRule[] {
    return this.policy.rulesOf(subject).filter(({ binding }) => this.ships(binding.object));
  }

  /** The rules that give a subject this permission somewhere, on some object. */
  rulesGiving(subject: RbacSubject, permission: Permission): HeldRule[] {
    const key = `${userName(subject)} ${permissionName(permission)}`;
    return this.holders.getOrInsertComputed(key, () =>
      this.policy.rulesOf(subject).filter(({ rule }) => ruleAllowsSome(rule, permission)),
    );
  }
}

/** The RBAC of each install and variant, in the survey's order. */
export const accessesOf = memoize((survey: Survey): Access[] => {
  const workloads = groupBy(survey.workloads, ({ install }) => install);
  const sidecars = groupBy(survey.sidecars, ({ install }) => install);
  return survey.installs.map(
    (install) => new Access(install, workloads.get(install) ?? [], sidecars.get(install) ?? []),
  );
});

/** The same install under each other configuration that was rendered. */
export function siblingsOf(access: Access, survey: Survey): Access[] {
  return accessesOf(survey).filter((other) => other !== access && other.install.path === access.install.path);
}

/** Stands in for the build that a raw install did not get: one namespace, and names that agree despite prefixes. */
function alignedObject(object: KubeObject, { namespace, manifests }: Install, workloads: Workload[]): KubeObject {
  const aligned = { ...object, metadata: { ...object.metadata, namespace } };
  if (!isBinding(object)) return aligned;
  const { roleRef, subjects } = readBinding(object);
  const roles = manifests.filter((role) => role.object.kind === roleRef.kind).map((role) => role.object.metadata);
  const accounts = workloads.map(({ subject }) => subject).filter(({ kind }) => kind === "ServiceAccount");
  return {
    ...aligned,
    roleRef: { kind: roleRef.kind, name: (namesake(roleRef.name, roles) ?? roleRef).name },
    subjects: subjects.flatMap((subject, index) => {
      if (subject.kind !== "ServiceAccount") return listAt(object, "subjects")[index];
      // A name that a template fills in whole may be any of the accounts.
      return /^__\w+__$/.test(subject.name)
        ? accounts
        : (namesake(subject.name, accounts) ?? { ...subject, namespace });
    }),
  };
}

function namesake<T extends { name: string }>(name: string, candidates: T[]): T | undefined {
  return (
    candidates.find((candidate) => candidate.name === name) ??
    candidates.find((candidate) => candidate.name.endsWith(`-${name}`) || name.endsWith(`-${candidate.name}`))
  );
}
