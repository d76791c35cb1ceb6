import { actionsIn, definedName, includedNames } from "../../model/template.ts";
import type { ChartFile } from "./chart.ts";

/** What a softened `fail` writes in place of stopping the render. */
export const FAILED = "#@@failed@@";

const STRING = String.raw`"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60`;
/** Strings come first in each pattern, so that the word is not found inside one. */
const REQUIRED = new RegExp(
  String.raw`${STRING}|(?<![\w.$])(required)\s+(?:${STRING}|\((?:${STRING}|[^()"])*\)|\$\w+)`,
  "g",
);
const FAIL = new RegExp(String.raw`${STRING}|(?<![\w.$])(fail)\b`, "g");
const CERTIFICATE = new RegExp(
  String.raw`${STRING}|(?<![\w.$])(gen(?:CA|SignedCert|SelfSignedCert)(?:WithKey)?|buildCustomCert)\b`,
  "g",
);
const PRIVATE_KEY = new RegExp(String.raw`${STRING}|(?<![\w.$])(genPrivateKey)\b`, "g");

/** Making a key takes longer than all the rest of a render, and would be done for each variant. No rule reads one. */
export function withoutKeyGeneration(templates: ChartFile[]): ChartFile[] {
  const certificate = 'coalesce (dict "Cert" "certificate" "Key" "key")';
  return templates.map((file) =>
    /\b(gen[A-Z]|buildCustomCert)/.test(file.text)
      ? rewrite(rewrite(file, CERTIFICATE, certificate), PRIVATE_KEY, 'coalesce "key"')
      : file,
  );
}

/** Gives every `required` value that is not set a placeholder. */
export function withPlaceholders(templates: ChartFile[]): ChartFile[] {
  return templates.map((file) => rewrite(file, REQUIRED, 'default "placeholder"'));
}

/** Makes `fail` write a comment and go on. */
export function withSoftFailures(templates: ChartFile[]): ChartFile[] {
  return templates.map((file) => rewrite(file, FAIL, `or " ${FAILED}\\n"`));
}

function rewrite(file: ChartFile, pattern: RegExp, replacement: string): ChartFile {
  let text = "";
  let from = 0;
  for (const { start, end, code } of actionsIn(file.text)) {
    if (code === "") continue;
    const action = file.text.slice(start, end).replace(pattern, (whole, word) => (word ? replacement : whole));
    text += file.text.slice(from, start) + action;
    from = end;
  }
  return { ...file, text: text + file.text.slice(from) };
}

/** What library charts conventionally mean by a helper's name. Any other helper writes nothing. */
const CONVENTIONS: [RegExp, string][] = [
  [/\.fullname/i, "{{ .Release.Name }}-{{ .Chart.Name }}"],
  [/\.namespace$/, "{{ .Release.Namespace }}"],
  [/\.name$/, "{{ .Chart.Name }}"],
  [/rbac\.apiVersion$/, "rbac.authorization.k8s.io/v1"],
  [/(deployment|statefulset|daemonset)\.apiVersion$/i, "apps/v1"],
  [/job\.apiVersion$/i, "batch/v1"],
  [/\.image$/, "{{ with .imageRoot }}{{ .repository }}{{ end }}"],
  [/\.render$/, '{{ if kindIs "string" .value }}{{ tpl .value .context }}{{ else }}{{ toYaml .value }}{{ end }}'],
];

/** Defines the helpers that a library chart would, had it been downloaded. Undefined if none is called. */
export function missingHelpers(templates: ChartFile[]): ChartFile | undefined {
  const actions = templates.flatMap(({ text }) => actionsIn(text));
  const names = new Set(actions.flatMap(({ code }) => includedNames(code)));
  for (const action of actions) names.delete(definedName(action) ?? "");
  const definitions = [...names].map((name) => {
    const body = CONVENTIONS.find(([pattern]) => pattern.test(name))?.[1] ?? "";
    return `{{ define "${name}" }}${body}{{ end }}`;
  });
  return names.size > 0 ? { name: "templates/_stand-ins.tpl", source: "", text: definitions.join("\n") } : undefined;
}
