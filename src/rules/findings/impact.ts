import { resourceName } from "../../kube/request.ts";
import { userName } from "../../kube/subject.ts";
import type { Gap } from "../access/gaps.ts";

/** What users see when these requests are refused: the sentence in the log, and what the program does next. */
export function impactOf(gaps: [Gap, ...Gap[]]): string {
  const isInformer = ({ need }: Gap): boolean => need.cause === "cached-read" || need.cause === "watch";
  const list = gaps.find((gap) => isInformer(gap) && gap.need.verb === "list");
  if (list) {
    return list.needs.some(({ cause }) => cause === "watch")
      ? `${refusal(list)}; the cache never syncs, so the controller does not start`
      : `${refusal(list)}; the read blocks for good, and only the log says why`;
  }
  const [gap] = gaps;
  const { need } = gap;
  if (isInformer(gap) && need.verb === "watch") {
    return `"Failed to watch … unknown (get ${resourceName(need)})", and stale reads`;
  }
  switch (need.cause) {
    case "event":
      return `"Server rejected event (will not retry!)", and the event is lost`;
    case "leader-election":
      return `${refusal(gap)}; it never becomes or stays the leader, so its controllers do not run`;
    case "owner-finalizers":
      return `"cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on", ${ON_OPENSHIFT}`;
    case "owner-delete":
      return `"cannot set an ownerRef on a resource you can't delete", ${ON_OPENSHIFT}`;
    case "escalation":
      return `"is attempting to grant RBAC permissions not currently held", and the role or binding is not written`;
    case "apply-create":
      return `${refusal(gap)}, whenever the object does not exist yet`;
    default:
      return refusal(gap);
  }
}

const ON_OPENSHIFT = "on OpenShift and other clusters that enforce owner references";

function refusal({ need, grants, workload: { subject } }: Gap): string {
  const user = subject.kind === "Group" ? "system:node:…" : userName(subject);
  const namespace = grants[0]?.namespace;
  const isPlaced = need.scope.kind === "cluster" || namespace !== undefined;
  const scope = namespace === undefined ? " at the cluster scope" : ` in the namespace "${namespace}"`;
  const request = `${need.verb} resource "${need.resource}" in API group "${need.group}"`;
  return `forbidden: User "${user}" cannot ${request}${isPlaced ? scope : ""}`;
}
