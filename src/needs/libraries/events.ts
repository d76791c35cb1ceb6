// Event recorders: the core API of tools/record, and the events.k8s.io API of tools/events.
import type { Value } from "../../go/flow/value.ts";
import type { Scope } from "../../model/need.ts";
import { each, type Library } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { glance, inNamespace, objectScopes, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { resourcesOf, typeResource } from "../values/objects.ts";
import { isResult, isUnset, lineage, pathOf, typeName } from "../values/terms.ts";

export const CORE_EVENTS: Target = { group: "", plural: "events", namespaced: true };
const NEW_EVENTS: Target = { group: "events.k8s.io", plural: "events", namespaced: true };

/** The API that a recorder writes to. Nothing for one that sends nothing, or for what is no recorder. */
function apiOf({ flow }: Probe, recorder: Value): Target | undefined {
  const paths = lineage(recorder).map(pathOf);
  if (isUnset(recorder) || /Fake/.test(typeName(recorder)) || isResult(recorder, "NewFakeRecorder")) return undefined;
  if (isResult(recorder, "GetEventRecorderFor", "DeprecatedNewLegacyRecorder")) return CORE_EVENTS;
  if (isResult(recorder, "GetEventRecorder") && recorder.callee.kind === "member") return NEW_EVENTS;
  const hasSink = ["StartRecordingToSink", "StartRecordingToSinkWithContext"].some((name) =>
    flow.graph.foreignCalls.has(name),
  );
  if (isResult(recorder, "NewRecorder") && recorder.callee.kind === "member" && !hasSink) return undefined;
  if (paths.includes("k8s.io/client-go/tools/events")) return NEW_EVENTS;
  return paths.some((path) => /client-go\/tools\/record$|fluxcd\/pkg\/runtime\/events$/.test(path)) ||
    isResult(recorder, "GetEventRecorder")
    ? CORE_EVENTS
    : undefined;
}

/** An event goes to its object's namespace, and to `default` if the object has none. */
function scopesOfEvent(probe: Probe): Scope[] {
  const declared = typeResource(probe, probe.argType(0));
  const objects = glance(probe, () => probe.arg(0));
  const targets = declared ? [declared] : resourcesOf(probe, objects);
  if (targets.length > 0 && targets.every((target) => target?.namespaced === false)) return [inNamespace("default")];
  return targets.some((target) => target?.namespaced === false) ? [UNKNOWN_SCOPE] : objectScopes(probe, objects);
}

function record(probe: Probe): void {
  if (probe.args.length < 4) return;
  for (const api of new Set(probe.receivers().flatMap((recorder) => apiOf(probe, recorder) ?? []))) {
    const scope = scopesOfEvent(probe);
    const which = api === CORE_EVENTS ? "core events" : "events.k8s.io events";
    probe.need(api, ["create"], { cause: "event", reason: `this recorder writes ${which}`, scope });
    probe.need(api, ["patch"], {
      cause: "event",
      reason: `this recorder writes ${which}, and patches one that repeats`,
      scope,
      name: true,
    });
  }
}

/** A library that is handed a recorder uses it unseen. */
function handOut(probe: Probe): void {
  for (const api of probe.own().flatMap((recorder) => apiOf(probe, recorder) ?? []))
    probe.need(api, ["create", "patch"], { cause: "event", reason: "this makes an event recorder", optional: true });
}

export const events: Library = {
  packages: /^k8s\.io\/client-go\/tools\/(record|events)/,
  calls: {
    ...each(["Event", "Eventf", "AnnotatedEventf"], record),
    ...each(["GetEventRecorderFor", "GetEventRecorder", "NewRecorder"], handOut),
  },
};
