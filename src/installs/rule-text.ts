import type { Permission } from "../kube/request.ts";
import type { Location } from "../model/location.ts";
import { replaceActions } from "../model/template.ts";

type Field = "apiGroups" | "resources" | "verbs";

/** An RBAC rule as it is written, with the words of every template branch and the line of each. */
export type RuleText = { file: string } & Record<Field, { word: string; line: number }[]>;

/** Finds rules by their keys alone, so that it also works on templates, which are not YAML. */
export function rulesInText(text: string, file: string): RuleText[] {
  if (!text.includes("apiGroups")) return [];
  const rules: RuleText[] = [];
  let rule: RuleText | undefined;
  let field: Field | undefined;
  for (const [index, line] of replaceActions(text, () => "")
    .split("\n")
    .entries()) {
    if (!field && !line.includes(":")) continue;
    const [, dash, key, rest = ""] = /^\s*(-\s+)?\{?\s*(?:["']?(\w+)["']?:(?!\S))?([^#]*)/.exec(line) ?? [];
    if (key && dash) rule = undefined;
    for (const [place, part] of `${key ? `${key}:` : ""}${rest}`.split(/\b(\w+):(?!\S)/).entries()) {
      if (place % 2 === 1) {
        field = part === "apiGroups" || part === "resources" || part === "verbs" ? part : undefined;
        if (field && !rule) {
          rule = { file, apiGroups: [], resources: [], verbs: [] };
          rules.push(rule);
        }
      } else if (field) {
        for (const [word] of part.matchAll(/""|''|[\w*][\w*./-]*/g)) {
          rule?.[field].push({ word: /^["']/.test(word) ? "" : word, line: index + 1 });
        }
      }
    }
  }
  return rules.filter(({ apiGroups, resources, verbs }) => apiGroups.length && resources.length && verbs.length);
}

/** The place of a rule that names the permission, on at least one line that is not in use. */
export function findSpareRule(
  rules: RuleText[],
  { group, resource, verb }: Permission,
  isInUse: (at: Location) => boolean = () => false,
): Location | undefined {
  for (const rule of rules) {
    const placeOf = (field: Field, wanted: string): Location | undefined => {
      const found = rule[field].find(({ word }) => word === wanted || word === "*");
      return found && { file: rule.file, line: found.line };
    };
    const places = [placeOf("resources", resource), placeOf("verbs", verb), placeOf("apiGroups", group)];
    const spare = places.every((place) => place !== undefined) && places.find((place) => !isInUse(place));
    if (spare) return spare;
  }
  return undefined;
}
