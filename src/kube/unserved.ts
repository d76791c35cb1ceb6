import type { ApiResource } from "./catalog.ts";

function resource(
  group: string,
  kind: string,
  plural: string,
  namespaced: boolean,
  ...subresources: string[]
): ApiResource {
  return { group, kind, plural, namespaced, subresources };
}

/** What older clusters serve. Roles still name these, and code still calls them. */
export const removedResources: ApiResource[] = [
  resource("extensions", "DaemonSet", "daemonsets", true, "status"),
  resource("extensions", "Deployment", "deployments", true, "rollback", "scale", "status"),
  resource("extensions", "Ingress", "ingresses", true, "status"),
  resource("extensions", "NetworkPolicy", "networkpolicies", true),
  resource("extensions", "PodSecurityPolicy", "podsecuritypolicies", false),
  resource("extensions", "ReplicaSet", "replicasets", true, "scale", "status"),
  resource("extensions", "", "replicationcontrollers", true, "scale"),
  resource("policy", "PodSecurityPolicy", "podsecuritypolicies", false),
  resource("resource.k8s.io", "PodSchedulingContext", "podschedulingcontexts", true, "status"),
  resource("resource.k8s.io", "ResourceClass", "resourceclasses", false),
  resource("settings.k8s.io", "PodPreset", "podpresets", true),
];

/** What no server lists, but authorization asks about: for signing, for impersonation and at the kubelet. */
export const virtualResources: ApiResource[] = [
  resource("", "", "users", false),
  resource("", "", "groups", false),
  resource("", "", "nodes", false, "checkpoint", "configz", "healthz", "log", "metrics", "pods", "spec", "stats"),
  resource("authentication.k8s.io", "", "uids", false),
  resource("authentication.k8s.io", "", "userextras", false),
  resource("certificates.k8s.io", "", "signers", false),
];
