import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatStuck } from "../../src/report/stuck.ts";
import { kubectlFor } from "../../src/report/stuck-force.ts";
import { stepsFor } from "../../src/report/stuck-steps.ts";

const remover = { managers: [], evidence: [], code: [] };
const causes = [{ kind: "controller-gone", message: "gone" }];

function held(name, finalizer = "a.test/x") {
  const holds = [{ finalizer, index: 0, remover, causes, waitsFor: [] }];
  return { resource: "roles", name, namespace: "shop", since: "then", holds };
}

test("any name and finalizer reach kubectl as they are", async () => {
  const text = fc.string({ minLength: 1, unit: fc.constantFrom(..."a -'\"$`\\!*;|&()<>#~={}") });
  const property = fc.property(text, text, (name, finalizer) => {
    const [command] = stepsFor([held(name, finalizer)], kubectlFor({ context: name })).at(-1).commands;
    const script = `kubectl() { printf '%s\\0' "$@"; }; ${command}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0");
    expect(words.slice(0, 5)).toEqual([`--context=${name}`, "-n", "shop", "patch", `roles/${name}`]);
    expect(JSON.parse(words[7])[0].value).toBe(finalizer);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("many objects share a line of the tree, and the steps name each once", () => {
  const stuck = Array.from({ length: 45 }, (_, index) => held(`r${index}`));
  const steps = stepsFor([...stuck, ...stuck], kubectlFor({}));
  expect(steps.at(-1).commands.map((command) => command.match(/roles\//g).length)).toEqual([20, 20, 5]);
  const report = formatStuck({ stuck, steps, recent: 0, read: { resources: 1, objects: 45 }, unseen: [] });
  expect(report).toMatch(/^roles\/r0, r1, r2 and 42 more in shop {2}terminating since then\n/);
});

test("a name cannot act on the terminal", () => {
  const stuck = [held("\u001b[2J\nrm x")];
  const steps = stepsFor(stuck, kubectlFor({}));
  const report = formatStuck({ stuck, steps, recent: 0, read: { resources: 1, objects: 1 }, unseen: [] });
  expect(report).not.toContain("\u001b");
  expect(report).not.toContain("\nrm x");
});
