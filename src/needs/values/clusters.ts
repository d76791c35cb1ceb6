// Whether a client talks to the pod's own cluster as the pod's own identity.

import { judgeSite } from "../../go/flow/conditions.ts";
import { callsOn, writesTo } from "../../go/flow/fields.ts";
import { gather } from "../../go/flow/gather.ts";
import { isNil, type Result, type Value } from "../../go/flow/value.ts";
import { MAYBE } from "../../go/flow/verdict.ts";
import { lastName, textOf as sourceOf } from "../../go/types/symbols.ts";
import type { Reader } from "../reader.ts";
import { argOf, fieldOf, isResult, isUnset, lineage, parentOf, pathOf, typeName } from "./terms.ts";

const FROM_KUBECONFIG_DATA =
  /^(RESTConfigFromKubeConfig|NewClientConfigFromBytes|NewDefaultClientConfig|NewNonInteractiveClientConfig|BuildConfigFromKubeconfigGetter|AnonymousClientConfig)$/;
/** Libraries whose job is to hand out clients for other clusters. */
const OTHER_CLUSTERS = /^sigs\.k8s\.io\/cluster-api\/controllers\/(remote|clustercache)$/;
const OTHER_KUBECONFIG = /bootstrap|hub|remote|guest|tenant/i;
const NAMES_OTHER_CLUSTER = /(Remote|Guest|Tenant|Spoke|Workload|Member)(Cluster)?(REST|Rest|Kube)?(Client|Config)/;
const CREDENTIALS = ["BearerToken", "Username", "Impersonate", "CertData", "KeyData"];
const TAKES_CONFIG =
  /^(New|NewWithWatch|NewManager|NewForConfig(OrDie|AndClient)?|CopyConfig|AddUserAgent|RESTClientFor|ConfigFor|NewSharedInformerFactory\w*|NewFiltered\w*Factory|New\w*SharedInformerFactory)$/;

/** Whether every way to this client starts from other credentials, so that the install's RBAC does not apply. */
export function isElsewhere(reader: Reader, client: Value, depth = 0): boolean {
  const { flow } = reader;
  const all = (values: Value[]): boolean => {
    const present = values.filter((value) => !isNil(value));
    return depth < 8 && present.length > 0 && present.every((value) => isElsewhere(reader, value, depth + 1));
  };
  if ((typeName(client) === "Config" || client.kind === "result") && isGivenCredentials(reader, client)) return true;
  if (client.kind === "instance" && typeName(client) === "Config") {
    const holders = [client, ...fieldOf(flow, [client], "TLSClientConfig")];
    return CREDENTIALS.flatMap((name) => fieldOf(flow, holders, name)).some(
      (value) => !isUnset(value) && !isCopied(value),
    );
  }
  if (client.kind !== "result")
    return lineage(client)
      .slice(1, 2)
      .some((parent) => isElsewhere(reader, parent, depth + 1));
  if (lineage(client).some((link) => OTHER_CLUSTERS.test(pathOf(link)))) return true;
  const parent = parentOf(client);
  if (
    FROM_KUBECONFIG_DATA.test(client.callee.name) ||
    /\/fake$/.test(client.callee.kind === "foreign" ? client.callee.path : "")
  )
    return true;
  if (parent) return isElsewhere(reader, parent, depth + 1);
  if (NAMES_OTHER_CLUSTER.test(client.callee.name)) return true;
  if (isResult(client, "BuildConfigFromFlags")) return readsOtherKubeconfig(reader, client);
  return TAKES_CONFIG.test(client.callee.name) && all(argOf(flow, client, 0));
}

/** With no path, the pod's own account is used. Of a path that is not known, its name in the code may tell. */
function readsOtherKubeconfig({ flow }: Reader, config: Result): boolean {
  const isNamedOther = OTHER_KUBECONFIG.test(lastName(config.call.args[1]) ?? "");
  return argOf(flow, config, 1).every((path) =>
    path.kind === "constant"
      ? Boolean(path.value) && !/kubelet|\.kube/.test(String(path.value))
      : path.kind === "text" || isNamedOther,
  );
}

/** Whether the function that makes a configuration goes on to give it another identity. */
function isGivenCredentials({ flow }: Reader, config: Value): boolean {
  const { fieldWrites, foreignCalls } = flow.graph;
  if (!fieldWrites.has("Impersonate") && !fieldWrites.has("BearerToken") && !foreignCalls.has("Wrap")) return false;
  const home = "frame" in config ? config.frame?.func : undefined;
  // A token that is put into the pod's own configuration, and not into a copy, is mostly the pod's too.
  const fields = isResult(config, "CopyConfig") ? ["Impersonate", "BearerToken"] : ["Impersonate"];
  const isSet = gather(fields, (name) => writesTo(flow, config, name)).some(
    ({ write: { func, target }, frame }) =>
      func === home && judgeSite(flow, { func, node: target }, frame).level >= MAYBE,
  );
  return (
    isSet ||
    callsOn(flow, config, "Wrap").some(({ call, frame }) =>
      /^(?!.*File).*TokenSource|Impersonat/s.test(sourceOf({ func: frame.func, node: call })),
    )
  );
}

/** A credential taken over from another configuration is most likely the pod's own. */
function isCopied(value: Value): boolean {
  return value.kind === "member" || value.kind === "constant";
}
