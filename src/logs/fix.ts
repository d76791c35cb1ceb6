// From a refusal to the least grant that does not end in another refusal.
import { Catalog } from "../kube/catalog.ts";
import { resourceName } from "../kube/request.ts";
import {
  type Access,
  type ExplainedRefusal,
  type Fix,
  isGrantable,
  type Refusal,
  type RoleSet,
} from "../model/refusal.ts";
import { isNamespaceName, isWhole, subjectOf } from "./identity.ts";

/** Verbs that go together: where one of them was refused, the others will be. */
const COMPANIONS: { verbs: string[]; because: string; holds(refusal: Refusal): boolean }[] = [
  {
    verbs: ["list", "watch"],
    because: "an informer lists, then watches",
    holds: ({ sender, verb }) => sender === "informer" || verb === "watch",
  },
  {
    verbs: ["create", "patch"],
    because: "an event that repeats is patched",
    holds: ({ resource, group }) => resource === "events" && (group === "" || group === "events.k8s.io"),
  },
  {
    verbs: ["get", "create", "update"],
    because: "leader election reads its lock, creates it and renews it",
    holds: ({ sender, resource, group }) =>
      sender === "leader-election" || (resource === "leases" && group === "coordination.k8s.io"),
  },
  {
    verbs: ["get", "create"],
    because: "clients connect by WebSocket, which is a get, or by SPDY, which is a create",
    holds: ({ resource }) => /^pods\/(?:exec|attach|portforward)$/.test(resource ?? ""),
  },
  {
    verbs: ["get", "create", "patch"],
    because: "kubectl apply reads an object, then creates or patches it",
    holds: ({ sender }) => sender === "apply",
  },
];

/** Unless limited to a name, each of these leads to every other permission. */
const UNBOUNDED_VERBS = ["bind", "impersonate"];

/** Why a permission must never be printed as a rule to apply, if so. */
export function objectionTo(access: Access): string | undefined {
  const words = "path" in access ? [access.verb, access.path] : [access.verb, access.group, access.resource];
  if (words.some((word) => word.includes("*"))) return "It has a wildcard. Spell out what is needed instead.";
  if (access.verb === "escalate" || (UNBOUNDED_VERBS.includes(access.verb) && !("name" in access && access.name))) {
    return `Leave to ${access.verb} without limit amounts to cluster-admin, so no rule is offered.`;
  }
  return words.every((word) => /^[\w./:@~%-]*$/.test(word))
    ? undefined
    : "No API has such a name, so no rule is offered.";
}

/** The verbs to grant, and what else the fix hangs on. */
function fixFor(refusal: Refusal): Fix {
  const { cause, verb, group, resource, path, name, namespace } = refusal;
  if (!isGrantable(refusal)) return { predicted: [], grants: [], open: [] };
  const target = path !== null ? { path } : group !== null && resource !== null ? { group, resource } : undefined;
  if (!target || verb === null) return { predicted: [], grants: [], open: whatIsUnnamed(refusal) };
  const place =
    "path" in target ? {} : { ...(namespace !== null && { namespace }), ...(name !== undefined && { name }) };
  const objection = objectionTo({ verb, ...target, ...place });
  if (objection) return { predicted: [], grants: [], open: [objection] };

  const companions =
    cause === "rbac" ? COMPANIONS.find(({ verbs, holds }) => verbs.includes(verb) && holds(refusal)) : undefined;
  const verbs = companions?.verbs ?? [verb];
  return {
    predicted: verbs.filter((other) => other !== verb),
    ...(companions && { because: companions.because }),
    grants: verbs.map((each) => ({ verb: each, ...target, ...place })),
    placed: whereIsOpen(refusal) === undefined,
    open: [whereIsOpen(refusal), whoIsOpen(refusal)].filter((text) => text !== undefined),
  };
}

function whatIsUnnamed({ cause, verb, resource, kind, advice }: Refusal): string[] {
  if (cause === "owner-finalizers") {
    return [
      "The owner is unknown: see the object's ownerReferences, or pass --repo. Grant update on OWNERS/finalizers, not on the object's own.",
    ];
  }
  if (cause === "escalation" && advice.length > 0 && verb === null) return [];
  if (resource !== null && verb === null) return ["The verb is unknown. The audit log or --repo would tell."];
  return [`The ${kind ? `resource behind ${kind}` : "resource"} is unknown. The audit log or --repo would tell.`];
}

/** A fix whose scope is open is left out of the roles: a guess would be too wide or would not work. */
function whereIsOpen({ scope, namespace }: Refusal): string | undefined {
  if (scope === "cluster") return undefined;
  if (scope === "unknown")
    return "The scope is unknown. Say it with --in NAMESPACE or --all-namespaces, or pass --repo.";
  if (namespace === null) return "The namespace is unknown. Say it with --in NAMESPACE.";
  return isNamespaceName(namespace) ? undefined : "The namespace is masked in the text. Say it with --in NAMESPACE.";
}

function whoIsOpen({ subject }: Refusal): string | undefined {
  if (subject !== null && isWhole(subjectOf(subject))) return undefined;
  return `The identity is ${subject === null ? "unknown" : "masked in the text"}, so there is no binding. Say it with --as NAMESPACE/ACCOUNT.`;
}

/** What is worth knowing before adding the rule. */
function adviceOn(refusal: Refusal, catalog: Catalog): string[] {
  const { cause, subject, verb, group, resource, scope, sender, namespace } = refusal;
  if (cause !== "rbac") return [];
  const advice: string[] = [];
  if (subject?.startsWith("system:serviceaccount:") && subject.endsWith(":default")) {
    advice.push(
      "This is the namespace's default account, which usually means that the pod lacks a serviceAccountName. Set that instead.",
    );
  }
  if (subject?.startsWith("arn:aws"))
    advice.push("Kubernetes refused this, not IAM. On EKS, an access entry with a policy would do as well.");
  if (subject?.startsWith("system:node:")) {
    advice.push(
      "The rule would go to every node. If this is not the kubelet, a ServiceAccount of its own is narrower.",
    );
  }
  if (group === null || resource === null) return advice;
  const namespaced = catalog.byPlural(group, resource)?.namespaced;
  if (scope === "cluster" && namespaced !== false && (verb === "list" || verb === "watch")) {
    const kind = resourceName({ group, resource });
    const condition = `If ${namespaced ? "it needs" : `${kind} is namespaced and it needs`} only some namespaces`;
    const how =
      sender === "informer" ? "limit the cache to them (cache.Options.DefaultNamespaces or ByObject)" : "ask in those";
    advice.push(`${condition}, ${how}, and a Role in each will do.`);
  }
  if (scope === "namespace" && namespaced === false) {
    advice.push(
      resource.startsWith("namespaces")
        ? `A Role inside ${namespace ?? "the namespace"} covers that Namespace itself, once it exists.`
        : "This resource has no namespace, so the request is wrong too: once allowed, it would get a 404.",
    );
  }
  return advice;
}

export function withFix(refusal: Refusal, catalog: Catalog = Catalog.builtin()): ExplainedRefusal {
  return { ...refusal, advice: [...refusal.advice, ...adviceOn(refusal, catalog)], fix: fixFor(refusal) };
}

/** The fixes that can be written as roles, by identity. */
export function roleSetsOf(refusals: ExplainedRefusal[]): RoleSet[] {
  const sets = new Map<string, RoleSet>();
  for (const refusal of refusals) {
    if (!refusal.fix.placed) continue;
    const subject = refusal.subject === null || whoIsOpen(refusal) ? undefined : subjectOf(refusal.subject);
    const key = JSON.stringify(subject ?? refusal.subject);
    sets.getOrInsert(key, { subject, grants: [] }).grants.push(...refusal.fix.grants);
  }
  return [...sets.values()];
}
