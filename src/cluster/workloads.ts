import { type KubeObject, listAt, valueAt } from "../kube/object.ts";
import { accountOf as accountNameOf, podPathOf } from "../model/pods.ts";
import type { ObjectRef } from "../model/stuck.ts";
import type { Subject } from "../model/workload.ts";
import type { Listing, Reader } from "./reader.ts";

export interface LiveWorkload {
  ref: ObjectRef;
  object: KubeObject;
}

/** Names that many programs, images and workloads share, and that therefore identify none. */
export const COMMON_NAME =
  /^(manager|main|app|operator|controller|controller-manager|webhook|agent|server|Go-http-client)$/;

const TEMPLATED = ["deployments.apps", "statefulsets.apps", "daemonsets.apps", "cronjobs.batch"];
/** Most of these are copies of a template above, and there are many, so only those that stand alone are read whole. */
const USUALLY_OWNED = ["jobs.batch", "pods"];
const RBAC = ["clusterroles", "clusterrolebindings", "roles", "rolebindings"];

/** Everything that runs containers, each template once. */
export async function liveWorkloads(reader: Reader, namespace?: string): Promise<Listing<LiveWorkload>> {
  const read = async (resource: string): Promise<Listing<LiveWorkload>> => {
    const { items, complete } = TEMPLATED.includes(resource)
      ? await reader.objects(resource, { namespace })
      : await standalone(reader, resource, namespace);
    const workloads = items.map((object) => ({
      ref: { resource, name: object.metadata.name, namespace: object.metadata.namespace },
      object,
    }));
    return { items: workloads, complete };
  };
  return joined(await Promise.all([...TEMPLATED, ...USUALLY_OWNED].map(read)));
}

/** Every role and binding, the default ones included. Who may not list them all may still see those of `namespace`. */
export async function liveRbac(reader: Reader, namespace?: string): Promise<Listing<KubeObject>> {
  const read = async (plural: string): Promise<Listing<KubeObject>> => {
    const resource = `${plural}.rbac.authorization.k8s.io`;
    const all = await reader.objects(resource);
    if (all.complete || namespace === undefined || plural.startsWith("cluster")) return all;
    return { items: (await reader.objects(resource, { namespace })).items, complete: false };
  };
  return joined(await Promise.all(RBAC.map(read)));
}

export function podSpecOf({ object }: LiveWorkload): unknown {
  return valueAt(object, ...(podPathOf(object) ?? []), "spec");
}

export function containersOf(workload: LiveWorkload): unknown[] {
  return ["containers", "initContainers"].flatMap((field) => listAt(podSpecOf(workload), field));
}

export function accountOf({ ref, object }: LiveWorkload): Subject {
  return { kind: "ServiceAccount", name: accountNameOf(object), namespace: ref.namespace };
}

/** The parts of an image's name, without its tag or digest. */
export function imagePath(image: string): string[] {
  return image.replace(/(:[^/@]*)?(@.*)?$/, "").split("/");
}

async function standalone(reader: Reader, resource: string, namespace?: string): Promise<Listing<KubeObject>> {
  const { items, complete } = await reader.objects(resource, { namespace, metadataOnly: true });
  const alone = items.filter(
    (object) => !listAt(object, "metadata", "ownerReferences").some((owner) => valueAt(owner, "controller") === true),
  );
  const whole = await Promise.all(
    alone.map(({ metadata }) => reader.objects(resource, { namespace: metadata.namespace, name: metadata.name })),
  );
  return joined([{ items: [], complete }, ...whole]);
}

function joined<T>(listings: Listing<T>[]): Listing<T> {
  return { items: listings.flatMap(({ items }) => items), complete: listings.every(({ complete }) => complete) };
}
