import { describe, expect, test } from "vitest";
import { groupsToLabel, keyOf, readLabels, sample, staleLabels, verdictOn } from "../../bench/labels.mjs";
import { namedTargets } from "../../bench/scoring.mjs";

const watchNodes = { verb: "watch", group: "", resource: "nodes" };
const listNodes = { ...watchNodes, verb: "list" };
const install = { path: "charts/app", subject: { name: "release-operator" } };
const finding = {
  rule: "missing-permission",
  category: "permission",
  severity: "error",
  permissions: [watchNodes],
  installs: [install],
  location: { file: "main.go", line: 7 },
  related: [{ file: "cleanup.go", line: 3 }],
};

describe("scoring a bug", () => {
  const bug = { install: { path: "charts/app" }, subject: "operator", missing: [listNodes, watchNodes] };

  test("counts the permissions that are named for its install and identity", () => {
    expect(namedTargets(bug, [finding])).toEqual(["watch nodes"]);
  });

  test.each([
    ["a note", { severity: "note" }],
    ["drift", { category: "drift" }],
    ["an install with a longer name", { installs: [{ ...install, path: "charts/app-crds" }] }],
    ["a variant", { installs: [{ ...install, variant: "a=true" }] }],
    ["another identity", { installs: [{ ...install, subject: { name: "webhook" } }] }],
  ])("does not count %s", (_, change) => {
    expect(namedTargets(bug, [{ ...finding, ...change }])).toEqual([]);
  });

  test("takes only a teardown finding for a teardown bug", () => {
    const teardown = { kind: "teardown", site: "cleanup.go:40" };
    expect(namedTargets(teardown, [{ ...finding, category: "teardown" }])).toEqual(["cleanup.go"]);
    expect(namedTargets(teardown, [finding])).toEqual([]);
  });
});

describe("labels", () => {
  const notes = Array.from({ length: 200 }, (_, index) => ({
    repository: "a/b",
    rule: "unused-grant",
    category: "excess",
    severity: "note",
    key: `key ${index}`,
  }));

  test("a key holds the claim, and not its line or order", () => {
    const moved = { ...finding, permissions: [watchNodes, listNodes], location: { file: "other.go", line: 1 } };
    expect(keyOf(moved)).toBe("list nodes, watch nodes | release-operator | charts/app");
    expect(keyOf({ ...finding, category: "teardown" })).toBe("main.go:7 | release-operator | charts/app");
  });

  test("the sample depends on the seed, and not on order or on notes outside it", () => {
    const chosen = groupsToLabel([finding, ...notes], "1")["Sampled unused-grant notes"];
    const unchosen = notes.find((note) => !chosen.includes(note));
    expect(chosen).toHaveLength(40);
    expect(sample(notes.filter((note) => note !== unchosen).reverse(), "1")).toEqual(chosen);
    expect(sample(notes, "2")).not.toEqual(chosen);
  });

  test("a label belongs to one finding of one repository", () => {
    const labels = [
      { ...notes[0], verdict: false },
      { ...notes[1], repository: "c/d", verdict: true },
    ];
    expect(notes.slice(0, 2).map((note) => verdictOn(note, labels))).toEqual([false, undefined]);
    expect(staleLabels(notes, labels)).toEqual([labels[1]]);
  });

  test("no finding has two labels", () => {
    const claims = readLabels().map(({ repository, rule, key }) => `${repository} ${rule} ${key}`);
    expect(claims).toEqual([...new Set(claims)]);
  });
});
