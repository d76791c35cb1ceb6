import { compareText } from "../kube/rules-for.ts";
import type { Finding } from "../model/finding.ts";
import { SEVERITIES } from "../model/severity.ts";
import { blockedCleanup } from "./blocked-cleanup.ts";
import { earlyRelease } from "./early-release.ts";
import { escalation } from "./escalation.ts";
import { faultRules } from "./faults.ts";
import { missingPermission } from "./missing-permission.ts";
import { namespaceDeadlock } from "./namespace-deadlock.ts";
import { orphanedWebhook } from "./orphaned-webhook.ts";
import { ownerDelete } from "./owner-delete.ts";
import { ownerFinalizers } from "./owner-finalizers.ts";
import type { Rule } from "./rule.ts";
import { shortMarkers } from "./short-markers.ts";
import { staleAcceptance } from "./stale-acceptance.ts";
import { staleRole } from "./stale-role.ts";
import { strandedCrd } from "./stranded-crd.ts";
import { strandedObject } from "./stranded-object.ts";
import { unparsableFile } from "./unparsable-file.ts";
import { unreadableInstall } from "./unreadable-install.ts";
import { unremovedFinalizer } from "./unremoved-finalizer.ts";
import { unresolvedCall } from "./unresolved-call.ts";
import { dangerOf, unusedGrant } from "./unused-grant.ts";
import { unwatchedFinalizer } from "./unwatched-finalizer.ts";

/** Every rule. Findings of one severity are shown in this order. */
export const RULES: Rule[] = [
  unreadableInstall,
  ...faultRules,
  missingPermission,
  escalation,
  ownerFinalizers,
  ownerDelete,
  unremovedFinalizer,
  blockedCleanup,
  strandedObject,
  namespaceDeadlock,
  earlyRelease,
  unwatchedFinalizer,
  orphanedWebhook,
  strandedCrd,
  shortMarkers,
  staleRole,
  staleAcceptance,
  unparsableFile,
  unusedGrant,
  unresolvedCall,
];

/** Most important first: by severity, what happens as installed before what another setting brings, then by rule and by what is at stake. */
export function compareFindings(a: Finding, b: Finding): number {
  const ranks = ({ severity, installs, rule, category, permissions, switchedOff }: Finding): number[] => [
    SEVERITIES.indexOf(severity),
    Number(switchedOff === true),
    Number(installs.length > 0 && installs.every(({ variant }) => variant !== undefined)),
    RULES.findIndex(({ name }) => name === rule),
    category === "excess" ? -permissions.reduce((most, permission) => Math.max(most, dangerOf(permission)), 0) : 0,
    // A lost event is the least that a refusal can cost.
    Number(permissions.length > 0 && permissions.every(({ resource }) => resource === "events")),
  ];
  const [ranksA, ranksB] = [ranks(a), ranks(b)];
  return (
    ranksA.map((rank, index) => rank - (ranksB[index] ?? 0)).find(Boolean) ??
    (compareText(a.location.file, b.location.file) ||
      a.location.line - b.location.line ||
      compareText(a.message, b.message))
  );
}
