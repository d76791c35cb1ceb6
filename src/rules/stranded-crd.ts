import { resourceOfCrd } from "../kube/catalog.ts";
import { isSameKind } from "../model/finalizer.ts";
import type { Survey } from "../model/survey.ts";
import type { Workload } from "../model/workload.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import { addedAt, addsOf, an, removalsOf } from "./teardown/finalizers.ts";
import { goesWith, isDeletedAtOnce, uninstallCommand } from "./teardown/release.ts";

export const strandedCrd: Rule = draftingRule(
  {
    name: "stranded-crd",
    category: "teardown",
    summary: "CRDs that are uninstalled together with the controller that finalizes their objects",
  },
  (survey) =>
    survey.workloads.filter(({ install }) => isDeletedAtOnce(install)).flatMap((one) => draftsOf(one, survey)),
);

function draftsOf(workload: Workload, { catalog }: Survey): Draft[] {
  const { install } = workload;
  const adds = addsOf(workload).filter((use) => removalsOf(workload, use).length > 0);
  const crds = install.manifests.flatMap((manifest) => {
    const crd = adds.length > 0 ? resourceOfCrd(manifest.object) : undefined;
    const added = crd && adds.find((use) => isSameKind(use, { group: crd.group, resource: crd.plural }));
    return added && goesWith(manifest, workload.manifest, install) ? [{ manifest, added, kind: crd.kind }] : [];
  });
  const [first] = crds;
  if (!first) return [];
  const kinds = listed(
    crds.map(({ kind }) => kind),
    "or",
    3,
  );
  const describe: Draft["describe"] = () => ({
    message: `uninstalling while ${an(kinds)} exists can leave it and its CRD in Terminating`,
    location: first.manifest.locate(),
    reason: "this CRD is deleted together with the controller",
    condition: "a race, and only if such objects are left at that time",
    related: crds.map(({ added }) => addedAt(added, catalog)),
    sequence: [
      `${uninstallCommand(install)} deletes ${objectName(workload.manifest.object)} and the CRD`,
      "the CRD deletes its objects, which wait for their finalizers",
      "no controller is left to remove them, so the objects and the CRD stay",
    ],
    remedy:
      install.kind === "helm"
        ? "annotate the CRDs with helm.sh/resource-policy: keep, or move them to crds/"
        : "ship the CRDs apart, or tell users to delete their objects first",
  });
  const affected = affectedBy(install, workload.subject);
  return [{ cause: workload.program.path, severity: "note", affected, permissions: [], describe }];
}
