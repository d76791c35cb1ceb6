// Finds the values worth trying by reading the templates: those that decide RBAC, a workload, or how a container starts.
import { valueAt } from "../../kube/object.ts";
import { WORKLOAD_LINE } from "../../model/pods.ts";
import { type Action, actionsIn, type Block, blocksOf, definedName, includedNames } from "../../model/template.ts";
import type { Chart } from "./chart.ts";

/** One value, set to something other than its default. */
export interface Switch {
  path: string[];
  value: unknown;
}

/** An action, with `.x` and `$x` spelt out as the values that they stand for. */
interface Use extends Action {
  /** The template text that the action decides or is part of. */
  governs: string;
  /** The named template that holds it. */
  owner?: string;
}

const RBAC = /\b(apiGroups|verbs|roleRef|subjects):|\bkind: .*(Role|ServiceAccount\b)/;
const START =
  /^[ \t]*- ["']?--?\w|["']--\w|\bname: ["']?[A-Z][A-Z\d_]+["']?\s*$|\b(args|command|serviceAccountName):|^[ \t]*value: /m;
const VALUE = /\.Values((?:\.\w+)+)/g;
const SAMPLE_NAMESPACE = "team-a";

/** The switches of a chart, the most telling first. */
export function switchesOf(chart: Chart, customKinds: string[]): Switch[] {
  // In order of importance. An object of the project's own kinds may block the uninstall.
  const own = new RegExp(`^kind: ["']?(${customKinds.filter((kind) => /^\w+$/.test(kind)).join("|")})["']?\\r?$`, "m");
  const concerns = [RBAC, WORKLOAD_LINE, START, own];
  const bodies = new Map<string, string>();
  const uses = chart.templates
    .filter(({ name }) => name.startsWith("templates/") && !/NOTES\.txt$|\/tests?\//.test(name))
    .flatMap(({ text }) => usesIn(text, bodies));
  const withHelpers = (text: string): string[] => {
    const names = new Set(includedNames(text));
    for (const name of names) for (const called of includedNames(bodies.get(name) ?? "")) names.add(called);
    return [...names];
  };
  const ranked = uses.flatMap((use) => {
    const text = [use.governs, ...withHelpers(use.governs).map((name) => bodies.get(name))].join("\n");
    const rank = concerns.findIndex((concern) => concern.test(text));
    if (rank < 0) return [];
    const helpers = withHelpers(use.code);
    const deciding = uses.filter(({ owner }) => use.keyword !== "" && owner !== undefined && helpers.includes(owner));
    return [use, ...deciding].flatMap((each) => switchesIn(each, chart.values())).map((found) => ({ found, rank }));
  });
  ranked.sort((a, b) => a.rank - b.rank);
  return [...new Map(ranked.map(({ found }) => [labelOf(found), found])).values()];
}

/** The switch as `--set` takes it. */
export function labelOf({ path, value }: Switch): string {
  return `${path.join(".")}=${Array.isArray(value) ? `{${value.join(",")}}` : value}`;
}

function usesIn(text: string, bodies: Map<string, string>): Use[] {
  const actions = actionsIn(text);
  const blocks = new Map(
    blocksOf(actions).flatMap((block) => [block.open, ...block.branches].map((action) => [action, block])),
  );
  const variables = new Map<string, string>();
  const open: { dot: string; owner?: string }[] = [{ dot: "" }];
  return actions.map((action) => {
    const { dot, owner } = open.at(-1) ?? { dot: "" };
    const code = action.code
      .replace(
        /(?<=^|[\s(])\.(?!Values\b)(?=[a-z]|\s|\)|$)(\w?)/g,
        (_, next) => `${dot}${next || !dot ? `.${next}` : ""}`,
      )
      .replace(/\$\w+(?!\w|\s*:?=)/g, (name) => variables.get(name) ?? name);
    const [, variable, assigned] = /^(\$\w+)\s*:?=\s*(.*)/s.exec(code) ?? [];
    // Bounded, because a variable that is built from itself doubles each time.
    if (variable && assigned) variables.set(variable, assigned.slice(0, 500));

    const block = blocks.get(action);
    const name = definedName(action);
    if (block && name) bodies.set(name, bodyOf(text, block));
    if (action.keyword === "end" && open.length > 1) open.pop();
    else if (block?.open === action) {
      const inner = /^with \$?(\.Values[\w.]*)$/.exec(code)?.[1] ?? "";
      open.push({ dot: action.keyword === "if" ? dot : inner, owner: name ?? owner });
    }
    const line = text.slice(text.lastIndexOf("\n", action.start) + 1, action.end);
    const governs = block && !name ? contextOf(text, block) : line;
    return { ...action, code, governs: variable || name ? "" : governs, owner };
  });
}

function bodyOf(text: string, { open, close }: Block): string {
  return text.slice(open.end, close.start);
}

/** A block's body. One that holds only list items, such as verbs, comes with the key that they belong to. */
function contextOf(text: string, block: Block): string {
  const body = bodyOf(text, block);
  if (/^[ \t-]*\w+:/m.test(body)) return body;
  const key =
    text
      .slice(Math.max(0, block.open.start - 1000), block.open.start)
      .match(/\b\w+:(?=\s)/g)
      ?.at(-1) ?? "";
  return `${/^(resources|rules):/.test(key) && RBAC.test(text) ? "verbs:" : key}\n${body}`;
}

function switchesIn({ code, keyword }: Use, values: unknown): Switch[] {
  return [...code.matchAll(VALUE)].flatMap(([reference, dotted = ""]) => {
    const path = dotted.slice(1).split(".");
    const current = valueAt(values, ...path);
    const others = [...alternatives(path, current, keyword !== ""), ...comparedWith(code, reference)];
    return others.filter((value) => String(value) !== String(current)).map((value) => ({ path, value }));
  });
}

function alternatives(path: string[], current: unknown, isCondition: boolean): unknown[] {
  const key = path.at(-1) ?? "";
  // These hand RBAC over to the user, so there would be nothing to check.
  if (
    current === true &&
    /(rbac|serviceAccount)\.?(create|enabled?)?$|create(rbac|serviceAccount)$/i.test(path.join("."))
  )
    return [];
  if (typeof current === "boolean") return [!current];
  if (current === "true" || current === "false") return [String(current === "false")];
  if (/^replica(s|Count)$/.test(key)) return current === 1 && isCondition ? [2] : [];
  const isUnset = current === undefined || current === null;
  if (isUnset && /^enable|enabled$/i.test(key)) return [true];
  if (/namespaces?$/i.test(key) && (isUnset || ["", "*"].includes(String(current)))) {
    return [Array.isArray(current) || (isUnset && key.endsWith("s")) ? [SAMPLE_NAMESPACE] : SAMPLE_NAMESPACE];
  }
  return /namespaceSelector$/i.test(key) && current === "" ? ["team=a"] : [];
}

/** The words that a template compares a value with, or looks for in it. */
function comparedWith(code: string, reference: string): unknown[] {
  const value = String.raw`\(?\$?${reference.replaceAll(".", "\\.")}(?![\w.])(?:[^()"]*\))?`;
  const words = (pattern: string): string[] =>
    [...code.matchAll(new RegExp(pattern, "g"))].flatMap(([, word]) => word ?? []);
  return [
    ...words(String.raw`\b(?:eq|ne) +${value} +"([^"]+)"`),
    ...words(String.raw`\b(?:eq|ne) +"([^"]+)" +${value}`),
    ...words(String.raw`\bhas +"([^"]+)" +${value}`).map((word) => [word]),
  ];
}
