import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { fix } from "../../src/commands/fix.ts";
import { baseProject } from "../rules/pages.ts";
import { makeProject } from "../support/project.ts";

/** The base project's program, which lists and watches nodes, with more needs such as "get secrets name=tls". */
export function needing(...needs: string[]) {
  const comments = needs.map((need) => `\t// rbacheck:need ${need} -- for the test\n`).join("");
  return { "work.go": baseProject["work.go"].replace("\treturn", `${comments}\treturn`) };
}

export function role(rules: string, kind = "ClusterRole", name = "operator") {
  const namespace = kind === "Role" ? "  namespace: operators\n" : "";
  return `apiVersion: rbac.authorization.k8s.io/v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${namespace}rules:\n${rules}`;
}

export function binding(kind = "ClusterRole", name = "operator", accounts = ["operator"]) {
  return `apiVersion: rbac.authorization.k8s.io/v1
kind: ${kind}Binding
metadata:
  name: ${name}
${kind === "Role" ? "  namespace: operators\n" : ""}roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ${kind}
  name: ${name}
subjects:
${accounts.map((account) => `- kind: ServiceAccount\n  name: ${account}\n  namespace: operators\n`).join("")}`;
}

/**
 * Fixes the base project with these files on top, and holds that a second run changes nothing. `changed` has the
 * new text of each file that differs, and `left` the reason for each finding that stays.
 */
export async function fixed(files: Record<string, string>, options = {}) {
  const before = { ...baseProject, ...files };
  const dir = makeProject(before);
  const report = await fix({ dir, ...options });
  const after = Object.keys(before).map((file) => [file, readFileSync(join(dir, file), "utf8")]);
  const changed = Object.fromEntries(after.filter(([file, text]) => text !== before[file]));
  expect(report.files.map(({ file }) => file)).toEqual(Object.keys(changed).sort());
  expect((await fix({ dir, ...options })).files).toEqual([]);
  return { changed, left: report.left.map(({ reason }) => reason) };
}

/** Takes files whose lines start with "+" where fix should add them and "~" where it should remove them. */
export async function expectEdits(marked: Record<string, string>, options = {}) {
  const version = (kept: RegExp, dropped: RegExp) =>
    Object.entries(marked).map(([file, text]) => [file, text.replace(dropped, "").replace(kept, "")]);
  const before = Object.fromEntries(version(/^~/gm, /^\+.*\r?\n/gm));
  const after = version(/^\+/gm, /^~.*\r?\n/gm).filter(([file, text]) => text !== before[file]);
  expect(await fixed(before, options)).toEqual({ changed: Object.fromEntries(after), left: [] });
}

/** Marks every line of a text as added. */
export const added = (text: string) => text.replace(/^(?=.)/gm, "+");
