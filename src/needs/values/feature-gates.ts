// Feature gates, as k8s.io/component-base defines them and `--feature-gates` sets them.
import { lookUp } from "../../go/flow/collections.ts";
import { parseBool } from "../../go/flow/standard.ts";
import { constant, type Result, unknownSetting, type Value } from "../../go/flow/value.ts";
import type { Reader } from "../reader.ts";
import { argOf, fieldOf, isUnset, textOf } from "./terms.ts";

/** The value of `gate.Enabled(feature)`. */
export function featureGate({ flow }: Reader, term: Result): Value[] | undefined {
  const tables = [...flow.graph.literals.entries()].flatMap(([key, sites]) =>
    /^map\[.*featuregate\.FeatureSpec$/.test(key) ? sites : [],
  );
  if (
    term.call.args.length !== 1 ||
    (tables.length === 0 && !/feature|gate/i.test(term.frame.func.file.text.slice(term.call.start, term.call.end)))
  )
    return undefined;
  const feature = argOf(flow, term, 0);
  const name = textOf(flow, feature);
  const setting = `the feature gate ${name ?? "that it tests"}`;
  // The list may come in any flag, or in a variable.
  const given = flow.settings.track(setting, (launch, open) => {
    if (!launch || open || name === undefined) return null;
    const pairs = [...launch.args, ...Object.values(launch.env)].flatMap(
      (text) => text?.replace(/^--?[\w-]+=/, "").split(",") ?? [],
    );
    return pairs.findLast((pair) => pair.trim().startsWith(`${name}=`))?.split("=")[1];
  });
  if (given === null) return [unknownSetting(setting)];
  const specs = tables
    .flatMap((site) => lookUp(flow, flow.valuesAt(site), feature))
    .filter(({ kind }) => kind === "instance");
  const [fallback] = fieldOf(flow, specs, "Default").map((value) =>
    isUnset(value) ? false : value.kind === "constant" ? value.value === true : undefined,
  );
  const isInFile = flow.settings.track(`${setting} in a file`, (launch) =>
    Object.values(launch?.files ?? {}).some((text) => text.includes(name ?? "")),
  );
  const enabled = given === undefined ? (isInFile ? undefined : fallback) : parseBool(given.trim());
  return [enabled === undefined ? unknownSetting(setting) : constant(enabled, { settings: [setting], unsure: false })];
}
