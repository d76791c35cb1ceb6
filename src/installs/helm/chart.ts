import { posix } from "node:path";
import { isRecord, listAt, textAt, valueAt } from "../../kube/object.ts";
import { actionsIn, isSilent } from "../../model/template.ts";
import { readUpToVersions } from "../crd-file.ts";
import { isYaml, type Repository } from "../repository.ts";
import { cutSchemas, readYaml } from "../yaml.ts";

/** A text file of a chart. */
export interface ChartFile {
  /** Its path in the copy, from the top chart's folder. */
  name: string;
  /** Its path in the repository. */
  source: string;
  text: string;
}

/** A chart and its sub-charts, made ready to render with no network. */
export interface Chart {
  path: string;
  name: string;
  /** Chart.yaml, or the template that stands for it. */
  file: string;
  /** The defaults, which are parsed when first asked for. */
  values(): unknown;
  templates: ChartFile[];
  /** The YAML under `crds/`. */
  crds: ChartFile[];
  /** Values files, and YAML that templates may read. */
  data: ChartFile[];
  /** The rest of the copy. */
  others: Map<string, string | Uint8Array>;
  /** Dependencies that are not in the repository, and are not switched off by default. */
  missing: string[];
}

const CHART_FILE = /^Chart(\.(template|tmpl|tpl|in))?\.yaml(\.(template|tmpl|tpl|in))?$/;
const VALUES_FILE = /^values(\.(template|tmpl|tpl|in))?\.yaml(\.(template|tmpl|tpl|in))?$/;
const MAX_NESTING = 5;

/** Chart.yaml, or a file from which a release script makes it. */
export function isChartFile(path: string): boolean {
  return CHART_FILE.test(posix.basename(path));
}

export function loadChart(repository: Repository, path: string): Chart {
  const chart: Chart = {
    path,
    name: "",
    file: "",
    values: () => ({}),
    templates: [],
    crds: [],
    data: [],
    others: new Map(),
    missing: [],
  };
  return Object.assign(chart, addChart(chart, repository, path, ""));
}

/** Adds the chart in `folder` to the copy, under `prefix`. */
function addChart(
  chart: Chart,
  repository: Repository,
  folder: string,
  prefix: string,
): Pick<Chart, "name" | "file" | "values"> {
  const names = repository.filesUnder(folder).map((path) => (folder === "." ? path : path.slice(folder.length + 1)));
  const sourceOf = (name: string): string => posix.join(folder, name);
  const parse = (name: string): unknown => readYaml(read(name)).documents[0]?.value;
  const pick = (usual: string, pattern: RegExp): string =>
    names.includes(usual) ? usual : (names.find((name) => pattern.test(name)) ?? usual);
  const read = (name: string): string => repository.read(sourceOf(name)) ?? "";
  const fileOf = (name: string, text = cutSchemas(read(name), controlActions)): ChartFile => ({
    name: prefix + name,
    source: repository.realPath(sourceOf(name)),
    text,
  });

  const chartFile = pick("Chart.yaml", CHART_FILE);
  const valuesFile = pick("values.yaml", VALUES_FILE);
  const templates = names.filter((name) => name.startsWith("templates/")).map((name) => fileOf(name));
  const readsFiles = templates.some(({ text }) => text.includes(".Files"));
  // What looks like an action under `crds/` is plain text, such as an example in a description.
  const crdText = (name: string): string =>
    cutSchemas(readsFiles ? read(name) : readUpToVersions(repository, sourceOf(name)));
  chart.templates.push(...templates);
  for (const name of names) {
    // A values schema is left out because it can refer to URLs, which Helm would fetch.
    if (/^(templates\/|charts\/|(Chart|requirements)\.|values\.schema\.json$)/.test(name)) continue;
    if (name === valuesFile) chart.data.push({ ...fileOf(name), name: `${prefix}values.yaml` });
    else if (name.startsWith("crds/") && isYaml(name)) chart.crds.push(fileOf(name, crdText(name)));
    else if (readsFiles && isYaml(name)) chart.data.push(fileOf(name));
    else if (readsFiles || name === ".helmignore")
      chart.others.set(prefix + name, repository.bytes(sourceOf(name)) ?? "");
  }

  const metadata = parse(chartFile);
  let defaults: unknown;
  const values = (): unknown => (defaults ??= parse(valuesFile) ?? {});
  const addSubchart = (from: string, as: string): string[] =>
    prefix.split("/").length > 2 * MAX_NESTING
      ? []
      : [addChart(chart, repository, from, `${prefix}charts/${as}/`).name];
  const present = names.flatMap((name) => {
    const [, subchart] = /^charts\/([^/]+)\/Chart\.yaml$/.exec(name) ?? [];
    if (subchart) return addSubchart(sourceOf(`charts/${subchart}`), subchart);
    const [, archive] = /^charts\/([^/]+?)-v?\d[^/]*\.tgz$/.exec(name) ?? [];
    if (archive) chart.others.set(prefix + name, repository.bytes(sourceOf(name)) ?? "");
    return archive ?? [];
  });
  const declared = [metadata, parse("requirements.yaml")].flatMap((holder) => listAt(holder, "dependencies"));
  const dependencies = declared.filter(isRecord).flatMap((dependency) => {
    const name = String(dependency.name);
    const local = /^file:\/\/(.*)/.exec(textAt(dependency, "repository") ?? "")?.[1];
    if (!present.includes(name) && local && repository.typeOf(sourceOf(`${local}/Chart.yaml`))) {
      present.push(...addSubchart(sourceOf(`${local}/.`), `local-${present.length}`));
    }
    if (present.includes(name)) return [{ ...dependency, version: ">=0.0.0-0" }];
    if (valueAt(values(), ...(textAt(dependency, "condition") ?? "").split(".")) !== false) chart.missing.push(name);
    return [];
  });

  const written = textAt(metadata, "name") ?? "";
  const name = /^\w[\w.-]*$/.test(written) ? written : posix.basename(repository.absolute(folder));
  chart.others.set(`${prefix}Chart.yaml`, JSON.stringify(renderableMetadata(metadata, name, dependencies)));
  return { name, file: sourceOf(chartFile), values };
}

/** Chart.yaml without what would stop a render: a `kubeVersion` constraint, or a version left for a script to fill. */
function renderableMetadata(metadata: unknown, name: string, dependencies: unknown[]): object {
  const version = String(valueAt(metadata, "version"));
  return {
    ...(isRecord(metadata) ? metadata : {}),
    apiVersion: "v2",
    name,
    version: /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version) ? version : "0.0.0",
    kubeVersion: undefined,
    dependencies,
  };
}

/** The actions that must outlive a schema for the template to stay balanced. */
function controlActions(block: string): string {
  return actionsIn(block)
    .filter((action) => action.code !== "" && isSilent(action))
    .map(({ code }) => `{{ ${code} }}`)
    .join("");
}
