import { createHash } from "node:crypto";
import { Catalog } from "../kube/catalog.ts";
import { describeRef, type ObjectRef, type Step } from "../model/stuck.ts";
import type { Kubectl } from "./stuck-force.ts";

/** Lends a controller what it takes to remove its finalizer from these objects: in a namespace, or else in all. */
export function grantStep(
  account: ObjectRef,
  objects: [ObjectRef, ...ObjectRef[]],
  namespace: string | undefined,
  kubectl: Kubectl,
): Step {
  const [{ resource }] = objects;
  const [plural = "", ...group] = resource.split(".");
  // The controller's own resource is safe to lend whole. Secrets and the like are lent by name.
  const rule = Catalog.builtin().byPlural(group.join("."), plural)
    ? ["--verb=get,update,patch", ...objects.map(({ name }) => `--resource-name=${name}`)]
    : ["--verb=get,list,watch,update,patch"];
  const subject = `${account.namespace}:${account.name}`;
  const digest = createHash("sha256").update([subject, resource, ...rule].join());
  const name = `finish-${plural}-${digest.digest("hex").slice(0, 6)}`;
  const role = namespace ? "role" : "clusterrole";
  const breadth = namespace ? "" : "Until then, this holds in every namespace. ";
  return {
    risk: "repair",
    title: `Let ${describeRef(account)} update ${resource} again`,
    commands: [
      kubectl({ namespace }, "create", role, name, `--resource=${resource}`, ...rule),
      kubectl({ namespace }, "create", `${role}binding`, name, `--${role}=${name}`, `--serviceaccount=${subject}`),
    ],
    afterwards: [kubectl({ namespace }, "delete", `${role}binding,${role}`, name)],
    warning: `${breadth}If the cleanup needs more, the controller's log will say so.`,
  };
}
