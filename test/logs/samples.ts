// Messages as servers and clients word them, with invented names.
import { explain } from "../../src/commands/explain.ts";

export const OPERATOR = "system:serviceaccount:orchard:pruner";

export function forbidden(verb, resource, group = "", namespace = "", user = OPERATOR) {
  const object = resource.split("/")[0] + (group && `.${group}`);
  const scope = namespace ? `in the namespace "${namespace}"` : "at the cluster scope";
  return `${object} is forbidden: User "${user}" cannot ${verb} resource "${resource}" in API group "${group}" ${scope}`;
}

export const klog = (message, file = "reflector.go") => `E0611 08:15:42.104403       1 ${file}:138] ${message}`;

export const BLOCKING_OWNER =
  'services "pear" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource you can\'t set finalizers on: , <nil>';
const CHANGED_OWNER = 'secrets "pear" is forbidden: cannot set an ownerRef on a resource you can\'t delete: , <nil>';

export const escalation = (kind, ...rules) =>
  `${kind}.rbac.authorization.k8s.io "picker" is forbidden: user "${OPERATOR}" (groups=["system:authenticated"]) is attempting to grant RBAC permissions not currently held:\n${rules.join("\n")}`;

export const reconcileError = (error, fields = {}) =>
  JSON.stringify({
    level: "error",
    ts: "2026-06-11T08:15:42Z",
    msg: "Reconciler error",
    controllerGroup: "fruit.example.com",
    controllerKind: "Cherry",
    namespace: "east",
    name: "pear",
    ...fields,
    error,
  });

/** An event with its fields in the order in which the API server writes them. */
export function auditEvent({ verb = "get", user = OPERATOR, code = 200, stage = "ResponseComplete", ...more } = {}) {
  const { resource = "pods", namespace, name, apiGroup, subresource, message, impersonated, path } = more;
  const decision = more.decision ?? (code === 403 ? "forbid" : "allow");
  const received = stage === "RequestReceived";
  return {
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    level: "Metadata",
    auditID: more.id ?? "7d1c0a52-0000-4000-8000-000000000001",
    stage,
    requestURI: path ?? `/api/v1/${resource}${more.query ?? ""}`,
    verb,
    user: code === 401 ? {} : { username: user, groups: ["system:authenticated"], extra: { key: ["value"] } },
    impersonatedUser: impersonated && { username: impersonated },
    sourceIPs: ["127.0.0.1"],
    userAgent: more.userAgent ?? "pruner/v1",
    objectRef: path ? undefined : { resource, namespace, name, apiGroup, apiVersion: "v1", subresource },
    responseStatus: received ? undefined : { metadata: {}, message, code },
    requestObject: more.requestObject,
    requestReceivedTimestamp: "2026-06-11T08:15:42.000001Z",
    stageTimestamp: "2026-06-11T08:15:42.000002Z",
    annotations: received || code === 401 ? undefined : { "authorization.k8s.io/decision": decision },
  };
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function source(content, chunkBytes = Infinity) {
  const bytes = Buffer.from(content);
  async function* stream() {
    for (let start = 0; start < bytes.length; start += chunkBytes) yield bytes.subarray(start, start + chunkBytes);
  }
  return { name: "sample", stream: stream() };
}

/** A refusal on one line: cause, subject, verb, group, resource or path, and where. "?" is unknown. */
export function brief({ cause, subject, verb, group, resource, path, namespace, scope }) {
  const who = subject === OPERATOR ? "pruner" : subject;
  const where = namespace ?? { cluster: "cluster", namespace: "some-namespace", unknown: null }[scope];
  return [cause, who, verb, group === "" ? "core" : group, resource ?? path, where]
    .map((field) => field ?? "?")
    .join(" ");
}

export async function refusalsIn(text, options = {}) {
  return (await explain({ logs: [source(text)], ...options })).refusals;
}

const NOTHING = "not-rbac ? ? ? ? ?";

/** Each sample, with every refusal that it holds. */
export const SAMPLES = {
  "the API server's own log": [
    [
      klog(`RBAC DENY: user "${OPERATOR}" groups ["a" "b"] cannot "list" resource "deployments.apps" cluster-wide`),
      klog(
        `RBAC: no rules authorize user "${OPERATOR}" with groups ["a"] to "get" resource "pods/log" named "web" in namespace "east"`,
      ),
      klog(
        `RBAC: no rules authorize user "${OPERATOR}" with groups ["a"] to "get" nonResourceURL "/metrics" cluster-wide`,
      ),
    ].join("\n"),
    "rbac pruner list apps deployments cluster",
    "rbac pruner get core pods/log east",
    "rbac pruner get ? /metrics cluster",
  ],
  "a namespaced request": [forbidden("get", "pods/log", "", "east"), "rbac pruner get core pods/log east"],
  "a path": [`forbidden: User "ann" cannot get path "/metrics"`, "rbac ann get ? /metrics cluster"],
  "a name with an apostrophe": [
    forbidden("list", "nodes", "", "", "o'hara@example.com"),
    "rbac o'hara@example.com list core nodes cluster",
  ],
  "a server before 1.12": [
    `User "ann" cannot update deployments.apps/scale in the namespace "east"`,
    "rbac ann update apps deployments/scale east",
  ],
  "OpenShift 3": [
    `User "ann" cannot list all extensions.ingresses in the cluster`,
    "rbac ann list extensions ingresses cluster",
  ],
  "no quotes": [
    "pods is forbidden: User ann cannot list resource pods in API group  in the namespace east",
    "rbac ann list core pods east",
  ],
  "a lost start": [
    'cannot list resource "jobs" in API group "batch" at the cluster scope',
    "rbac ? list batch jobs cluster",
  ],
  "a cut in the namespace": [
    forbidden("create", "jobs", "batch", "eastern").slice(0, -4),
    "rbac pruner create batch jobs some-namespace",
  ],
  "a cut in the group": [
    `${forbidden("list", "cherries", "fruit.example.com").slice(0, -26)}"`,
    "rbac pruner list fruit.example.com cherries ?",
  ],
  "a cut in the resource": [
    'secrets is forbidden: User "ann" cannot list resource "sec',
    "rbac ann list core secrets ?",
  ],
  "a refused watch": [klog("Failed to watch *v1.Secret: unknown (get secrets)"), "rbac ? watch core secrets ?"],
  "a refused list under a watch": [
    klog("Failed to watch *v1.Job: failed to list *v1.Job: unknown (get jobs.batch)"),
    "rbac ? list batch jobs ?",
  ],
  "a watch with only a type": [klog("Failed to watch *v1.Node: unknown"), "rbac ? watch core nodes cluster"],
  "a watch of any kind": [klog("Failed to watch *v1.PartialObjectMetadata: unknown"), "rbac ? watch ? ? ?"],
  "a structured watch": [klog('"Failed to watch" err="unknown" type="*v1.CronJob"'), "rbac ? watch batch cronjobs ?"],
  "an opaque create": ["Error from server (Forbidden): unknown (post pods)", "rbac ? create core pods ?"],
  "the kubelet": [
    "Forbidden (user=scraper, verb=get, resource=nodes, subresource(s)=[pods proxy])",
    "rbac scraper get core nodes/pods cluster",
  ],
  "a method and a URL": [
    "Failure executing: DELETE at: https://10.0.0.1/apis/apps/v1/namespaces/east/deployments/pear. Message: Forbidden.",
    "rbac ? delete apps deployments east",
  ],
  "a URL alone": [
    "403 Client Error: Forbidden for url: https://10.0.0.1/api/v1/namespaces/east/pods/pear",
    "rbac ? ? core pods east",
  ],
  "a stack trace": [
    'Traceback:\n  File "api.py", in connect_get_namespaced_pod_exec\nApiException: Handshake status 403 Forbidden',
    "rbac ? get core pods/exec ?",
  ],
  "a status and then its message": [
    `${klog("POST https://10.0.0.1/api/v1/namespaces/east/pods 403 Forbidden")}\nError from server (Forbidden): pods "pear" is forbidden: exceeded quota: small`,
    NOTHING,
  ],
  "an unknown owner": [BLOCKING_OWNER, "owner-finalizers ? update ? ? ?"],
  "an owner check that is cut off": [BLOCKING_OWNER.slice(0, 70), "owner-finalizers ? update ? ? ?"],
  "the reconciled owner": [
    reconcileError(BLOCKING_OWNER),
    "owner-finalizers ? update fruit.example.com cherries/finalizers east",
  ],
  "a cluster-scoped owner": [
    reconcileError(BLOCKING_OWNER, { namespace: "" }),
    "owner-finalizers ? update fruit.example.com cherries/finalizers cluster",
  ],
  "another entry's owner": [
    `${reconcileError("timed out")}\n${klog(BLOCKING_OWNER)}`,
    "owner-finalizers ? update ? ? ?",
  ],
  "an owner that OpenShift 3 names": [
    BLOCKING_OWNER.replace(", <nil>", 'User "ann" cannot update statefulsets/finalizers.apps in project "east", <nil>'),
    "owner-finalizers ann update apps statefulsets/finalizers east",
  ],
  "a changed owner": [`patching the secret failed\n${CHANGED_OWNER}`, "owner-delete ? delete core secrets ?"],
  "an escalation": [
    escalation(
      "clusterroles",
      '{APIGroups:[""], Resources:["pods"], Verbs:["get" "list"]}',
      '{NonResourceURLs:["/metrics"], Verbs:["get"]}',
    ),
    "escalation pruner get core pods cluster",
    "escalation pruner list core pods cluster",
    "escalation pruner get ? /metrics cluster",
  ],
  "an escalation with a time on each line": [
    escalation("roles", '{APIGroups:["apps"], Resources:["deployments"], Verbs:["get"]}').replace(
      /^/gm,
      "2026-06-11T08:15:42Z ",
    ),
    "escalation pruner get apps deployments some-namespace",
  ],
  "an escalation that is cut off": [
    escalation("roles", '{APIGroups:["apps"], Resources:["deployments"], Verbs:["get" "wat'),
    "escalation pruner get apps deployments some-namespace",
  ],
  "an old escalation": [
    'roles.rbac.authorization.k8s.io "x" is forbidden: attempt to grant extra privileges: [{[get] [] [pods] [] []}] user=&{ann  [] map[]} ownerrules=[{[list] [] [nodes] [] []}]',
    "escalation ann get core pods some-namespace",
  ],
  "OLM's list": [
    'service account requires the following permissions to manage cluster extension:\n  Namespace:"east" APIGroups:[] Resources:[pods] Verbs:[list,watch]',
    "rbac ? list core pods east",
    "rbac ? watch core pods east",
  ],
  "a signer": [
    'x is forbidden: user not permitted to approve requests with signerName "example.com/s"',
    "rbac ? approve certificates.k8s.io signers cluster",
  ],
  "a constraint": [
    'pods "pear" is forbidden: unable to validate against any security context constraint: []',
    "scc ? use security.openshift.io securitycontextconstraints ?",
  ],
  "a node beyond its pods": [
    `${forbidden("get", "secrets", "", "east", "system:node:oak")}: no relationship found between node 'oak' and this object`,
    "node-authorizer system:node:oak get core secrets east",
  ],
  "a node without a role": [
    forbidden("list", "cherries", "fruit.example.com", "", "system:node:oak"),
    "rbac system:node:oak list fruit.example.com cherries cluster",
  ],
  NodeRestriction: [
    'nodes "oak" is forbidden: node "oak" is not allowed to modify taints',
    "node-authorizer system:node:oak ? ? ? ?",
  ],
  "no credentials": [
    forbidden("list", "pods", "", "east", "system:anonymous"),
    "not-rbac system:anonymous list core pods east",
  ],
  "a webhook's own refusal": [
    `admission webhook "a.example.com" denied the request: ${forbidden("list", "nodes")}`,
    "rbac pruner list core nodes cluster",
  ],
  "a webhook": ['admission webhook "a.example.com" denied the request: no', NOTHING],
  "Pod Security": ['pods "pear" is forbidden: violates PodSecurity "baseline:latest": host namespaces', NOTHING],
  "a terminating namespace": [
    'pods "pear" is forbidden: unable to create new content in namespace east because it is being terminated',
    NOTHING,
  ],
  "another admission plugin": ['pods "pear" is forbidden: no PriorityClass with name high was found', NOTHING],
  "an immutable field": [
    'StatefulSet.apps "pear" is invalid: spec: Forbidden: updates to statefulset spec are forbidden',
    NOTHING,
  ],
  "a binding to no role": [
    'error when creating "b.yaml": rolebindings.rbac.authorization.k8s.io "picker" not found',
    NOTHING,
  ],
  "a 401": [
    klog("Failed to list *v1.Pod: the server has asked for the client to provide credentials (get pods)"),
    NOTHING,
  ],
  "a missing CRD": [
    klog(
      "failed to list *v1.Cherry: the server could not find the requested resource (get cherries.fruit.example.com)",
    ),
    NOTHING,
  ],
  "cloud IAM": ["googleapi: Error 403: Required 'compute.disks.get' permission, forbidden", NOTHING],
  "a proxy": ['Get "https://10.0.0.1/api/v1/pods?limit=500": Forbidden', NOTHING],
  "another service's 403": ['10.0.0.9 - - [11/Jun/2026:08:15:42 +0000] "GET /api/v1/users HTTP/1.1" 403 12'],
  "a server error": [
    klog(
      'Failed to list *v1.Pod: an error on the server ("unknown") has prevented the request from succeeding (get pods)',
    ),
  ],
  "a program's own words": ['User "ann" signed in; cannot list pods in the namespace "east": timeout, state: unknown'],
};
