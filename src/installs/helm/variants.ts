import { posix } from "node:path";
import { isRecord, type KubeObject, listAt, valueAt } from "../../kube/object.ts";
import { isBinding, isRole } from "../../kube/validation.ts";
import type { Install } from "../../model/install.ts";
import { accountOf, podPathOf, WORKLOAD_LINE } from "../../model/pods.ts";
import { isYaml } from "../repository.ts";
import type { ReadContext } from "../source.ts";
import { readYaml } from "../yaml.ts";
import { renderBatch } from "./batch.ts";
import type { Chart, ChartFile } from "./chart.ts";
import { type Output, outputsIn, type Release, runHelm } from "./render.ts";
import { FAILED, withPlaceholders, withSoftFailures } from "./stand-ins.ts";
import { labelOf, switchesOf } from "./switches.ts";

interface Configuration {
  label: string;
  override: unknown;
}

const MAX_VARIANTS = 40;
/** For an umbrella chart, whose variants each take a run of their own. */
const MAX_SEPARATE_VARIANTS = 8;
/** Kinds that no rule looks at closely. A template that writes only these is not rendered again. */
const BYSTANDER =
  /^(CustomResourceDefinition|Ingress|HTTPRoute|NetworkPolicy|PodDisruptionBudget|\w+Autoscaler|\w+Monitor|PrometheusRule|Secret|Certificate|Issuer)$/;

/** Renders the chart's `ci/` values files and its switches, one at a time. */
export async function renderVariants(
  base: Release,
  baseOutputs: Output[],
  context: ReadContext,
): Promise<{ variants: { label: string; outputs: Output[] }[]; notes: string[] }> {
  const { chart } = base;
  // A batch leaves sub-charts as they are by default. Only Helm itself can pass values down to them.
  const isBatched = chart.templates.some(({ name, text }) => name.startsWith("templates/") && WORKLOAD_LINE.test(text));
  if (!isBatched && !baseOutputs.some(({ text }) => WORKLOAD_LINE.test(text))) return { variants: [], notes: [] };

  const all = [...ciConfigurations(chart, context), ...switchConfigurations(chart, context)];
  const tried = all.slice(0, isBatched ? MAX_VARIANTS : MAX_SEPARATE_VARIANTS);
  const release = { ...base, templates: withSoftFailures(withPlaceholders(base.templates)) };
  const names = chart.templates.filter(isWorthRepeating).map(({ name }) => name);
  const rendered = isBatched
    ? await renderBatch(release, names, tried, context)
    : await renderEach(release, tried, context);
  const unchanged = isBatched ? baseOutputs.filter(({ name }) => !names.includes(name)) : [];

  const notes: string[] = [];
  const refused = tried.filter((configuration) => !rendered.has(configuration)).map(({ label }) => label);
  if (refused.length > 0)
    notes.push(`Not tried, as the chart does not render with just that setting: ${refused.join(", ")}.`);
  if (all.length > tried.length) notes.push(`Of ${all.length} settings that may matter, ${tried.length} were tried.`);
  return {
    variants: [...rendered].map(([{ label }, outputs]) => ({ label, outputs: [...unchanged, ...outputs] })),
    notes,
  };
}

/** Drops each install whose RBAC, containers and custom resources are those of an earlier one. */
export function distinctInstalls(installs: Install[], customKinds: string[]): Install[] {
  const seen = new Set<string>();
  return installs.filter(({ manifests }) => {
    const essence = manifests
      .map(({ object }) => essenceOf(object, customKinds))
      .filter(Boolean)
      .sort()
      .join("\n");
    return !seen.has(essence) && seen.add(essence);
  });
}

function essenceOf(object: KubeObject, customKinds: string[]): string {
  const { kind, metadata, rules, subjects, roleRef, aggregationRule, data } = object;
  const identity = [kind, metadata.namespace, metadata.name];
  const pod = podPathOf(object);
  if (pod) {
    const spec = valueAt(object, ...pod, "spec");
    const starts = [...listAt(spec, "initContainers"), ...listAt(spec, "containers")].map((container) =>
      ["name", "command", "args", "env", "envFrom"].map((field) => valueAt(container, field)),
    );
    return JSON.stringify([identity, accountOf(object), starts]);
  }
  const matters = isRole(object) || isBinding(object) || ["ServiceAccount", "ConfigMap", ...customKinds].includes(kind);
  return matters ? JSON.stringify([identity, rules, subjects, roleRef, aggregationRule, data]) : "";
}

function ciConfigurations(chart: Chart, { repository }: ReadContext): Configuration[] {
  return repository
    .filesUnder(posix.join(chart.path, "ci"))
    .filter(isYaml)
    .map((file) => ({
      label: posix.relative(chart.path, file),
      override: readYaml(repository.read(file) ?? "").documents[0]?.value,
    }))
    .filter(({ override }) => isRecord(override));
}

function switchConfigurations(chart: Chart, { catalog }: ReadContext): Configuration[] {
  return switchesOf(chart, catalog().customKinds()).map((found) => ({
    label: labelOf(found),
    override: found.path.reduceRight((value, key) => ({ [key]: value }), found.value),
  }));
}

function isWorthRepeating({ name, text }: ChartFile): boolean {
  if (!name.startsWith("templates/") || /(^|\/)[_.][^/]*$|\.(txt|md)$|\/tests?\//.test(name)) return false;
  const kinds = [...text.matchAll(/^kind: *["']?(\S*?)["']?\s*$|^kind:/gm)].map(([, kind = ""]) => kind);
  return kinds.length === 0 || !kinds.every((kind) => BYSTANDER.test(kind));
}

async function renderEach(
  release: Release,
  configurations: Configuration[],
  context: ReadContext,
): Promise<Map<Configuration, Output[]>> {
  const results = await Promise.all(configurations.map(({ override }) => runHelm(release, context, override)));
  return new Map(
    configurations.flatMap((configuration, index): [Configuration, Output[]][] => {
      const result = results[index];
      return result?.status === "done" && !result.output.includes(FAILED)
        ? [[configuration, outputsIn(result.output)]]
        : [];
    }),
  );
}
