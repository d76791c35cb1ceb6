import { createHash } from "node:crypto";
import { Catalog } from "../kube/catalog.ts";
import { describeRef, type ObjectRef, type Step } from "../model/stuck.ts";
import type { Kubectl } from "./stuck-force.ts";

/**
 * Lends a controller what it takes to remove its finalizer from objects of one resource and namespace.
 * The role is a ClusterRole, because nothing can be created in a namespace that is terminating.
 */
export function grantStep(account: ObjectRef, objects: [ObjectRef, ...ObjectRef[]], kubectl: Kubectl): Step {
  const [{ resource, namespace }] = objects;
  const [plural = "", ...group] = resource.split(".");
  // The controller's own resource is safe to lend whole. Secrets and the like are lent by name.
  const rule = Catalog.builtin().byPlural(group.join("."), plural)
    ? ["--verb=get,update,patch", ...objects.map(({ name }) => `--resource-name=${name}`)]
    : ["--verb=get,list,watch,update,patch"];
  const subject = `${account.namespace}:${account.name}`;
  const digest = createHash("sha256")
    .update(JSON.stringify([subject, resource, namespace, rule]))
    .digest("hex");
  const name = `finish-${plural}-${digest.slice(0, 6)}`;
  return {
    risk: "repair",
    title: `Let ${describeRef(account)} update ${resource} again`,
    commands: [
      kubectl({}, "create", "clusterrole", name, `--resource=${resource}`, ...rule),
      kubectl({}, "create", "clusterrolebinding", name, `--clusterrole=${name}`, `--serviceaccount=${subject}`),
    ],
    afterwards: [kubectl({}, "delete", "clusterrolebinding,clusterrole", name)],
    warning: "Until then, this holds in every namespace. If the cleanup needs more, the controller's log will say so.",
  };
}
