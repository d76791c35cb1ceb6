import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check } from "../../src/commands/check.ts";
import { RULES } from "../../src/rules/index.ts";
import { makeProject, repositoryRoot } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { baseProject, filesUnder, readPage, teardownProject } from "./pages.ts";

async function findingsOn(files) {
  return (await check({ dir: makeProject(files) })).findings;
}

test("every rule has a page, and every page a rule", () => {
  expect(readdirSync(join(repositoryRoot, "docs/rules")).sort()).toEqual(RULES.map(({ name }) => `${name}.md`).sort());
});

test.each(RULES)("the index lists $name", ({ name, category, summary }) => {
  expect(readPage("rules.md")).toContain(`| [${name}](rules/${name}.md) | ${category} | ${summary} |`);
});

test("the base project has no findings", async () => {
  expect(await findingsOn(baseProject)).toEqual([]);
});

for (const { name, category } of RULES) {
  const page = readPage(`rules/${name}.md`);
  const failing = { ...(category === "teardown" ? teardownProject : baseProject), ...filesUnder(page, "Fails") };
  // A blocked cleanup is what a missing permission leads to.
  const expected = name === "blocked-cleanup" ? ["missing-permission", name] : [name];
  const passing = { ...failing, ...filesUnder(page, "Passes") };
  const examples = () => {
    test("the failing example breaks this rule, and raises no other alarm", async () => {
      const shown = (await findingsOn(failing)).filter(({ rule, severity }) => rule === name || severity !== "note");
      expect(shown.map(({ rule }) => rule)).toEqual(expected);
    });

    test("the passing example does not", async () => {
      const rules = (await findingsOn(passing)).map(({ rule }) => rule);
      expect(rules).not.toContain(name);
    });
  };
  if (Object.keys(passing).some((file) => file.endsWith("Chart.yaml"))) describeWith(["helm"], name, examples);
  else describe(name, examples);
}
