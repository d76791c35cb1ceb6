import { check } from "../../../src/commands/check.ts";
import { makeProject } from "../../support/project.ts";
import { filesUnder, readPage, teardownProject } from "../pages.ts";

type Files = Record<string, string>;

export const ROLE = "chart/templates/role.yaml";
export const OPERATOR = "chart/templates/operator.yaml";

/** The whole project of a rule's failing example, or of its passing one. */
export function example(rule: string, passing = false): Files {
  const page = readPage(`rules/${rule}.md`);
  return { ...teardownProject, ...filesUnder(page, "Fails"), ...(passing && filesUnder(page, "Passes")) };
}

/** Replaces the first match in one file, which must have one. */
export function edited(files: Files, file: string, from: string | RegExp, to: string): Files {
  const text = files[file].replace(from, to);
  if (text === files[file]) throw new Error(`${file} has no ${from}`);
  return { ...files, [file]: text };
}

/** The controller watches namespace shop, where a RoleBinding is its only grant. */
export function boundInShop(metadata = "") {
  return edited(
    example("namespace-deadlock", true),
    OPERATOR,
    "kind: ClusterRoleBinding\nmetadata: { name: operator",
    `kind: RoleBinding\nmetadata: { name: operator, namespace: shop${metadata}`,
  );
}

/** Every finding but those on unused grants, which the edits here leave behind. */
export async function findingsOn(files: Files, options = {}) {
  const { findings } = await check({ dir: makeProject(files), ...options });
  return findings.filter(({ rule }) => rule !== "unused-grant");
}

export async function summariesOf(files: Files, options = {}) {
  return (await findingsOn(files, options)).map(({ severity, message }) => `${severity}: ${message}`);
}

export function placesOf({ location, related }) {
  return [location, ...related].map(({ file, line }) => `${file}:${line}`);
}
