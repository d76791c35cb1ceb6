// Permissions that the API server checks after RBAC has allowed the request itself.
import type { Refusal } from "../../model/refusal.ts";
import { type GroupResource, refusedObject } from "./names.ts";
import { type Found, placed, type Reading, type Sentence, sentence, words } from "./sentence.ts";

// The ends are optional, as these long sentences are often cut off.
const BLOCKING_OWNER =
  "cannot set blockOwnerDeletion if(?: an ownerReference refers to a resource you can'?t set finalizers on)?";
const CHANGED_OWNER = "cannot set an ownerRef on(?: a resource you can'?t delete)?";

const ownerFinalizers: Reading = {
  cause: "owner-finalizers",
  why: "The object has an owner reference with blockOwnerDeletion, which takes update on the owner's finalizers.",
};
const ownerDelete: Reading = {
  cause: "owner-delete",
  why: "Changing the owner references of an existing object takes delete on that object.",
};

const OWNER_CHECK = words(`(?:(${BLOCKING_OWNER})|${CHANGED_OWNER}): User "+[^"]*"+ $`);

/** OpenShift 3 follows an owner check's message with the authorizer's, which says exactly what is missing. */
export function ownerCheckBefore(before: string): Reading | undefined {
  const match = /owner/i.test(before) ? OWNER_CHECK.exec(before) : null;
  if (!match) return undefined;
  return match[1] ? ownerFinalizers : ownerDelete;
}

const SPELT_OUT = words(`^: User "+[^"]*"+ $`);

function ownerCheck(source: string, read: (target?: GroupResource, name?: string) => Reading): Sentence {
  return sentence(source, ({ followed, before, after }) => {
    if (followed && SPELT_OUT.test(after)) return [];
    const object = refusedObject(before);
    return [read(object && { group: object.group, resource: object.resource }, object?.name)];
  });
}

function signerCheck({ fields: { verb, name } }: Found): Reading[] {
  const why = `To ${verb} a certificate request takes a permission on its signer as well.`;
  return [{ cause: "rbac", verb, group: "certificates.k8s.io", resource: "signers", name, ...placed(""), why }];
}

const CUSTOM_HOST: Partial<Refusal> = { group: "route.openshift.io", resource: "routes/custom-host" };

export const secondCheckSentences: Sentence[] = [
  ownerCheck(BLOCKING_OWNER, (target, targetName) => ({ ...ownerFinalizers, verb: "update", target, targetName })),
  ownerCheck(CHANGED_OWNER, (target) => ({ ...ownerDelete, verb: "delete", ...target })),
  sentence(
    `user not permitted to (?<verb>approve|sign|attest) [a-z ]{0,20}? signerName "+(?<name>[^"]{1,600})"`,
    signerCheck,
  ),
  sentence(
    "you do not have permission to set the (?:host field|TLS fields?|certificate fields?) (?:of|on) the route",
    () => [
      {
        cause: "rbac",
        verb: "create",
        ...CUSTOM_HOST,
        why: "OpenShift wants a permission of its own to set a Route's host.",
      },
    ],
  ),
  sentence("unable to validate against any security context constraint", () => [
    {
      cause: "scc",
      verb: "use",
      group: "security.openshift.io",
      resource: "securitycontextconstraints",
      why: "No security context constraint that the pod's ServiceAccount may use admits the pod.",
      advice: [
        "Best: make the pod fit restricted-v2. Drop any fixed runAsUser and fsGroup, so that OpenShift assigns them.",
        "Otherwise let the pod's own ServiceAccount use the narrowest constraint that fits, such as nonroot-v2; never privileged.",
      ],
    },
  ]),
  sentence("must have cluster-admin privileges to use the aggregationRule", () => [
    {
      cause: "escalation",
      why: "Only an identity that holds every permission may write a ClusterRole with an aggregationRule.",
      advice: ["Ship that ClusterRole with the install, or list its rules instead of aggregating them."],
    },
  ]),
];
