import * as fc from "fast-check";
import { expect, test } from "vitest";
import { permissionsOf, uncovered } from "../../src/kube/rule.ts";
import { rulesFor } from "../../src/kube/rules-for.ts";
import { rule } from "./objects.ts";

const permission = fc.record(
  {
    group: fc.constantFrom("", "apps", "example.com"),
    resource: fc.constantFrom("pods", "pods/log", "widgets"),
    verb: fc.constantFrom("get", "list", "use"),
    name: fc.constantFrom("a", "b", ""),
  },
  { requiredKeys: ["group", "resource", "verb"] },
);

test("grants exactly what was asked for, once, whatever the order", async () => {
  const property = fc.property(fc.array(permission, { maxLength: 40, size: "max" }), (permissions) => {
    const rules = rulesFor(permissions);
    const asked = permissions.map(({ verb, resource, group, name }) => rule(verb, resource, group, name));
    expect(uncovered(rules, asked)).toEqual([]);
    expect(uncovered(asked, rules)).toEqual([]);
    const cells = rules.flatMap(permissionsOf).map((cell) => JSON.stringify(cell));
    expect(new Set(cells).size).toBe(cells.length);
    expect(rulesFor(permissions.toReversed())).toEqual(rules);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test("joins what is alike, and drops a name that is covered", () => {
  const asked = [rule("watch,get", "services,pods"), rule("get", "pods", "", "a"), rule("get", "secrets", "", "b,a")];
  expect(rulesFor(asked.flatMap(permissionsOf))).toEqual([
    rule("get,watch", "pods,services"),
    rule("get", "secrets", "", "a,b"),
  ]);
});
