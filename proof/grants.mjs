// A grant is one verb on one resource, cluster-wide or in a `namespace`, for any object or for one `name`.
import { waitFor } from "../test/support/control-plane.mjs";

const RBAC = "rbac.authorization.k8s.io";

export function describe({ verb, group, resource, namespace, name }) {
  const what = group ? resource.replace(/^[^/]*/, `$&.${group}`) : resource;
  return `${verb} ${what}${name ? ` named ${name}` : ""} ${namespace ? `in ${namespace}` : "cluster-wide"}`;
}

export const samePermission = (a, b) => a.verb === b.verb && a.group === b.group && a.resource === b.resource;

/** Whether a grant allows a request, or makes another grant needless. */
export function covers(grant, other) {
  const holdsFor = (field) => !grant[field] || grant[field] === other[field];
  return samePermission(grant, other) && holdsFor("namespace") && holdsFor("name");
}

/** A role that holds just this grant, and its binding. A role apiece lets a trial take one grant away. */
export function roleAndBinding(grant, account, name) {
  const kind = grant.namespace ? "Role" : "ClusterRole";
  const common = { apiVersion: `${RBAC}/v1`, metadata: { name, namespace: grant.namespace } };
  const rule = {
    apiGroups: [grant.group],
    resources: [grant.resource],
    verbs: [grant.verb],
    resourceNames: grant.name && [grant.name],
  };
  return [
    { ...common, kind, rules: [rule] },
    { ...common, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC, kind, name }, subjects: [account] },
  ];
}

/** Gives the account one grant on a real server, and takes it away. Each waits until the change is in force. */
export function grantSwitch(plane, grant, account, name) {
  const objects = roleAndBinding(grant, account, name);
  const collectionOf = ({ kind }) =>
    `/apis/${RBAC}/v1${grant.namespace ? `/namespaces/${grant.namespace}` : ""}/${kind.toLowerCase()}s`;
  const [resource, subresource] = grant.resource.split("/");
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const review = { spec: { user, resourceAttributes: { ...grant, resource, subresource } } };
  const becomes = (allowed) =>
    waitFor(`${describe(grant)} to be ${allowed ? "allowed" : "refused"}`, async () => {
      const path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
      return (await plane.request("POST", path, { body: review })).body.status.allowed === allowed;
    });
  return {
    async give() {
      for (const body of objects) await plane.request("POST", collectionOf(body), { body });
      await becomes(true);
    },
    async takeAway() {
      for (const object of objects) await plane.request("DELETE", `${collectionOf(object)}/${name}`);
      await becomes(false);
    },
  };
}
