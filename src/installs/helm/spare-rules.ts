import { ruleAllowsSome, writtenRules } from "../../kube/rule.ts";
import { isRole } from "../../kube/validation.ts";
import type { Install, Manifest } from "../../model/install.ts";
import { findSpareRule, type RuleText, rulesInText } from "../rule-text.ts";
import type { ChartFile } from "./chart.ts";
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
      return spare ?? (manifests.some(isRendered) ? undefined : findSpareRule(inData, permission));
    };
  };
}
