// Mutates the samples. For the long run: FUZZ_RUNS=100000 npx vitest run test/logs/fuzz
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { audit } from "../../src/commands/audit.ts";
import { explain } from "../../src/commands/explain.ts";
import { InputError } from "../../src/model/error.ts";
import { auditText } from "../../src/report/audit.ts";
import { explainSummary, refusalPrinter, roleSetsYaml } from "../../src/report/explain.ts";
import { NO_COLORS } from "../../src/report/terminal.ts";
import { auditEvent, BLOCKING_OWNER, forbidden, jsonLines, SAMPLES, source } from "./samples.ts";

const numRuns = Number(process.env.FUZZ_RUNS ?? 1000);
const options = { colors: NO_COLORS, frames: () => undefined };
const PIECES = [
  '"',
  "\\",
  "\n",
  "\r",
  "{",
  "}",
  "[",
  "]",
  "*",
  ": ",
  "\u001b[2J",
  "\\u001b",
  "\\u202e",
  "&#10;",
  "\n---\n",
  "│",
  "\0",
  "null",
  "%",
];

const edit = fc.tuple(
  fc.nat(),
  fc.nat(40),
  fc.nat(3),
  fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: "binary", maxLength: 3 })),
);

function mutants(seeds) {
  return fc
    .tuple(
      fc.array(fc.constantFrom(...seeds), { minLength: 1, maxLength: 3 }),
      fc.array(edit, { maxLength: 5 }),
      fc.nat(40),
    )
    .map(([texts, edits, zip]) => {
      const text = edits.reduce((current, [position, length, repeats, piece]) => {
        const at = position % (current.length + 1);
        return (
          current.slice(0, at) + piece + current.slice(at, at + length).repeat(repeats) + current.slice(at + length)
        );
      }, texts.join("\n"));
      return zip === 0 ? gzipSync(text).subarray(0, 20 + text.length / 2) : text;
    });
}

/** The only failure allowed is a clear message, and the only output is text and RBAC. */
async function survives(job) {
  const result = await job().catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!result) return;
  expect(result.text).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
  for (const { kind, rules = [] } of loadAll(roleSetsYaml(result.roles))) {
    expect(kind).toMatch(/^(Cluster)?Role(Binding)?$/);
    expect(
      rules.flatMap(({ verbs, resources = [], apiGroups = [] }) => [...verbs, ...resources, ...apiGroups]),
    ).not.toContain("*");
  }
}

test("explain survives damaged logs", { timeout: 60_000 + numRuns * 20 }, async () => {
  const property = fc.property(mutants(Object.values(SAMPLES).map(([text]) => text)), (input) =>
    survives(async () => {
      const report = await explain({ logs: [source(input)] });
      return { roles: report.roles, text: refusalPrinter(options)(report.refusals) + explainSummary(report, options) };
    }),
  );
  await fc.assert(property, { seed: 7, numRuns });
});

test("audit survives damaged logs", { timeout: 60_000 + numRuns * 20 }, async () => {
  const events = [
    auditEvent({ verb: "watch", stage: "ResponseStarted" }),
    auditEvent({ verb: "patch", code: 201, namespace: "east", name: "pear" }),
    auditEvent({ verb: "list", code: 403, message: forbidden("list", "pods") }),
    auditEvent({ verb: "create", code: 403, decision: "allow", message: BLOCKING_OWNER }),
    auditEvent({ path: "/metrics" }),
  ];
  const envelope = JSON.stringify({ events: events.map((event) => ({ message: JSON.stringify(event) })) }, null, 4);
  const property = fc.property(mutants([jsonLines(events), JSON.stringify(events, null, 2), envelope]), (input) =>
    survives(async () => {
      const report = await audit({ logs: [source(input)] });
      return { roles: report.roles, text: auditText(report, NO_COLORS) };
    }),
  );
  await fc.assert(property, { seed: 7, numRuns });
});
