// The checks that OwnerReferencesPermissionEnforcement makes, which OpenShift turns on.

import { isSame } from "../../go/flow/aliases.ts";
import { isTrue } from "../../go/flow/conditions.ts";
import { whenUsed } from "../../go/flow/uses.ts";
import type { Value } from "../../go/flow/value.ts";
import { NO } from "../../go/flow/verdict.ts";
import { lastName } from "../../go/types/symbols.ts";
import { each, type Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { CONTROLLER_RUNTIME } from "../values/caches.ts";
import { objectScopes, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { resourcesOf, typeResource } from "../values/objects.ts";
import { groupsOfApiVersion, kindTargets, paired } from "../values/schema.ts";
import { argOf, fieldOf, isResult, isUnset } from "../values/terms.ts";

const CHANGES_OWNERS = "changing the owners of an object that exists takes delete on it";
const HAS_OWNER = "the object may have that owner already";

function blockOwner(probe: Probe, targets: Target[], owners: Value[]): void {
  const optional = isUnblocked(probe);
  const reason = "an owner reference that blocks deletion takes update on the owner's finalizers";
  const scope = owners.length > 0 && targets.length === 1 ? objectScopes(probe, owners) : UNKNOWN_SCOPE;
  for (const target of targets)
    probe.need(target, ["update"], {
      cause: "owner-finalizers",
      reason,
      subresource: "finalizers",
      scope,
      name: true,
      optional,
    });
}

/** Whether the function goes on to switch the blocking off, as code does to get by without this permission. */
function isUnblocked({ flow, frame, node }: Probe): boolean {
  return flow.graph.fieldWrites.get("BlockOwnerDeletion").some(({ func, offset, source }) => {
    if (func !== frame.func || offset < node.end || source.kind !== "expr") return false;
    return isTrue(flow, flow.values(source.expr, frame)).level === NO;
  });
}

function setReference(probe: Probe): void {
  if (!probe.path.startsWith(CONTROLLER_RUNTIME)) return;
  const option = probe.rest(3).find((value) => isResult(value, "WithBlockOwnerDeletion"));
  const blocks =
    option?.kind === "result"
      ? argOf(probe.flow, option, 0).some((value) => value.kind !== "constant" || value.value === true)
      : probe.name === "SetControllerReference";
  const child = probe.args[1] && probe.flow.checker.names.symbolOf(probe.args[1], probe.frame.func);
  if (child?.kind === "variable") probe.when = whenUsed(probe.flow, child, probe.node.end, probe.frame);
  if (blocks) blockOwner(probe, probe.targets(0, ["update"]), probe.arg(0));
  changeOwners(probe, 1);
}

/** Changing the owners of an object that exists takes delete on it. Whether they change is mostly not known. */
function changeOwners(probe: Probe, index: number): void {
  const { flow, frame } = probe;
  const declared = typeResource(probe, probe.argType(index));
  const objects = (): Value[] => probe.arg(index);
  const isPassedTo = (names: string[], position: number): boolean =>
    flow.checker
      .bodyOf(frame.func)
      .calls.some(
        (call) =>
          call.callee.kind === "Selector" &&
          names.includes(call.callee.name.name) &&
          flow
            .values(call.args[position], frame)
            .some((value) => objects().some((object) => object === value || isSame(value, object))),
      );
  const isRemoval = probe.name.startsWith("Remove");
  const isChanged =
    isRemoval || (isPassedTo(["Update", "Patch"], 1) && isPassedTo(["Get"], 2) && !isPassedTo(["Create"], 1));
  const doubt = isRemoval ? undefined : HAS_OWNER;

  for (const target of declared ? [declared] : resourcesOf(probe, objects()))
    if (target)
      probe.need(target, ["delete"], {
        cause: "owner-delete",
        reason: CHANGES_OWNERS,
        scope: isChanged ? objectScopes(probe, objects()) : UNKNOWN_SCOPE,
        name: true,
        doubt,
        optional: !isChanged,
      });
}

/** An update of an object whose references the same function sets by hand, and which it does not create. */
function adoptByHand(probe: Probe): void {
  const { flow, frame, node } = probe;
  const writes = probe.drafts.filter(
    ({ verb, resource }) => ["update", "patch"].includes(verb) && !resource.includes("/"),
  );
  const object = writes.length > 0 ? lastName(probe.args[1]) : undefined;
  if (object === undefined) return;
  const text = frame.func.file.text.slice(frame.func.node.start, node.start);
  const isSet =
    text.includes("OwnerReferences") &&
    new RegExp(`\\b${object}\\.(SetOwnerReferences\\(|(ObjectMeta\\.)?OwnerReferences = )`).test(text);
  if (!isSet || flow.checker.bodyOf(frame.func).calls.some(({ callee }) => lastName(callee) === "Create")) return;
  for (const write of writes)
    probe.drafts.push({ ...write, verb: "delete", cause: "owner-delete", reason: CHANGES_OWNERS, doubt: HAS_OWNER });
}

function controllerRef(probe: Probe): void {
  if (!probe.path.endsWith("/meta/v1")) return;
  const byKind = kindTargets(probe, probe.arg(1));
  blockOwner(
    probe,
    probe.known(byKind.every(Boolean) ? byKind : resourcesOf(probe, probe.arg(0)), ["update"]),
    probe.arg(0),
  );
}

function referenceLiteral(probe: Probe): void {
  const { flow } = probe;
  const field = (name: string): Value[] => fieldOf(flow, probe.own(), name).filter((value) => !isUnset(value));
  const blocks = field("BlockOwnerDeletion");
  if (blocks.length === 0 || isTrue(flow, blocks).level === NO) return;
  const targets = paired(probe, groupsOfApiVersion(probe, field("APIVersion")), field("Kind"), "Kind");
  // A reference that copies another's fields blocks only if that one did.
  const isCopy = blocks.every(({ kind }) => kind === "member");
  if (!isCopy) blockOwner(probe, probe.known(targets, ["update"]), []);
}

export const ownerReferences: Library = {
  packages: /^k8s\.io\/apimachinery\//,
  calls: {
    ...each(["SetControllerReference", "SetOwnerReference"], setReference),
    ...each(
      ["RemoveControllerReference", "RemoveOwnerReference"],
      (probe) => probe.path.startsWith(CONTROLLER_RUNTIME) && changeOwners(probe, 1),
    ),
    NewControllerRef: controllerRef,
    // These run after the clients' own models, whose conclusions they read.
    ...each(["Update", "Patch"], adoptByHand),
  },
  literals: { "k8s.io/apimachinery/pkg/apis/meta/v1.OwnerReference": referenceLiteral },
};
