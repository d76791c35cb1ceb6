import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editAccepted } from "../../src/project/config-edit.ts";
import { parseConfig } from "../../src/project/config-parse.ts";
import { CONTROL, hostileText, seeded } from "../report/sample.ts";

const entry = { rule: "missing-permission", permissions: ["watch nodes"], reason: "known" };
const written = (indent: string) =>
  `${indent}- rule: missing-permission\n${indent}  permissions: [watch nodes]\n${indent}  reason: known\n`;
const add = (text: string) => editAccepted(text, "rbacheck.yaml", [entry], []);

test.each([
  ["no file", "", `version: 1\n\naccepted:\n${written("  ")}`],
  ["only comments", "# ours\n", `# ours\nversion: 1\n\naccepted:\n${written("  ")}`],
  ["no last line break", "version: 1", `version: 1\n\naccepted:\n${written("  ")}`],
  ["an empty list", "accepted: [] # none\nversion: 1\n", `accepted: # none\n${written("  ")}version: 1\n`],
  [
    "a list that is not indented, before another section",
    "---\naccepted:\n# why\n- rule: a # ours\n  reason: b\n\n# the format\nversion: 1\n",
    `---\naccepted:\n# why\n- rule: a # ours\n  reason: b\n${written("")}\n# the format\nversion: 1\n`,
  ],
  [
    "a reason of several lines",
    "version: 1\naccepted:\n    - rule: a\n      reason: |\n        one\n\n        two\n",
    `version: 1\naccepted:\n    - rule: a\n      reason: |\n        one\n\n        two\n${written("    ")}`,
  ],
])("adds an entry to %s", (_, before, after) => {
  expect(add(before)).toBe(after);
  if (before.includes("\n")) expect(add(before.replaceAll("\n", "\r\n"))).toBe(after.replaceAll("\n", "\r\n"));
});

test("removes entries and keeps the comments around them", () => {
  const text =
    "version: 1\naccepted:\n  - rule: a\n    reason: x\n  # about b\n  - rule: b\n    reason: y\n  - rule: c\n    reason: z\n";
  expect(editAccepted(text, "f", [], [3, 8])).toBe("version: 1\naccepted:\n  # about b\n  - rule: b\n    reason: y\n");
});

test.each(["version: 1\naccepted: [{rule: a, reason: b}]\n", '{"version": 1}\n'])(
  "refuses to splice into %j",
  (text) => {
    expect(() => add(text)).toThrow("rbacheck.yaml was left as it is");
  },
);

test("any text is read back as it was given", async () => {
  await fc.assert(
    fc.property(hostileText, (text) => {
      const hostile = { rule: "r", installs: [text], message: text, reason: text };
      const edited = add(editAccepted("version: 1\n", "f", [hostile], []));
      expect(parseConfig(edited, "f").settings.accepted).toEqual([hostile, entry]);
      expect(edited.replace(/[\t\u202e]/g, "")).not.toMatch(CONTROL);
    }),
    seeded,
  );
});
