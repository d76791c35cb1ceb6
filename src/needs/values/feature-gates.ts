// Feature gates, as k8s.io/component-base defines them and `--feature-gates` sets them.

import { lookUp } from "../../go/flow/collections.ts";
import type { Flow } from "../../go/flow/flow.ts";
import type { Frame } from "../../go/flow/frame.ts";
import type { Graph } from "../../go/flow/graph.ts";
import { parseBool } from "../../go/flow/standard.ts";
import { constant, type Result, unknownSetting, type Value } from "../../go/flow/value.ts";
import { NO, UNSURE, type Verdict, verdict, YES } from "../../go/flow/verdict.ts";
import type { Call, Composite } from "../../go/syntax/ast.ts";
import { lastName, type Site, textOf as sourceOf } from "../../go/types/symbols.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { Reader } from "../reader.ts";
import { argOf, fieldOf, isUnset, textOf } from "./terms.ts";

const gateTables = memoize((graph: Graph): Site<Composite>[] => graph.literalsOf(/^map\[.*featuregate\.FeatureSpec$/));

/** By their keys, the entries of all literals that may be tables of a project's own gates. */
const ownEntries = memoize(
  (graph: Graph): Map<string | undefined, Composite["elements"]> =>
    groupBy(
      graph.literalsOf(/^map\[|feature|gate/i).flatMap(({ node }) => node.elements),
      ({ key }) => lastName(key),
    ),
);

/** The value of `gate.Enabled(feature)`. */
export function featureGate({ flow }: Reader, term: Result): Value[] | undefined {
  const tables = gateTables(flow.graph);
  if (
    term.call.args.length !== 1 ||
    (tables.length === 0 && !/feature|gate/i.test(term.frame.func.file.text.slice(term.call.start, term.call.end)))
  )
    return undefined;
  const feature = argOf(flow, term, 0);
  const name = textOf(flow, feature);
  const setting = `the feature gate ${name ?? "that it tests"}`;
  const given = givenGate(flow, name, setting);
  if (given === null) return [unknownSetting(setting)];
  const specs = tables
    .flatMap((site) => lookUp(flow, flow.valuesAt(site), feature))
    .filter(({ kind }) => kind === "instance");
  const [fallback] = fieldOf(flow, specs, "Default").map((value) =>
    isUnset(value) ? false : value.kind === "constant" ? value.value === true : undefined,
  );
  const enabled =
    given === undefined ? (isInFile(flow, name, setting) ? undefined : fallback) : parseBool(given.trim());
  return [enabled === undefined ? unknownSetting(setting) : constant(enabled, { settings: [setting], unsure: false })];
}

/** The text that a gate is set to: undefined if it is not set, null if that is not known. Any flag or variable may hold the list. */
function givenGate({ settings }: Flow, name: string | undefined, setting: string): string | null | undefined {
  return settings.track(setting, (launch, open) => {
    if (!launch || open || name === undefined) return null;
    const pairs = [...launch.args, ...Object.values(launch.env)].flatMap(
      (text) => text?.replace(/^--?[\w-]+=/, "").split(",") ?? [],
    );
    return pairs.findLast((pair) => pair.trim().startsWith(`${name}=`))?.split("=")[1];
  });
}

/** Gates of a project's own making are kept in ways that are seldom followed, so they are known by their looks. */
export function ownFeatureGate(flow: Flow, call: Call, frame: Frame): Verdict | undefined {
  if (!lastName(call.callee)?.endsWith("Enabled") || call.args.length > 1) return undefined;
  const text = sourceOf({ func: frame.func, node: call });
  if (!/feature|gate/i.test(text)) return undefined;
  const name = textOf(flow, flow.values(call.args[0], frame));
  // Anything but a constant may be a custom resource, which any user can set.
  if (call.args.length === 1 && name === undefined) return undefined;
  const setting = `the feature gate ${name ?? text}`;
  const given = givenGate(flow, name, setting);
  const enabled = given === undefined ? ownDefault(flow, call, name, setting) : parseBool(given?.trim() ?? "");
  return verdict(enabled === undefined ? UNSURE : enabled ? YES : NO, [setting]);
}

/** The default in a table such as `{Sharding: {enabled: false}}` or `{Sharding: false}`, if all such tables agree. */
function ownDefault(
  flow: Flow,
  { args: [gate] }: Call,
  name: string | undefined,
  setting: string,
): boolean | undefined {
  const key = lastName(gate);
  if (key === undefined || isInFile(flow, name, setting)) return undefined;
  const defaults = (ownEntries(flow.graph).get(key) ?? []).map(({ value }) => {
    const fields = value.kind === "Composite" ? value.elements : [];
    return lastName(fields.find((field) => /^(default|enabled)/i.test(lastName(field.key) ?? ""))?.value ?? value);
  });
  return new Set(defaults).size === 1 ? parseBool(defaults[0] ?? "") : undefined;
}

/** Whether a file that the container mounts names the gate, and so may set it. */
function isInFile({ settings }: Flow, name: string | undefined, setting: string): boolean {
  return settings.track(`${setting} in a file`, (launch) =>
    Object.values(launch?.files ?? {}).some((text) => text.includes(name ?? "")),
  );
}
