import { type FieldPath, groupOf, type KubeObject, listAt, textAt } from "../kube/object.ts";

const TEMPLATE = ["spec", "template"];
const POD_PATHS = new Map<string, FieldPath>([
  ["/Pod", []],
  ["/ReplicationController", TEMPLATE],
  ["apps/Deployment", TEMPLATE],
  ["apps/StatefulSet", TEMPLATE],
  ["apps/DaemonSet", TEMPLATE],
  ["apps/ReplicaSet", TEMPLATE],
  ["extensions/Deployment", TEMPLATE],
  ["extensions/DaemonSet", TEMPLATE],
  ["batch/Job", TEMPLATE],
  ["batch/CronJob", ["spec", "jobTemplate", ...TEMPLATE]],
]);

/** Matches the `kind:` line of anything that runs pods, so that a file can be judged without parsing it. */
export const WORKLOAD_LINE =
  /\bkind["']?: *["']?(?:Pod|ReplicationController|Deployment|StatefulSet|DaemonSet|ReplicaSet|Job|CronJob)\b/;

/** Where a workload keeps its pod's `metadata` and `spec`. Undefined for any other object. */
export function podPathOf(object: KubeObject): FieldPath | undefined {
  return POD_PATHS.get(`${groupOf(object.apiVersion)}/${object.kind}`);
}

export function isWorkload(object: KubeObject): boolean {
  const pod = podPathOf(object);
  return pod !== undefined && listAt(object, ...pod, "spec", "containers").length > 0;
}

/** The name of the service account that a workload's pods get. */
export function accountOf(workload: KubeObject): string {
  const spec = [...(podPathOf(workload) ?? []), "spec"];
  return textAt(workload, ...spec, "serviceAccountName") || textAt(workload, ...spec, "serviceAccount") || "default";
}

/** A pod that names no account and mounts the kubelet's credentials speaks to the API server as its node. */
export function runsAsNode(workload: KubeObject): boolean {
  const credentials = /^\/var\/lib\/kubelet\/(pki|kubeconfig)|^\/etc\/kubernetes\/kubelet\.conf/;
  const volumes = listAt(workload, ...(podPathOf(workload) ?? []), "spec", "volumes");
  return (
    accountOf(workload) === "default" &&
    volumes.some((volume) => credentials.test(textAt(volume, "hostPath", "path") ?? ""))
  );
}
