import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { dump, loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { check } from "../../src/commands/check.ts";
import { fix } from "../../src/commands/fix.ts";
import { baseProject } from "../rules/pages.ts";
import { beyond, holdings, reportedIn } from "../support/holdings.mjs";
import { makeProject } from "../support/project.ts";
import { binding, needing, role } from "./support.ts";

const VERBS = ["get", "list", "watch", "create", "update", "delete"];
const RESOURCES = { "": ["pods", "secrets", "configmaps", "pods/status"], apps: ["deployments", "daemonsets"] };
const some = (words) => fc.shuffledSubarray(words, { minLength: 1, maxLength: Math.min(3, words.length) });
const groups = fc.constantFrom("", "", "apps");
const seldom = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, { arbitrary, weight: 1 });

const rules = fc.array(
  groups.chain((group) =>
    fc.record({
      apiGroups: fc.constantFrom([group], [group], [group, "batch"]),
      resources: some(RESOURCES[group]),
      resourceNames: seldom(some(["one", "two"])),
      verbs: some(VERBS),
    }),
  ),
  { minLength: 1, maxLength: 5 },
);
const needs = fc.array(
  groups.chain((group) =>
    fc
      .tuple(
        some(VERBS),
        fc.constantFrom(...RESOURCES[group]),
        fc.constantFrom("", "", " namespace=operators", " namespace=other"),
        seldom(fc.constant(" name=one")),
      )
      .map(
        ([verbs, resource, where, name = ""]) => `${verbs} ${group ? `${resource}.${group}` : resource}${where}${name}`,
      ),
  ),
  { minLength: 1, maxLength: 5 },
);
const style = fc.record({
  flowLevel: fc.constantFrom(-1, 1, 2),
  forceQuotes: fc.boolean(),
  indent: fc.constantFrom(2, 4),
  sortKeys: fc.boolean(),
});
const projects = fc.record({
  wide: rules,
  narrow: seldom(rules),
  needs,
  style,
  isShared: seldom(fc.constant(true)),
  lineEnd: fc.constantFrom("\n", "\r\n"),
});

function write({ wide, narrow, needs, style, isShared, lineEnd }) {
  const written = (list) => dump(JSON.parse(JSON.stringify(list)), style).replace(/^(?=-)/gm, "# a comment\n");
  const roles = [role(written(wide)), ...(narrow ? [role(written(narrow), "Role", "local")] : [])];
  const bindings = [
    binding("ClusterRole", "operator", isShared ? ["operator", "viewer"] : undefined),
    ...(narrow ? [binding("Role", "local")] : []),
  ];
  return makeProject({
    ...baseProject,
    ...needing(...needs),
    "deploy/role.yaml": roles.join("---\n").replaceAll("\n", lineEnd),
    "deploy/binding.yaml": bindings.join("---\n").replaceAll("\n", lineEnd),
  });
}

function read(dir) {
  const text = ["role", "binding"].map((name) => readFileSync(join(dir, `deploy/${name}.yaml`), "utf8"));
  return { text: text.join(""), held: holdings(text.flatMap((one) => loadAll(one))) };
}

const runs = { seed: 6, numRuns: Number(process.env.FIX_RUNS ?? 60) };
const isError = ({ severity }) => severity === "error";

test("a fix closes every error, removes nothing, adds only what was reported, and is idempotent", () =>
  fc.assert(
    fc.property(projects, async (project) => {
      const dir = write(project);
      const before = read(dir);
      const { findings } = await check({ dir });
      const { left } = await fix({ dir });
      const after = read(dir);

      expect(left.filter(({ finding }) => isError(finding))).toEqual([]);
      expect(beyond(reportedIn(findings.filter(isError)), after.held)).toEqual([]);
      expect(beyond(before.held, after.held)).toEqual([]);
      const reported = reportedIn(findings.filter(({ severity }) => severity !== "note"));
      expect(beyond(after.held, [...before.held, ...reported])).toEqual([]);
      expect(after.text.split("# a comment").length).toBe(before.text.split("# a comment").length);
      expect(new Set(after.text.match(/\r?\n/g))).toEqual(new Set([project.lineEnd]));
      expect((await fix({ dir })).files).toEqual([]);
    }),
    runs,
  ));

test("pruning removes what was reported as unused and nothing else, and is idempotent", () =>
  fc.assert(
    fc.property(projects, async (project) => {
      const dir = write(project);
      await fix({ dir });
      const before = read(dir);
      const unused = async () =>
        reportedIn((await check({ dir })).findings.filter(({ rule }) => rule === "unused-grant"));
      const reported = await unused();
      await fix({ dir, prune: true });
      const after = read(dir);

      expect(beyond(after.held, before.held)).toEqual([]);
      expect(beyond(beyond(before.held, after.held), reported)).toEqual([]);
      expect(await unused()).toEqual([]);
      expect((await fix({ dir, prune: true })).files).toEqual([]);
    }),
    { ...runs, numRuns: runs.numRuns / 2 },
  ));
