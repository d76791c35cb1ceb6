// The steps that skip a cleanup.

import { groupBy } from "../model/collections.ts";
import type { ConnectionOptions } from "../model/connection.ts";
import { type CauseKind, type Hold, refName, type Step, type StuckObject } from "../model/stuck.ts";
import { shellCommand } from "./shell.ts";

/** Writes a kubectl command for the namespace of an object. */
export type Kubectl = (within: { namespace?: string }, ...words: string[]) => string;

const NAMES_PER_COMMAND = 20;
/** With only these in the way, the controller does the cleanup as soon as they are mended. */
const NOT_THE_CONTROLLER: CauseKind[] = ["dead-webhook", "unverified-webhook", "namespace-gone"];

/** The commands carry the options that chose the cluster, so that pasting them cannot reach another. */
export function kubectlFor({ kubeconfig, context }: ConnectionOptions): Kubectl {
  const cluster = [...(kubeconfig ? [`--kubeconfig=${kubeconfig}`] : []), ...(context ? [`--context=${context}`] : [])];
  return ({ namespace }, ...words) =>
    shellCommand(["kubectl", ...cluster, ...(namespace ? ["-n", namespace] : []), ...words]);
}

/** Never the `kubernetes` finalizer of a namespace: without it the namespace goes, and its objects stay. */
export function forcingSteps(objects: StuckObject[], kubectl: Kubectl): Step[] {
  return [
    ...removeFinalizers(objects, kubectl),
    ...abandonPods(objects, kubectl),
    ...finalizeNamespaces(objects, kubectl),
  ];
}

/** A finalizer that Kubernetes removes by itself goes when its own causes do. */
function isForceable({ remover }: Hold): boolean {
  return remover !== undefined;
}

function removeFinalizers(objects: StuckObject[], kubectl: Kubectl): Step[] {
  const holdsOf = (object: StuckObject): Hold[] =>
    object.holds.filter((hold) => isForceable(hold) && hold.index !== undefined);
  const held = objects.filter((object) => holdsOf(object).length > 0);
  const finalizersOf = (object: StuckObject): string =>
    holdsOf(object)
      .map(({ finalizer }) => finalizer)
      .join(", ");

  return [...groupBy(held, (object) => `${object.resource} ${finalizersOf(object)}`).values()].map((group) => {
    // Last first, so that the places stay right. The test fails the patch if the list has changed.
    const patchOf = (object: StuckObject): string =>
      JSON.stringify(
        holdsOf(object)
          .toReversed()
          .flatMap(({ index, finalizer }) => [
            { op: "test", path: `/metadata/finalizers/${index}`, value: finalizer },
            { op: "remove", path: `/metadata/finalizers/${index}` },
          ]),
      );
    const [first] = group;
    const mayRecover = holdsOf(first).every(({ causes }) =>
      causes.every(({ kind }) => NOT_THE_CONTROLLER.includes(kind)),
    );
    return {
      risk: "force",
      title: `Remove ${finalizersOf(first)} from ${first.resource} yourself${mayRecover ? ", if the controller still does not" : ""}`,
      commands: batches(group, patchOf).map((batch) =>
        kubectl(batch[0], "patch", ...batch.map(refName), "--type=json", "-p", patchOf(batch[0])),
      ),
      warning:
        "The cleanup never runs. What the controller made for these objects stays, without an owner: cloud resources, data, and objects in other namespaces.",
    };
  });
}

function abandonPods(objects: StuckObject[], kubectl: Kubectl): Step[] {
  const pods = objects.filter(({ holds }) =>
    holds.some(({ causes }) => causes.some(({ kind }) => kind === "pod-not-stopped")),
  );
  if (pods.length === 0) return [];
  const force = ["--grace-period=0", "--force", "--wait=false", "--ignore-not-found"];
  return [
    {
      risk: "force",
      title: "Delete the pods without waiting for their nodes",
      commands: batches(pods, () => "").map((batch) => kubectl(batch[0], "delete", ...batch.map(refName), ...force)),
      warning: "Their containers may go on running, with their volumes attached, until the node returns.",
    },
  ];
}

/** A finalizer in a namespace's `spec` changes only through the `finalize` subresource. */
function finalizeNamespaces(objects: StuckObject[], kubectl: Kubectl): Step[] {
  return objects.flatMap((object): Step[] => {
    const inSpec = object.holds.filter(({ finalizer, index }) => finalizer !== undefined && index === undefined);
    const removed = inSpec.filter(isForceable).map(({ finalizer }) => finalizer);
    if (removed.length === 0) return [];
    const finalizers = inSpec.filter((hold) => !isForceable(hold)).map(({ finalizer }) => finalizer);
    const patch = JSON.stringify({ spec: { finalizers } });
    const edit = kubectl({}, "patch", refName(object), "--type=merge", "-p", patch, "--dry-run=client", "-o", "json");
    const send = kubectl({}, "replace", "--raw", `/api/v1/namespaces/${object.name}/finalize`, "-f", "-");
    return [
      {
        risk: "force",
        title: `Remove ${removed.join(", ")} from the spec of namespace ${object.name} yourself`,
        commands: [`${edit} | ${send}`],
        warning: "The cleanup never runs. What its controller keeps for this namespace stays.",
      },
    ];
  });
}

/** The objects that one command can name together. */
function batches(objects: StuckObject[], keyOf: (object: StuckObject) => string): [StuckObject, ...StuckObject[]][] {
  return [...groupBy(objects, (object) => `${object.namespace} ${keyOf(object)}`).values()].flatMap((group) => {
    let seen = 0;
    return [...groupBy(group, () => Math.floor(seen++ / NAMES_PER_COMMAND)).values()];
  });
}
