// What an authorizer says when it turns a request down, from Kubernetes 1.6 and OpenShift 3 to today.
import type { Refusal } from "../../model/refusal.ts";
import { builtinWhere, parseResource, refusedObject } from "./names.ts";
import { ownerCheckBefore } from "./second-checks.ts";
import { type Found, matchesOf, placed, type Reading, type Sentence, sentence, words } from "./sentence.ts";

export const NO_RULE = "No role that is bound to this identity allows the request.";

const VERB = "(?<verb>get|list|watch|create|update|patch|deletecollection|delete|impersonate|proxy|use|bind)";
const NAMESPACE = String.raw`(?:"+(?<namespace>[^"\s]{1,100})"+|(?<bare>[a-z0-9-]{1,63})(?=[\s:,.]|$))?`;
const SCOPE = `(?:(?<cluster>at the cluster|in the cluster)(?: scope)?|(?<namespaced>in the namespace|in project) ${NAMESPACE})`;
const GROUP = String.raw`(?:"+(?<group>[\w.*-]{0,253})"+|(?<bareGroup>[a-z0-9.-]{0,253}?)(?= (?:at|in) the))`;

const SUBJECTS = [words(`user "+([^"]*)"+ $`), /\bUser ([^\s"]+) ?$/, /(system:[^\s"]+)"* ?$/];

/** What the Node authorizer adds to a refusal. It adds nothing for a resource that it leaves to RBAC. */
const NODE_REASON = words(
  `^[.:]* (?:no relationship found|no object name found|no path found|can only|cannot (?:get|read) subresource|node "[^"]*" cannot|unknown node)`,
);
const MISSING_ROLE = words(
  String.raw`\b((?:cluster)?role)s?\.rbac\.authorization\.k8s\.io "+([^"]+)"+ not found`,
  "gi",
);
const GKE_POLICY = words("^[.:]* GKE (?:Warden|Autopilot) authz");
const GKE_PERMISSION = words(String.raw`^[.:]* (?:requires one of \[|Required )"*(container\.[\w.]+)`);
const AZURE_ROLE = words("^[.:]* User does not have access to the resource in Azure");
const TOKEN_SCOPES = words(String.raw`^[.:]* scopes \[[^\]]*\] prevent this action`);

function subjectBefore(before: string): string | null {
  return SUBJECTS.map((pattern) => pattern.exec(before)?.[1]).find((name) => name !== undefined) ?? null;
}

function scopeOf({ cluster, namespaced, namespace, bare }: Found["fields"]): Partial<Refusal> {
  if (cluster) return placed("");
  return namespaced ? { scope: "namespace", namespace: namespace ?? bare ?? null } : {};
}

/** Tells, from who asked and from the reason that follows the sentence, whether a rule would help. */
export function verdict(subject: string | null, reason: string): Reading {
  const notRbac = (why: string, advice: string): Reading => ({ cause: "not-rbac", subject, why, advice: [advice] });
  if (subject === "system:anonymous" || subject === "") {
    return notRbac(
      "The request carried no credentials that the server accepts.",
      "Check the client's token, certificate or exec plugin. Never bind a role to system:anonymous.",
    );
  }
  if (GKE_POLICY.test(reason)) {
    return notRbac(
      "GKE Autopilot manages this namespace or resource, and denies the request whatever RBAC says.",
      "Use a namespace of your own; for leader election, move the lock there.",
    );
  }
  if (TOKEN_SCOPES.test(reason)) {
    return notRbac("The token's scopes rule the request out.", "Use a token with wider scopes.");
  }
  if (subject?.startsWith("system:node:") && NODE_REASON.test(reason)) {
    return {
      cause: "node-authorizer",
      subject,
      why: "A node may reach only its own Node object and what its own pods use.",
      advice: [
        "If this is not the kubelet, give it a ServiceAccount or kubeconfig of its own: a role for nodes would widen every node.",
        "If it is, check that the node's name matches its certificate; for a pod that was just deleted, this passes.",
      ],
    };
  }
  return { cause: "rbac", subject, why: NO_RULE, advice: adviceOn(reason.slice(0, 2000)) };
}

function adviceOn(reason: string): string[] {
  const advice = matchesOf(MISSING_ROLE, reason).map(
    ([, kind = "", name]) =>
      `First: a binding names the ${kind.length > 4 ? "ClusterRole" : "Role"} "${name}", which does not exist. Restoring it may be the whole fix.`,
  );
  const permission = GKE_PERMISSION.exec(reason)?.[1];
  if (permission) advice.push(`On GKE, the IAM permission ${permission} would do as well as a rule.`);
  if (AZURE_ROLE.test(reason)) advice.push("This cluster also uses Azure RBAC, so an Azure role assignment would do.");
  return advice;
}

function denied({ fields, before, after }: Found, request: Partial<Refusal>): Reading[] {
  const reading = { ...verdict(subjectBefore(before), after), verb: fields.verb?.toLowerCase(), ...scopeOf(fields) };
  // Leave to impersonate is safe only for the one name.
  const name = reading.verb === "impersonate" ? refusedObject(before)?.name : undefined;
  return [{ ...reading, name, ...request, ...ownerCheckBefore(before) }];
}

export const authorizerSentences: Sentence[] = [
  sentence(
    String.raw`cannot (?<verb>[a-z*:-]{1,40}?) resource (?:"+(?<resource>[\w./*-]{1,300})"+|(?<bareResource>[a-z0-9/]{1,100}?)(?= in API))(?: in API group ${GROUP}(?: ${SCOPE})?)?`,
    (found) => {
      const { resource, bareResource, group, bareGroup, cluster, namespaced } = found.fields;
      const named = { resource: resource ?? bareResource, group: group ?? bareGroup ?? null };
      if (cluster || namespaced) return denied(found, named);
      // The text is cut off, perhaps inside a name, so the message's opening is the surer source.
      const object = refusedObject(found.before);
      const whole =
        object && !named.resource?.startsWith(object.resource) ? object : { ...object, resource: named.resource };
      return denied(found, { resource: whole.resource, group: whole.group ?? named.group });
    },
  ),
  sentence(
    String.raw`cannot "*(?<verb>get|post|put|patch|delete|head|options)"* (?:path|on) "+(?<path>/[^"\s]{0,500})"`,
    (found) => (subjectBefore(found.before) === null ? [] : denied(found, { path: found.fields.path, ...placed("") })),
  ),
  sentence(
    String.raw`cannot "*${VERB}"* (?:all\s)?"*(?<resource>[a-z][a-z0-9./-]{0,300}?)"*(?: with name "+[^"]{0,300}"+)? ${SCOPE}`,
    // Programs write such phrases themselves. The server always says who asked.
    (found) => (subjectBefore(found.before) === null ? [] : denied(found, parseResource(found.fields.resource ?? ""))),
  ),
  // The API server's own log, from verbosity 5.
  sentence(
    String.raw`(?:RBAC DENY:|no rules authorize) user "+(?<subject>[^"]{1,300})"+ (?:with )?groups \[[^\]]{0,2000}\] (?:cannot|to) "+(?<verb>\w{1,40})"+ (?:resource "+(?<resource>[\w./-]{1,300})"+(?: named "+[^"]{0,300}"+)? (?:cluster-wide|in namespace "+(?<namespace>[\w-]{1,63})")|nonResourceURL "+(?<path>/[^"\s]{0,500})")`,
    ({ fields: { subject = "", verb, resource, namespace = "", path } }) => [
      { ...verdict(subject, ""), verb, path, ...(resource && parseResource(resource)), ...placed(namespace) },
    ],
  ),
  // The kubelet, and proxies that ask the API server on its model.
  sentence(
    String.raw`Forbidden \(user=(?<subject>[^,]{0,300}), verb=(?<verb>\w+), resource=(?<resource>[\w.-]*), subresource(?:\(s\))?=\[?(?<subresource>[\w-]*)`,
    ({ fields: { subject = "", verb, resource, subresource } }) => {
      const reading = { ...verdict(subject, ""), verb };
      if (!resource) return [{ ...reading, ...placed("") }];
      const group = builtinWhere(({ plural }) => plural === resource)?.group;
      const why = `The kubelet or a proxy asked whether this identity may make the request, and no role allows it.`;
      const request = { group, resource: subresource ? `${resource}/${subresource}` : resource };
      return [
        { ...reading, ...request, ...(resource === "nodes" && placed("")), ...(reading.cause === "rbac" && { why }) },
      ];
    },
  ),
  // controller-runtime's filter on its metrics endpoint.
  sentence(String.raw`Authorization denied for user (?<subject>[^\s"]{1,300})`, ({ fields: { subject = "" } }) => [
    { ...verdict(subject, ""), verb: "get", path: "/metrics", ...placed(""), inferred: ["verb", "path"] },
  ]),
];

/** A refusal that is cut off before it names the resource. */
export const cutOffSentence: Sentence = sentence(
  `(?<=is forbidden: )User "+(?:(?<subject>[^"]{0,300})"+(?: cannot ${VERB}\\s)?)?`,
  ({ fields: { subject = null, verb }, before }) => {
    const object = refusedObject(before);
    // With a name, the request may have been for a subresource, which the opening does not show.
    const request = object && object.name === undefined ? { group: object.group, resource: object.resource } : {};
    return [{ ...verdict(subject, ""), verb, ...request }];
  },
);
