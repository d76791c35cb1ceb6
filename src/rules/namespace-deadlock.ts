import type { Catalog } from "../kube/catalog.ts";
import type { KubeObject } from "../kube/object.ts";
import { uniqueBy } from "../model/collections.ts";
import type { FinalizerUse } from "../model/finalizer.ts";
import { isSameKind } from "../model/finalizer.ts";
import type { Workload } from "../model/workload.ts";
import { type Access, accessesOf } from "./access/access.ts";
import { affectedBy, type Description, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import {
  type Added,
  addedAt,
  addsOf,
  an,
  finalizerName,
  kindName,
  removalsOf,
  savesOf,
} from "./teardown/finalizers.ts";
import { endsOf } from "./teardown/release.ts";

/** A finalizer whose remover does not survive the object's namespace. */
interface Hazard {
  added: FinalizerUse & Added;
  /** The grants that go with the namespace. With none, the controller itself does. */
  grants: KubeObject[];
}

export const namespaceDeadlock: Rule = draftingRule(
  {
    name: "namespace-deadlock",
    category: "teardown",
    summary: "A controller, or its only grant, that is deleted with the namespace whose objects it finalizes",
  },
  (survey) => {
    const drafts = accessesOf(survey).flatMap((access) =>
      access.workloads.flatMap((workload) => draftsOf(workload, access, survey.catalog)),
    );
    // A setting that confines the controller is the user's choice, so on its own it is only worth a note.
    const asShipped = new Set(drafts.flatMap(({ cause, affected }) => (affected.variant === undefined ? cause : [])));
    return drafts.map((draft) => (asShipped.has(draft.cause) ? draft : { ...draft, severity: "note" }));
  },
);

function draftsOf(workload: Workload, access: Access, catalog: Catalog): Draft[] {
  const hazards = addsOf(workload)
    .filter(({ group, resource }) => catalog.byPlural(group, resource)?.namespaced)
    .flatMap((added) => hazardOf(added, workload, access) ?? []);
  return [true, false].flatMap((isHome) => {
    const alike = hazards.filter(({ grants }) => (grants.length === 0) === isHome);
    const [first] = alike;
    if (!first) return [];
    const adds = uniqueBy(
      alike.map(({ added }) => added),
      ({ group, resource }) => `${group} ${resource}`,
    );
    const kinds = listed(
      adds.map((added) => kindName(added, catalog)),
      "or",
      3,
    );
    const describe = (): Description => ({
      location: first.added.location,
      reason: `this puts ${finalizerName(first.added)} on the ${kindName(first.added, catalog)}`,
      chain: first.added.chain,
      related: [
        ...first.grants.map((object) => ({
          ...access.locate(object),
          message: `${objectName(object)} goes with the namespace`,
        })),
        ...adds.slice(1).map((added) => addedAt(added, catalog)),
      ],
      ...(isHome ? homeStory(workload, kinds) : grantStory(workload, kinds, first.grants)),
    });
    const affected = affectedBy(workload.install, workload.subject);
    return [{ cause: `${workload.program.path} ${isHome}`, severity: "warning", affected, permissions: [], describe }];
  });
}

function hazardOf(added: Hazard["added"], workload: Workload, access: Access): Hazard | undefined {
  const [removal] = removalsOf(workload, added);
  const home = workload.invocation.namespace;
  const isOutside = (other: Workload): boolean => other.invocation.namespace !== home;
  if (!removal || access.workloads.some((other) => isOutside(other) && removalsOf(other, added).length > 0))
    return undefined;
  const watched = watchedNamespaces(workload, added);
  if (added.ownNamespace || watched?.every((namespace) => namespace === home)) return { added, grants: [] };
  // A raw install's namespaces are not the real ones.
  if (access.install.raw) return undefined;
  const rules = savesOf(workload, removal).flatMap((save) => access.rulesGiving(workload.subject, save));
  const places = new Set(rules.map(({ binding }) => binding.namespace));
  if (places.size === 0 || places.has("")) return undefined;
  const isWatched = (place: string): boolean => watched?.includes(place) ?? true;
  const grants = [...places]
    .filter((place) => place !== home && isWatched(place))
    .map((place) =>
      endsOf(
        rules.filter(({ binding }) => binding.namespace === place),
        (object) => object.kind.startsWith("Role"),
      ),
    )
    .find((ends) => ends.length > 0);
  if (grants) return { added, grants };
  return places.has(home) && isWatched(home) ? { added, grants: [] } : undefined;
}

/** Nothing unless every watch of the kind is in a known namespace. */
function watchedNamespaces({ needs }: Workload, added: Added): string[] | undefined {
  const watches = needs.filter((need) => need.verb === "watch" && need.gate.state !== "off" && isSameKind(need, added));
  const names = watches.flatMap(({ scope }) => (scope.kind === "namespace" ? scope.name : []));
  return names.length > 0 && names.length === watches.length ? names : undefined;
}

type Story = Pick<Description, "message" | "condition" | "sequence" | "remedy">;

function homeStory({ subject }: Workload, kinds: string): Story {
  return {
    message: `${subject.name} finalizes objects in its own namespace, so deleting that namespace hangs`,
    condition: `if ${an(kinds)} is in it at that time`,
    sequence: [
      "the namespace is deleted, and its pods go first, the controller's among them",
      "the object is deleted next, and waits for its finalizer",
      "no controller is left to remove it, and none can start there, so the namespace stays in Terminating",
    ],
    remedy:
      "do without the finalizer, or run the controller in a namespace of its own, or tell users to delete these objects before the namespace",
  };
}

function grantStory({ subject }: Workload, kinds: string, grants: KubeObject[]): Story {
  const namespace = grants[0]?.metadata.namespace;
  return {
    message: `deleting namespace ${namespace} can take the only grant with which ${subject.name} clears its finalizers there`,
    condition: `a race, if ${an(kinds)} is in it at that time`,
    sequence: [
      `namespace ${namespace} is deleted, and with it ${listed(grants.map(objectName))} and the object, in no set order`,
      "if the grant goes before the cleanup is done, the controller may no longer remove the finalizer",
      "no binding can be made in a terminating namespace, so it stays that way",
    ],
    remedy:
      "grant the cleanup's permissions through a ClusterRoleBinding, or give the Role and RoleBinding a finalizer that the controller removes last",
  };
}
