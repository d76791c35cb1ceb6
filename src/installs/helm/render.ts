import { InputError } from "../../model/error.ts";
import type { ReadContext } from "../source.ts";
import type { ToolResult } from "../workshop.ts";
import { readYaml } from "../yaml.ts";
import type { Chart, ChartFile } from "./chart.ts";

/** A chart with the templates and the namespace that it is rendered with. */
export interface Release {
  chart: Chart;
  templates: ChartFile[];
  namespace: string;
}

/** What one template wrote. */
export interface Output {
  /** The template's path from the top chart's folder. */
  name: string;
  text: string;
}

/** Stated, because Helm's own default differs from build to build. */
const KUBE_VERSION = "1.34.0";

/** Runs `helm template` on a copy of the chart. `override` is one more values file. */
export function runHelm(
  { chart, templates, namespace }: Release,
  { repository, workshop, settings }: ReadContext,
  override?: unknown,
): Promise<ToolResult> {
  const files = new Map<string, string | Uint8Array>();
  const readsFiles = templates.some(({ text }) => text.includes(".Files"));
  for (const [name, content] of chart.others) files.set(`chart/${name}`, content);
  for (const { name, text } of [...chart.data, ...(readsFiles ? chart.crds : []), ...templates])
    files.set(`chart/${name}`, text);

  const values = (settings.values ?? []).map((named) => {
    const text = repository.read(repository.admit(named));
    if (text === undefined) throw new InputError(`The values file ${named} is not a file that can be read.`);
    const [error] = readYaml(text).errors;
    if (error) throw new InputError(`${named}:${error.line} is not valid YAML: ${error.message}`);
    return text;
  });
  if (override !== undefined) values.push(JSON.stringify(override));
  for (const [index, text] of values.entries()) files.set(`values-${index}.yaml`, text);

  const options = [
    `--namespace=${namespace}`,
    `--kube-version=${settings.kubeVersion ?? KUBE_VERSION}`,
    ...(settings.apiVersions ?? []).map((version) => `--api-versions=${version}`),
    ...values.map((_, index) => `--values=values-${index}.yaml`),
    ...(settings.set ?? []).map((setting) => `--set=${setting}`),
  ];
  return workshop.run("helm", ["template", ...options, "--", settings.release ?? "release", "./chart"], files);
}

/** Splits Helm's output at its `# Source:` comments. */
export function outputsIn(text: string): Output[] {
  const [, ...parts] = text.split(/^---\n# Source: [^/\n]*\/(.*)\n/m);
  return parts.flatMap((name, index) => (index % 2 === 0 ? [{ name, text: parts[index + 1] ?? "" }] : []));
}
