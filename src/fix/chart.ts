// A finding speaks of one rendering. An edit to a chart has to say the same in the chart's own terms.
import { listAt, textAt, valueAt } from "../kube/object.ts";
import { permissionName } from "../kube/request.ts";
import { userName } from "../kube/subject.ts";
import type { Action } from "../model/template.ts";
import type { Workload } from "../model/workload.ts";
import type { Goal } from "./goals.ts";
import type { Project } from "./project.ts";
import type { SourceText, Span } from "./text/splice.ts";
import { actionsWithin } from "./text/template.ts";

/** The containers that run as the goal's identity, first those whose program needs the grants. */
export function workloadsOf({ reportedIn: [rbac], subject, grants }: Goal): Workload[] {
  const wanted = new Set(grants.map(permissionName));
  const uses = ({ needs }: Workload): number =>
    new Set(needs.map(permissionName).filter((name) => wanted.has(name))).size;
  const own = rbac.workloads.filter((workload) => subject && userName(workload.subject) === userName(subject));
  return own.sort((a, b) => uses(b) - uses(a));
}

/** Whether only some of a chart's settings call for the goal, so that its default must not gain by it. */
export function isConditional({ reportedIn: [{ install }] }: Goal): boolean {
  return install.kind === "helm" && install.variant !== undefined;
}

/** A template condition that holds under the settings that the goal is reported for. Undefined if none can be written. */
export function conditionOf({ reportedIn }: Goal): string | undefined {
  const tests = reportedIn.flatMap(({ install }) => testFor(install.variant ?? "") ?? []);
  return tests.length > 1 ? `or ${tests.map((test) => (test.includes(" ") ? `(${test})` : test)).join(" ")}` : tests[0];
}

/** A variant that is a whole values file has no test. */
function testFor(variant: string): string | undefined {
  const [, path, value = ""] = /^([a-z_]\w*(?:\.[a-z_]\w*)*)=(\{?[\w=.:/-]+\}?)$/i.exec(variant) ?? [];
  if (!path) return undefined;
  const field = `.Values.${path}`;
  // A namespace or a selector is only a sample: what counts is that one is set.
  if (value === "true" || /(namespaces?|selector)$/i.test(path)) return field;
  if (value === "false") return `not ${field}`;
  if (/^\d+$/.test(value)) return `ge (int ${field}) ${value}`;
  return value.startsWith("{") ? `has "${value.slice(1, -1)}" ${field}` : `eq ${field} "${value}"`;
}

/**
 * How to write a name or a namespace that the program was told by its container: as the template action that wrote
 * it there. "literal" means that no template decides it, and undefined that one does in a way that cannot be copied.
 */
export function originOf(value: string, goal: Goal, project: Project): { action: string } | "literal" | undefined {
  const [{ install }] = goal.reportedIn;
  if (install.kind !== "helm" && install.kind !== "embedded") return "literal";
  const isTold = workloadsOf(goal).some(({ invocation: { args, env, files } }) =>
    [...args, ...Object.values(env), ...Object.values(files)].some((text) => text?.includes(value)),
  );
  if (!isTold) return "literal";
  for (const { source, line, actions } of linesTelling((text) => text === value, goal, project)) {
    const [action, ...others] = actions;
    if (!action && source.slice(line).includes(value) && source.file.includes("templates/")) return "literal";
    if (!action || others.length > 0) continue;
    // A local variable means nothing elsewhere, and a list of namespaces is not a namespace.
    const isPortable = /\.(Values|Release)\b|^include /.test(action.code) && !/\$\w|\bjoin\b/.test(action.code);
    if (isPortable && !listIn(action.code)) return { action: source.slice(action) };
  }
  return undefined;
}

/** A template expression for the list of namespaces that the program was told, if this is one of them. */
export function listBehind(namespace: string, goal: Goal, project: Project): string | undefined {
  const lines = linesTelling((text) => text.split(",").includes(namespace), goal, project);
  return (
    lines.map(({ actions: [action, other] }) => action && !other && listIn(action.code)).find(Boolean) || undefined
  );
}

function listIn(code: string): string | undefined {
  const [, joined, piped] = /^join "," (\.Values[\w.]+)|^(\.Values[\w.]+) \| join ","/.exec(code) ?? [];
  const text = /^\.Values[\w.]*[nN]amespaces\b/.exec(code)?.[0];
  return joined ?? piped ?? (text && `compact (splitList "," (default "" ${text}))`);
}

/** The source lines of the arguments and variables that have such a value, with their template actions. */
function linesTelling(
  isWanted: (value: string) => boolean,
  goal: Goal,
  project: Project,
): { source: SourceText; line: Span; actions: Action[] }[] {
  return workloadsOf(goal).flatMap(({ manifest, path }) => {
    const container = valueAt(manifest.object, ...path);
    const fields = [
      ...["command", "args"].flatMap((list) => listAt(container, list).map((_, index) => [list, index])),
      ...listAt(container, "env").map((_, index) => ["env", index, "value"]),
    ];
    return fields.flatMap((field) => {
      if (!isWanted(textAt(container, ...field)?.replace(/^-[\w-]+=/, "") ?? "")) return [];
      const location = manifest.locate([...path, ...field]);
      const source = project.source(location.file);
      const line = source?.span(location);
      return source && line ? { source, line, actions: actionsWithin(source, line) } : [];
    });
  });
}
