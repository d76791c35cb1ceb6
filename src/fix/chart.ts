// A finding speaks of one rendering. An edit to a chart has to say the same in the chart's own terms.
import { listAt, textAt, valueAt } from "../kube/object.ts";
import { permissionName } from "../kube/request.ts";
import { userName } from "../kube/subject.ts";
import type { Workload } from "../model/workload.ts";
import type { Goal } from "./goals.ts";
import type { Project } from "./project.ts";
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
  const workloads = workloadsOf(goal);
  const isTold = workloads.some(({ invocation: { args, env, files } }) =>
    [...args, ...Object.values(env), ...Object.values(files)].some((text) => text?.includes(value)),
  );
  if (!isTold) return "literal";
  for (const { manifest, path } of workloads) {
    const container = valueAt(manifest.object, ...path);
    const fields = [
      ...["command", "args"].flatMap((list) => listAt(container, list).map((_, index) => [list, index])),
      ...listAt(container, "env").map((_, index) => ["env", index, "value"]),
    ];
    for (const field of fields) {
      if (textAt(container, ...field)?.replace(/^-[\w-]+=/, "") !== value) continue;
      const location = manifest.locate([...path, ...field]);
      const source = project.source(location.file);
      if (!source) continue;
      const line = source.span(location);
      const [action, ...others] = actionsWithin(source, line);
      if (!action && source.slice(line).includes(value) && location.file.includes("templates/")) return "literal";
      // A local variable means nothing elsewhere, and a list of namespaces is not a namespace.
      const isPortable = /\.(Values|Release)\b|^include /.test(action?.code ?? "");
      if (
        action &&
        others.length === 0 &&
        isPortable &&
        !/\$\w|\bjoin\b|\.Values[\w.]*[nN]amespaces\b/.test(action.code)
      ) {
        return { action: source.slice(action) };
      }
    }
  }
  return undefined;
}
