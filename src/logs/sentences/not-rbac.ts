// Errors that look like a missing permission, and that no rule would mend.
import { refusedObject } from "./names.ts";
import { type Found, type Reading, type Sentence, sentence, words } from "./sentence.ts";

const CLOUD_ROLE = "Grant it in the provider's IAM, to the role or workload identity that the pod runs with.";

/** Pattern, what happened, and what helps. */
type Row = [string, string, string];

const CERTAIN: Row[] = [
  [
    "(?:exceeded|failed|insufficient|status unknown for) quota",
    "A ResourceQuota turned the object down.",
    "Set the requests and limits that it asks for, free some of it, or raise it: kubectl describe quota.",
  ],
  [
    String.raw`(?:maximum|minimum) [\w-]{1,30} usage per \w|max limit to request ratio`,
    "A LimitRange turned the object down.",
    "Bring its requests and limits within the range: kubectl describe limitrange.",
  ],
  [
    "violates PodSecurity",
    "Pod Security admission turned the pod down.",
    "Change the pod's securityContext as the message lists, or the namespace's pod-security.kubernetes.io/enforce label.",
  ],
  [
    "unable to validate against any pod security policy|PodSecurityPolicy: (?:unable to admit|no providers)",
    "No PodSecurityPolicy that is open to the pod admits it.",
    "Change the pod to fit a policy. If the message lists none, let the pod's own ServiceAccount use one.",
  ],
  [
    "unable to create new content in namespace",
    "The namespace is being deleted, and takes no new objects.",
    "Stop reconciling objects there. If it never goes away, rbacheck stuck namespace/NAME says why.",
  ],
  [
    "create not allowed while custom resource definition is terminating",
    "The CustomResourceDefinition is being deleted.",
    "Wait for it to go and install it again. If it never goes, rbacheck stuck crd/NAME says why.",
  ],
  [
    `ValidatingAdmissionPolicy "[^"]{0,300}"(?: with binding "[^"]{0,300}")? denied`,
    "A ValidatingAdmissionPolicy turned the object down.",
    "Change the object to meet the policy that the message names, or have the policy changed.",
  ],
  [
    "error looking up service account",
    "The pod names a ServiceAccount that does not exist.",
    "Create the ServiceAccount in the pod's namespace, or correct serviceAccountName.",
  ],
  [
    "cannot set blockOwnerDeletion in this case because",
    "The API server does not know the kind of the object's owner.",
    "Check the owner reference's apiVersion and kind. For a new CRD, this passes within 30 seconds.",
  ],
  [
    "would violate the pod's disruption budget",
    "A PodDisruptionBudget holds the eviction back.",
    "Retry once more replicas are ready, or loosen the budget.",
  ],
];

/** These may wrap a real refusal, so they count only where the entry holds no other. */
const WRAPPERS: Row[] = [
  [
    `admission webhook "*[^"]{0,300}?"* denied the request|GKE Warden rejected`,
    "An admission webhook turned the object down.",
    "Change the object as the webhook's message asks, or take it up with the webhook's owner.",
  ],
  [
    "failed calling (?:admission )?webhook",
    "The API server could not reach an admission webhook.",
    "Bring the webhook's server back or, if it was uninstalled, delete its webhook configuration.",
  ],
  [
    String.raw`is invalid: .{0,500}?Forbidden:|\b(?:spec|metadata)[\w.[\]-]{0,200}: Forbidden:`,
    "The object failed validation: here, Forbidden refers to a field's value.",
    "Change the field that the message names. An immutable one takes a new object.",
  ],
  [
    String.raw`Role(?:Binding)?\.rbac\.authorization\.k8s\.io "[^"]{0,300}" is invalid`,
    "The role or binding is itself invalid, whoever applies it.",
    "Correct the field that the message names. To change a binding's roleRef, delete the binding and create it again.",
  ],
  [
    String.raw`(?:^|(?:creat|apply).{0,300}?)\b(?:cluster)?role(?:binding)?s\.rbac\.authorization\.k8s\.io "[^"]{1,300}" not found`,
    "Creating a binding gives this 404 when the role that it refers to, which is the name shown, does not exist.",
    "Create the role before its binding.",
  ],
  [
    "failed to (?:list|watch) [^:]{1,300}: the server could not find the requested resource|no matches for kind",
    "The cluster does not serve this kind, or not in this version.",
    "Install its CustomResourceDefinition, or use a version that kubectl api-resources lists.",
  ],
  [
    "is not authorized to perform|UnauthorizedOperation|AccessDenied",
    "AWS refused the call, not Kubernetes.",
    CLOUD_ROLE,
  ],
  [
    String.raw`googleapi: Error 403|Permission "[\w.]{1,100}" denied|IAM_PERMISSION_DENIED`,
    "Google Cloud refused the call, not Kubernetes.",
    CLOUD_ROLE,
  ],
  [
    "AuthorizationFailed|AuthorizationPermissionMismatch|does not have authorization to perform action",
    "Azure refused the call, not Kubernetes.",
    CLOUD_ROLE,
  ],
  [
    "(?:failed to (?:pull|resolve|authorize|fetch (?:anonymous|oauth) token)|ErrImagePull).{0,1000}?(?:Forbidden|Unauthorized|denied)",
    "An image registry refused the pull, not Kubernetes.",
    "Check the image's name, and the pod's imagePullSecrets.",
  ],
  [
    String.raw`(?:Get|Post|Put|Patch|Delete) "?https?://[^\s"]{1,2000}"?: Forbidden(?![:\w]| \()|(?:proxyconnect|Tunnel connection failed|error dialing backend).{0,100}?Forbidden`,
    "An HTTP proxy refused the connection, so the request never arrived.",
    "Add the cluster's addresses to NO_PROXY for the program that made the request.",
  ],
  [
    String.raw`(?<![\w-])Unauthorized(?![a-z]| (?:to|access)\b)(?<=(?:^|[:("=]|401) Unauthorized)|asked for the client to provide credentials`,
    "The server did not accept the credentials (401), so no permission was looked at.",
    "Renew the token or certificate. In a pod, check that its ServiceAccount was not deleted or recreated.",
  ],
];

function fromRow([source, why, advice]: Row): Sentence {
  return sentence(source, (found) => [notRbac(found, why, advice)]);
}

function notRbac({ before }: Found, why: string, advice: string): Reading {
  const object = refusedObject(before);
  return {
    cause: "not-rbac",
    why,
    advice: [advice],
    target: object && { group: object.group, resource: object.resource },
  };
}

const NODE_RESTRICTION = words(
  String.raw`^(?:[^:]{0,100}?\bnode "*(?<node>[\w.-]+?)"* (?:is not allowed|can only|cannot|can not)|is not allowed to (?:modify|set) (?:the following )?labels|node requested token|can only access (?:node lease|leases|CSINode))`,
);
/** The reason is missing, or is the start of the authorizer's. */
const NO_REASON = /^(?:$|["\n]|\.\.\.|…|U(?:s(?:er?)?)?\W*$)/;

/** Any other admission plugin, which gives its reason in its own words. */
const otherAdmission: Sentence = sentence("(?<=is forbidden:)(?: |$)", (found) => {
  const reason = found.after.trimStart();
  const restricted = NODE_RESTRICTION.exec(reason);
  if (restricted) {
    const node = restricted.groups?.node;
    const why = "NodeRestriction lets a node change only parts of its own Node object and of its own pods.";
    const advice =
      "No role lifts this. Make the change from a ServiceAccount, or check that the node's name matches its certificate.";
    return [{ ...notRbac(found, why, advice), cause: "node-authorizer", subject: node && `system:node:${node}` }];
  }
  if (NO_REASON.test(reason)) {
    const advice =
      "Paste the rest of the line. If there is none, an old server wanted create for an apply or update of a new object.";
    return [{ ...notRbac(found, "The reason is missing from the text.", advice), cause: "rbac", vague: true }];
  }
  const quoted = /^(?:[^"]|"[^"\s]*"){0,200}/.exec(reason)?.[0].trim();
  return [
    notRbac(
      found,
      `An admission check turned the request down: ${quoted}`,
      "Change the object or the request as it says.",
    ),
  ];
});

export const notRbacSentences: Sentence[] = CERTAIN.map(fromRow);
export const notRbacFallbacks: Sentence[] = [...WRAPPERS.map(fromRow), otherAdmission];
