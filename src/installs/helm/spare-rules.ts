import { ruleAllowsSome, writtenRules } from "../../kube/rule.ts";
import { isRole } from "../../kube/validation.ts";
import type { Install, Manifest } from "../../model/install.ts";
import type { Location } from "../../model/location.ts";
import { actionsIn, blocksOf } from "../../model/template.ts";
import { findSpareRule, type RuleText, rulesInText } from "../rule-text.ts";
import type { Chart, ChartFile } from "./chart.ts";
import { marksIn } from "./marks.ts";
import type { Output, Release } from "./render.ts";

/** For one output of a chart, the look-up of rules that the chart holds and that output lacks. */
export function spareRulesOf({
  chart,
  templates,
}: Release): (outputs: Output[], manifests: Manifest[]) => Install["couldGrant"] {
  const rulesIn = (files: ChartFile[]): RuleText[] => files.flatMap(({ text, source }) => rulesInText(text, source));
  let inTemplates: RuleText[] | undefined;
  let inData: RuleText[] | undefined;
  return (outputs, manifests) => {
    let used: Set<string> | undefined;
    return (permission) => {
      inTemplates ??= rulesIn(chart.templates);
      inData ??= rulesIn(chart.data.filter(({ name }) => !/(^|\/)(ci|tests?)\//.test(name)));
      used ??= new Set(
        outputs.flatMap(({ text }) => marksIn(text, templates)).map(({ file, line }) => `${file}:${line}`),
      );
      const spare = findSpareRule(inTemplates, permission, ({ file, line }) => used?.has(`${file}:${line}`) === true);
      // Lines of values and other data carry no marks, so one counts as used if any role has the permission.
      const isRendered = ({ object }: Manifest): boolean =>
        isRole(object) && writtenRules(object).some((rule) => ruleAllowsSome(rule, permission));
      if (spare) return asksForApi(chart, spare, permission.group) ? { ...spare, followsApi: true } : spare;
      const inValues = findSpareRule(inData, permission);
      return inValues && !manifests.some(isRendered) ? inValues : undefined;
    };
  };
}

/** Whether a line stands in a block that tests for an API group. `helm template` knows of none but the built-in ones. */
function asksForApi({ templates }: Chart, { file, line }: Location, group: string): boolean {
  const text = templates.find(({ source }) => source === file)?.text ?? "";
  const offset = text.split("\n", line).join("\n").length;
  return blocksOf(actionsIn(text)).some(
    ({ open, branches, close }) =>
      open.start < offset &&
      offset < (branches[0] ?? close).start &&
      group !== "" &&
      open.code.includes(`APIVersions.Has "${group}/`),
  );
}
