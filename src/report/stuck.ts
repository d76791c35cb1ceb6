import { groupBy } from "../model/collections.ts";
import type { Unseen } from "../model/connection.ts";
import {
  describeRef,
  type Hold,
  type Remover,
  refName,
  type Step,
  type StuckObject,
  type StuckReport,
} from "../model/stuck.ts";
import { type Colors, count, NO_COLORS, place, safeLine } from "./terminal.ts";

/** A line of the tree, made safe, with what hangs from it. */
interface Branch {
  text: string;
  children: Branch[];
}

/** How many names of a kind are spelt out. The steps and the JSON name them all. */
const NAMES_SHOWN = 3;

/** The chains as trees, then the steps. */
export function formatStuck(report: StuckReport, colors: Colors = NO_COLORS): string {
  const sections = [
    ...objectBranches(report.stuck, undefined, colors).map((branch) => draw(branch)),
    ...(report.steps.length > 0 ? [[colors.bold("Steps, safest first. Stop as soon as the objects go.")]] : []),
    ...report.steps.map((step, index) => stepLines(step, index + 1, colors)),
    ...(report.unseen.length > 0 ? [unseenLines(report.unseen, colors)] : []),
    [safeLine(summary(report))],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function draw({ text, children }: Branch): string[] {
  const below = children.flatMap((child, index) => {
    const [first, rest] = index === children.length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
    return draw(child).map((line, row) => (row === 0 ? first : rest) + line);
  });
  return [text, ...below];
}

/** Objects that are held in the same way share a branch. */
function objectBranches(objects: StuckObject[], namespace: string | undefined, colors: Colors): Branch[] {
  const alike = [
    ...groupBy(objects, (object) =>
      JSON.stringify([object.resource, object.namespace, !object.since, object.holds, object.conditions]),
    ).values(),
  ];
  return alike.map((group) => {
    const [first] = group;
    const names = refName({ ...first, name: someOf(group.map(({ name }) => name)) });
    const where = first.namespace && first.namespace !== namespace ? ` in ${first.namespace}` : "";
    const earliest = group.map(({ since }) => since).sort()[0];
    const state = earliest ? `terminating since ${earliest}` : "not yet deleted";
    const inner = first.resource === "namespaces" ? first.name : first.namespace;
    const conditions = (first.conditions ?? []).map((message) => leaf(colors.dim(safeLine(`condition: ${message}`))));
    return {
      text: `${colors.bold(safeLine(names + where))}  ${colors.dim(safeLine(state))}`,
      children: [...conditions, ...first.holds.flatMap((hold) => holdBranches(hold, inner, colors))],
    };
  });
}

function holdBranches(hold: Hold, namespace: string | undefined, colors: Colors): Branch[] {
  const children = [
    ...(hold.remover ? removerLines(hold.remover).map((line) => leaf(safeLine(line))) : []),
    ...hold.causes.map(({ kind, message }) => leaf(`${colors.red(kind)}  ${safeLine(message)}`)),
    ...objectBranches(hold.waitsFor, namespace, colors),
  ];
  if (hold.finalizer === undefined) return children;
  const note = hold.remover ? "" : colors.dim("  Kubernetes removes it by itself");
  return [{ text: `finalizer ${colors.cyan(safeLine(hold.finalizer))}${note}`, children }];
}

function removerLines({ managers, workload, account, evidence, code }: Remover): string[] {
  return [
    ...(managers.length > 0 ? [`set by ${managers.join(", ")}`] : []),
    ...code.map((location) => `the code that should remove it is at ${place(location)}`),
    ...(workload ? [`controller ${describeRef(workload)}, as ${account?.name} (${evidence.join("; ")})`] : []),
  ];
}

function leaf(text: string): Branch {
  return { text, children: [] };
}

function someOf(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function stepLines(
  { risk, title, commands, afterwards = [], warning }: Step,
  number: number,
  colors: Colors,
): string[] {
  const paint = { inspect: colors.dim, repair: colors.green, bypass: colors.yellow, force: colors.red }[risk];
  const indented = (lines: string[]): string[] => lines.map((line) => `     ${safeLine(line)}`);
  return [
    `${number}. ${paint(risk)}  ${safeLine(title)}`,
    ...indented(commands),
    ...(afterwards.length > 0 ? ["   Undo this when the objects are gone:", ...indented(afterwards)] : []),
    ...(warning ? [`   ${safeLine(warning)}`] : []),
  ];
}

function unseenLines(unseen: Unseen[], colors: Colors): string[] {
  const lines = [...groupBy(unseen, ({ reason, namespace }) => `${namespace} ${reason}`).values()].map((group) => {
    const [{ reason, namespace }] = group;
    const resources = someOf(group.map(({ resource }) => resource));
    return `  ${safeLine(`${resources}${namespace ? ` in ${namespace}` : ""}: ${reason}`)}`;
  });
  return [colors.yellow("Unseen, and so not known to be clear:"), ...lines];
}

function summary({ target, stuck, recent, read, unseen }: StuckReport): string {
  if (target) return `${describeRef(target)} is ${stuck.length > 0 ? "still terminating" : "not being deleted"}.`;
  const none = unseen.length > 0 ? "Nothing that could be read is stuck" : "Nothing is stuck";
  const found = stuck.length > 0 ? `${count(stuck.length, "object is", "objects are")} stuck` : none;
  const young = recent > 0 ? ` Left out ${count(recent, "recent deletion")}: add --older-than=0 to see all.` : "";
  return `${found}. Read ${count(read.objects, "object")} of ${count(read.resources, "resource")}.${young}`;
}
