import { posix } from "node:path";
import { isBinding } from "../../kube/validation.ts";
import type { Install } from "../../model/install.ts";
import { ASSUMED_NAMESPACE } from "../../model/install.ts";
import { isWorkload } from "../../model/pods.ts";
import { namespacesBound } from "../namespace.ts";
import { type InstallSource, type ReadContext, type Reading, unreadable, wantsVariants } from "../source.ts";
import type { ToolResult } from "../workshop.ts";
import { type Chart, loadChart } from "./chart.ts";
import { markTemplates } from "./marks.ts";
import { OutputReader } from "./output.ts";
import { outputsIn, type Release, runHelm } from "./render.ts";
import { spareRulesOf } from "./spare-rules.ts";
import { missingHelpers, withoutKeyGeneration, withPlaceholders, withSoftFailures } from "./stand-ins.ts";
import { distinctInstalls, renderVariants } from "./variants.ts";

interface Rendered {
  release: Release;
  result: ToolResult;
  assumptions: string[];
  isForced?: boolean;
}

/** Renders a chart and, unless the user chose a configuration, its variants. */
export async function readChart({ path }: InstallSource, context: ReadContext): Promise<Reading> {
  const chart = loadChart(context.repository, path);
  chart.templates = withoutKeyGeneration(chart.templates);
  const helpers = chart.missing.length > 0 ? missingHelpers(chart.templates) : undefined;
  if (helpers) chart.templates.push(helpers);

  const { release, result, assumptions, isForced } = await render(
    chart,
    context.settings.namespace ?? ASSUMED_NAMESPACE,
    context,
  );
  if (result.status !== "done") return failureOf(chart, result);
  const reader = new OutputReader(release, context.catalog());
  const outputs = outputsIn(result.output);
  const { manifests, problems } = reader.read(outputs);

  const objects = manifests.map(({ object }) => object);
  const workloads = objects.filter((object) => isWorkload(object) && object.metadata.namespace === release.namespace);
  const [expected, ...others] = new Set(namespacesBound(workloads, objects));
  if (!context.settings.namespace && expected && expected !== release.namespace && others.length === 0) {
    return readChart(
      { kind: "helm", path, files: [] },
      { ...context, settings: { ...context.settings, namespace: expected } },
    );
  }

  assumptions.push(...chart.missing.map((name) => `The dependency ${name} is not in the repository and was left out.`));
  const spareRules = spareRulesOf(release);
  const install: Install = {
    kind: "helm",
    path,
    namespace: release.namespace,
    manifests,
    // A sub-chart grants to its own accounts, so one that is left out matters only if this chart leans on it.
    partial: problems.length > 0 || helpers !== undefined || (chart.missing.length > 0 && !objects.some(isBinding)),
    assumptions,
    ...(isForced && { forced: true }),
    couldGrant: spareRules(outputs, manifests),
  };
  if (!wantsVariants(context.settings)) return { installs: [install], problems };

  const { variants, notes } = await renderVariants(release, outputs, context);
  const varied = variants.flatMap(({ label, outputs }): Install[] => {
    const { manifests, problems } = reader.read(outputs);
    return problems.length > 0
      ? []
      : [{ ...install, variant: label, manifests, couldGrant: spareRules(outputs, manifests) }];
  });
  const all = [{ ...install, assumptions: [...assumptions, ...notes] }, ...varied];
  return { installs: distinctInstalls(all, context.catalog().customKinds()), problems };
}

/** Renders as faithfully as the chart allows, giving up one thing at a time. */
async function render(chart: Chart, namespace: string, context: ReadContext): Promise<Rendered> {
  const { values = [], set = [] } = context.settings;
  const attempt = async (templates: Release["templates"], assumptions: string[]): Promise<Rendered> => {
    const release = { chart, templates, namespace };
    return { release, result: await runHelm(release, context), assumptions };
  };
  const complaintOf = ({ result }: Rendered): string | undefined =>
    result.status === "failed" ? /^execution error at \(.*?\): (.*)/.exec(result.message)?.[1] : undefined;

  let rendered = await attempt(markTemplates(chart.templates), []);
  const complaint = complaintOf(rendered);
  if (complaint !== undefined) {
    const filled = withPlaceholders(rendered.release.templates);
    // A chart that rejects the user's own values is right to; its defaults may just be incomplete.
    const lenient = values.length + set.length === 0 ? withSoftFailures(filled) : filled;
    const second = await attempt(lenient, [`The chart asks for values ("${complaint}"), so placeholders stand in.`]);
    return second.result.status === "done" ? { ...second, isForced: true } : rendered;
  }
  if (rendered.result.status === "failed") {
    rendered = await attempt(chart.templates, ["Its objects are traced to their templates, but not to lines."]);
  }
  return rendered;
}

function failureOf(chart: Chart, result: Exclude<ToolResult, { status: "done" }>): Reading {
  if (result.status === "absent") {
    const remedy = "Install Helm 3 or 4, or pass the rendered chart on standard input with --install -.";
    return unreadable(chart.path, chart.file, "helm is not on PATH", remedy);
  }
  if (result.status === "stopped") {
    const remedy =
      "Look for a template that never ends. If the chart is just that large, render it yourself and pass --install -.";
    return unreadable(chart.path, chart.file, result.message, remedy);
  }
  const [, name, line = "1"] =
    /\b(templates\/[^\s:)"]+)(?::(\d+))?/.exec(result.message) ??
    /^cannot load (values\.yaml):.*? line (\d+)/.exec(result.message) ??
    [];
  const file = name ? posix.join(chart.path, name) : chart.file;
  const remedy = "Correct the chart, or pass the values that it needs with --values or --set.";
  return unreadable(chart.path, file, result.message, remedy, Number(line));
}
