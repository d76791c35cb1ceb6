import { Catalog } from "../kube/catalog.ts";
import type { KubeObject } from "../kube/object.ts";
import type { Permission } from "../kube/request.ts";
import { userName } from "../kube/subject.ts";
import type { FinalizerUse } from "../model/finalizer.ts";
import { isSameKind } from "../model/finalizer.ts";
import type { Manifest } from "../model/install.ts";
import type { ProgramNeeds } from "../model/need.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import { type Access, accessesOf } from "./access/access.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import {
  type Added,
  addedAt,
  addsOf,
  finalizerName,
  onDeletion,
  programsOf,
  removalsOf,
  removedAt,
  resourceOf,
  savesOf,
  writtenOn,
} from "./teardown/finalizers.ts";
import {
  endsOf,
  goesWith,
  isDeletedAtOnce,
  isProtected,
  lentRules,
  uninstallCommand,
  whyKept,
} from "./teardown/release.ts";

/** A finalizer that an uninstall leaves nobody to remove. */
interface Stranding {
  added: Added;
  removal: FinalizerUse;
  /** What the removal takes, and the uninstall deletes. */
  lost: KubeObject[];
  /** Absent when the controller is installed apart. */
  workload?: Workload;
}

export const strandedObject: Rule = draftingRule(
  {
    name: "stranded-object",
    category: "teardown",
    summary: "A finalized object that is uninstalled together with the controller, or the RBAC, that must clear it",
  },
  (survey) =>
    accessesOf(survey)
      .filter(({ install }) => isDeletedAtOnce(install))
      .flatMap((access) =>
        access.install.manifests.flatMap((manifest) => {
          const added = whyKept(manifest, access.install) ? [] : finalizersOf(manifest, access, survey);
          const [first] = added.flatMap((one) => strandingOf(one, manifest, access, survey) ?? []);
          return first ? [draftOf(first, manifest, access, survey)] : [];
        }),
      ),
);

/** Of a built-in kind, a controller finalizes only the objects that it picks, so only the manifest's own count. */
function finalizersOf(manifest: Manifest, { workloads }: Access, survey: Survey): Added[] {
  const kind = resourceOf(manifest, survey.catalog);
  const isCustom = kind && !Catalog.builtin().byPlural(kind.group, kind.resource);
  const programs = workloads.length > 0 ? workloads : programsOf(survey);
  const inCode = isCustom ? programs.flatMap(addsOf).filter((use) => !use.embedded && isSameKind(use, kind)) : [];
  return [...inCode, ...writtenOn(manifest, survey.catalog)];
}

function strandingOf(added: Added, manifest: Manifest, access: Access, survey: Survey): Stranding | undefined {
  const isDeleted = (object: KubeObject): boolean =>
    access.install.manifests.some((other) => other.object === object && goesWith(manifest, other, access.install));
  const inRelease = access.workloads.flatMap((workload) =>
    removalsOf(workload, added).map((removal) => ({
      added,
      removal,
      workload,
      lost: lostWith(workload, removal, access, isDeleted),
    })),
  );
  const apart = (access.workloads.length > 0 ? [] : programsOf(survey)).flatMap((program) =>
    removalsOf(program, added).map((removal) => ({
      added,
      removal,
      lost: lostApart(program, removal, access, survey, isDeleted),
    })),
  );
  const ways: Stranding[] = [...inRelease, ...apart];
  // With its account and RBAC kept, a controller can sweep its finalizers off as it shuts down.
  const sweeps = ({ removal, workload, lost }: Stranding): boolean =>
    !removal.cleanup && lost.every((object) => object === workload?.manifest.object);
  if (access.install.kind === "helm" && ways.some(sweeps)) return undefined;
  const best = onDeletion(ways);
  return best.every(({ lost }) => lost.length > 0) ? best[0] : undefined;
}

function takenBy(removal: FinalizerUse, program: ProgramNeeds): Permission[] {
  const requests = removal.cleanup?.requests.filter(({ doubtful }) => !doubtful) ?? [];
  return [...requests, ...savesOf(program, removal)];
}

type Deletion = (object: KubeObject) => boolean;

function lostWith(workload: Workload, removal: FinalizerUse, access: Access, isDeleted: Deletion): KubeObject[] {
  const { subject, manifest } = workload;
  // A finalizer does not save an account: its tokens are refused once it is terminating.
  const accounts = access.install.manifests
    .map(({ object }) => object)
    .filter(
      (object) =>
        object.kind === "ServiceAccount" && userName({ ...object.metadata, kind: object.kind }) === userName(subject),
    );
  return [
    ...[...(isProtected(manifest.object) ? [] : [manifest.object]), ...accounts].filter(isDeleted),
    ...takenBy(removal, workload).flatMap((permission) => endsOf(access.rulesGiving(subject, permission), isDeleted)),
  ];
}

function lostApart(
  program: ProgramNeeds,
  removal: FinalizerUse,
  access: Access,
  survey: Survey,
  isDeleted: Deletion,
): KubeObject[] {
  const isHeldAnyway = (permission: Permission): boolean =>
    accessesOf(survey).some((home) =>
      home.workloads.some(
        (workload) =>
          workload === program &&
          home.rulesGiving(workload.subject, permission).some(({ binding }) => binding.namespace === ""),
      ),
    );
  return takenBy(removal, program)
    .filter((permission) => !isHeldAnyway(permission))
    .flatMap((permission) => endsOf(lentRules(access, permission), isDeleted));
}

function draftOf(
  { added, removal, lost, workload }: Stranding,
  manifest: Manifest,
  access: Access,
  { catalog }: Survey,
): Draft {
  const { install } = access;
  const { kind } = manifest.object;
  const stops = workload !== undefined && lost.includes(workload.manifest.object);
  const gone = stops ? [workload.manifest.object] : [...new Set(lost)];
  const what = stops ? "the controller that removes it" : "the RBAC that removing it takes";
  const describe: Draft["describe"] = () => ({
    message: `uninstalling can strand ${objectName(manifest.object)}: a finalizer can hold it, and it goes together with ${what}`,
    location: manifest.locate(),
    reason: `this can get ${finalizerName(added)}`,
    condition: `a race between the controller's cleanup and ${uninstallCommand(install)}, which waits for nothing, once the finalizer is on`,
    related: [
      addedAt(added, catalog),
      removedAt(removal),
      ...gone.map((object) => ({ ...access.locate(object), message: `${objectName(object)} is deleted with it` })),
    ],
    sequence: [
      `${uninstallCommand(install)} deletes ${listed(gone.map(objectName), "and", 3)}`,
      `it deletes the ${kind}${install.kind === "helm" ? " moments later" : " in the same pass"}, which waits for its finalizer`,
      stops
        ? "no controller is left to remove the finalizer"
        : "the controller is refused on its way to removing the finalizer",
      `the ${kind} stays in Terminating, and holds its namespace and the next install`,
    ],
    remedy: [
      install.kind === "helm"
        ? `delete the ${kind} and wait for it in a pre-delete hook`
        : `ship the ${kind} apart, to be deleted first`,
      ...(stops ? [] : ["give the roles and bindings a finalizer that the controller removes last"]),
      ...(install.kind === "helm" ? [`annotate the ${kind} with helm.sh/resource-policy: keep`] : []),
    ].join(", or "),
  });
  const affected = affectedBy(install, workload?.subject);
  return { cause: `${added.group} ${added.resource}`, severity: "warning", affected, permissions: [], describe };
}
