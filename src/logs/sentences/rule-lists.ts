// Refusals that list whole rules: an escalation, and OLM's check before it installs.
import { type PolicyRule, permissionsOf } from "../../kube/rule.ts";
import { NO_RULE } from "./authorizer.ts";
import { refusedObject } from "./names.ts";
import { type Found, placed, type Reading, type Sentence, sentence, words } from "./sentence.ts";

/** Rules multiply out. This is far more than the largest role that Kubernetes or OpenShift ships. */
const MAX_PERMISSIONS = 5000;
/** The order of the fields where old servers print them without names. */
const POSITIONS = ["verbs", "apigroups", "resources", "resourcenames", "nonresourceurls"];

const LIST = /(?:([a-z]{1,20}): ?)?\[([^[\]]*)\]/gi;
const RULE = /\{[^{}]*\}/g;
/** Verbs come last in a rule, so the whole ones ahead of a cut still count. */
const CUT_OFF_VERBS = /(\], ?Verbs: ?\[(?:"[\w*]+" ?){1,20})[^\]]{0,40}$/;
const OLM_RULE = words(String.raw`Namespace: "+([\w-]*)"+((?: \w+: \[[^[\]]*\])+)`, "gi");
/** From here on, old servers list what the user does hold. */
const HELD = words(String.raw`user=&?\{([^\s]*)|ownerrules=`);
const WRITER = words(String.raw`user "+([^"]*)"+ (?:\(groups=[^)]*\) )?(?:is )?$`);

/** Reads `"get" "list"`, `get,list` or `get list`. A line break may have taken the space between two quoted items. */
function itemsOf(list: string): string[] {
  const spaced = list.replace(/(?<=[^\s",])""(?=[^\s",])/g, '" "');
  return list === "" ? [] : [...new Set(spaced.split(/[\s,]+/).map((item) => item.replaceAll('"', "")))];
}

function readRule(text: string): PolicyRule {
  const lists = new Map(
    [...text.matchAll(LIST)].map(([, field, list = ""], index) => [
      field?.toLowerCase() ?? POSITIONS[index],
      itemsOf(list),
    ]),
  );
  const named = (field: string): string[] => lists.get(field)?.filter((item) => item !== "") ?? [];
  const [groups = [], names] = [lists.get("apigroups"), named("resourcenames")];
  return {
    apiGroups: groups.length > 0 ? groups : [""],
    resources: named("resources"),
    resourceNames: names.length > 0 ? names : undefined,
    nonResourceURLs: named("nonresourceurls"),
    verbs: named("verbs"),
  };
}

function readRules(rules: { text: string; shared: Reading }[]): Reading[] {
  const readings: Reading[] = [];
  for (const { text, shared } of rules) {
    const rule = readRule(text);
    const size = Object.values(rule).reduce((product, list) => product * (list?.length || 1), 1);
    if (readings.length + size > MAX_PERMISSIONS) {
      return [
        ...readings,
        { ...shared, advice: [`The message lists over ${MAX_PERMISSIONS} permissions; the rest are left out.`] },
      ];
    }
    const paths = rule.verbs.flatMap(
      (verb) => rule.nonResourceURLs?.map((path) => ({ verb, path, ...placed("") })) ?? [],
    );
    readings.push(...[...permissionsOf(rule), ...paths].map((permission) => ({ ...shared, ...permission })));
  }
  return readings;
}

function escalation({ after, before }: Found): Reading[] {
  const held = HELD.exec(after);
  const writer = WRITER.exec(before);
  const object = refusedObject(before.slice(0, writer?.index));
  const shared: Reading = {
    cause: "escalation",
    subject: writer?.[1] ?? held?.[1],
    why: "It writes or binds a role, and may hand out only permissions that it holds itself.",
    advice: ["If the role that it writes does not need this, take it out of that role instead."],
    target: object && { group: object.group, resource: object.resource },
    ...(object?.resource.startsWith("cluster") ? placed("") : { scope: object ? "namespace" : "unknown" }),
  };
  const rules = after.slice(0, held?.index).replace(CUT_OFF_VERBS, "$1]}");
  const readings = readRules([...rules.matchAll(RULE)].map(([text]) => ({ text, shared })));
  return readings.length > 0 ? readings : [shared];
}

export const ruleListSentences: Sentence[] = [
  sentence(
    "attempting to grant RBAC permissions not currently held|(?:attempt to|cannot) grant extra privileges",
    escalation,
  ),
  sentence("service account requires the following permissions", ({ after }) =>
    readRules(
      [...after.matchAll(OLM_RULE)].map(([, namespace = "", text = ""]) => ({
        text,
        shared: { cause: "rbac", why: NO_RULE, ...placed(namespace) },
      })),
    ),
  ),
];
