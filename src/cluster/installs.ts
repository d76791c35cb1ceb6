// Dresses live objects as installs, so that linking and the rules need not know where they came from.
import { type KubeObject, listAt, textAt } from "../kube/object.ts";
import { Policy } from "../kube/policy.ts";
import type { RbacSubject } from "../kube/subject.ts";
import { groupBy } from "../model/collections.ts";
import type { Install, Manifest } from "../model/install.ts";
import type { Listing, Reader } from "./reader.ts";
import { accountOf, containersOf, type LiveWorkload, podSpecOf } from "./workloads.ts";

/** One install for each namespace that these workloads run in. */
export function liveInstalls(reader: Reader, workloads: LiveWorkload[], rbac: Listing<KubeObject>): Promise<Install[]> {
  const policy = new Policy(rbac.items, { defaults: false });
  const byNamespace = groupBy(workloads, ({ ref }) => ref.namespace ?? "");
  return Promise.all(
    [...byNamespace].map(async ([namespace, members]): Promise<Install> => {
      const own = new Set(members.flatMap((workload) => rbacOf(workload, policy)));
      const objects = [...members.map(({ object }) => object), ...(await referencedBy(reader, members, namespace))];
      return {
        kind: "cluster",
        path: `cluster:${namespace}`,
        namespace,
        manifests: [...objects, ...own].map(manifestOf),
        surroundings: rbac.items.filter((object) => !own.has(object)),
        ...(!rbac.complete && { partial: true }),
        assumptions: [],
      };
    }),
  );
}

/** The roles and bindings that are there for a workload. Faults are looked for in these only. */
function rbacOf(workload: LiveWorkload, policy: Policy): KubeObject[] {
  const account = accountOf(workload);
  const isFor = ({ kind, name, namespace }: RbacSubject): boolean =>
    kind === "ServiceAccount" && name === account.name && namespace === account.namespace;
  const bindings = policy.bindings.filter(({ subjects }) => subjects.some(isFor));
  const roles = bindings.flatMap(({ roleRef }) => policy.roleRules(roleRef) ?? []).map(({ role }) => role);
  return [...bindings.map(({ object }) => object), ...roles].filter(
    (object) => textAt(object.metadata.labels, "kubernetes.io/bootstrapping") === undefined,
  );
}

/** The accounts of the workloads, and the ConfigMaps that feed their environment and files. Never a Secret. */
async function referencedBy(reader: Reader, workloads: LiveWorkload[], namespace: string): Promise<KubeObject[]> {
  const accounts = new Set(workloads.map((workload) => accountOf(workload).name));
  const listings = await Promise.all([
    ...[...accounts].map((name) => reader.objects("serviceaccounts", { namespace, name })),
    ...[...new Set(workloads.flatMap(configMapsOf))].map((name) => reader.objects("configmaps", { namespace, name })),
  ]);
  return listings.flatMap(({ items }) => items);
}

function configMapsOf(workload: LiveWorkload): string[] {
  const volumes = listAt(podSpecOf(workload), "volumes");
  const sources = [...volumes, ...volumes.flatMap((volume) => listAt(volume, "projected", "sources"))];
  return [
    ...sources.map((source) => textAt(source, "configMap", "name")),
    ...containersOf(workload).flatMap((container) => [
      ...listAt(container, "envFrom").map((source) => textAt(source, "configMapRef", "name")),
      ...listAt(container, "env").map((variable) => textAt(variable, "valueFrom", "configMapKeyRef", "name")),
    ]),
  ].filter((name) => name !== undefined);
}

/** A live object has no file, so its place is its name. */
function manifestOf(object: KubeObject): Manifest {
  const { name, namespace } = object.metadata;
  const file = `cluster:${namespace ? `${namespace}/` : ""}${object.kind}/${name}`;
  return { object, locate: () => ({ file, line: 1 }) };
}
