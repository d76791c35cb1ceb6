// What pods and their volumes wait for.
import { type KubeObject, listAt, textAt } from "../../kube/object.ts";
import { type Cause, describeRef } from "../../model/stuck.ts";
import type { Reader } from "../reader.ts";
import type { Entry } from "./inventory.ts";
import { conditionOf } from "./servers.ts";

/** A pod on a node stays, even without finalizers, until the kubelet confirms that it has stopped. */
export async function kubeletCauses(reader: Reader, { ref, since }: Entry): Promise<Cause[]> {
  if (!since || Date.parse(since) > reader.serverTime) return [];
  const { items } = await reader.objects("pods", { namespace: ref.namespace });
  const pod = items.find(({ metadata }) => metadata.name === ref.name);
  const name = textAt(pod, "spec", "nodeName");
  if (!name || hasEnded(pod)) return [];

  const nodes = await reader.objects("nodes", { name });
  const [node] = nodes.items;
  let state = "has not confirmed that it stopped";
  if (nodes.complete && !node) state = "no longer exists";
  else if (node && textAt(conditionOf(node, "Ready"), "status") !== "True") state = `is not ready, and ${state}`;
  return [{ kind: "pod-not-stopped", message: `its node ${name} ${state}`, about: { resource: "nodes", name } }];
}

/** The pods that keep a claim. */
export async function claimUsers(reader: Reader, { ref }: Entry): Promise<Cause[]> {
  const { namespace } = ref;
  const mounts = (pod: KubeObject): boolean =>
    listAt(pod, "spec", "volumes").some((volume) => textAt(volume, "persistentVolumeClaim", "claimName") === ref.name);
  const { items } = await reader.objects("pods", { namespace });
  return items.filter(mounts).map(({ metadata: { name } }) => ({
    kind: "in-use",
    message: `pod ${name} mounts it`,
    about: { resource: "pods", name, namespace },
  }));
}

/** The claim that keeps a volume. */
export async function volumeUsers(reader: Reader, { ref }: Entry): Promise<Cause[]> {
  const [volume] = (await reader.objects("persistentvolumes", { name: ref.name })).items;
  const name = textAt(volume, "spec", "claimRef", "name");
  if (!name || textAt(volume, "status", "phase") !== "Bound") return [];
  const namespace = textAt(volume, "spec", "claimRef", "namespace");
  const about = { resource: "persistentvolumeclaims", name, namespace };
  return [{ kind: "in-use", message: `it is bound to ${describeRef(about)}`, about }];
}

export function hasEnded(pod: KubeObject | undefined): boolean {
  return ["Succeeded", "Failed"].includes(textAt(pod, "status", "phase") ?? "");
}
