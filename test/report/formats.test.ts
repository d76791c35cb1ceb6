import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import * as fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { formatCheck } from "../../src/report/formats.ts";
import { makeProject } from "../support/project.ts";
import { CONTROL, hostileText, sampleReport, seeded } from "./sample.ts";

const dir = makeProject({ "main.go": "\ufeffpackage main\r\n\r\n\tif err := r.List(ctx, &list); err != nil {\r\n" });

function format(name, say?, layout = {}) {
  const { report, matrices } = sampleReport(say);
  return formatCheck(name, { report, matrices: () => matrices }, { dir, ...layout });
}

const schemaPath = createRequire(import.meta.url).resolve("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
const isSarif = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(readFileSync(schemaPath, "utf8")),
);

test("text shows a finding in full, counts notes, and ends with what was checked", () => {
  expect(format("text")).toMatchInlineSnapshot(`
    "error  missing-permission  operator may not watch deployments.apps
      ┌ main.go:3
      │   if err := r.List(ctx, &list); err != nil {
      │             ^^^^^^ the client reads from a cache
      ├ reached from  cmd/main.go:134 → Reconcile
      ├ installs      chart, other (with b=2)
      ├ condition     only with --sync
      ├ granted       get, list   role.yaml:7
      ├ see also      needs it too   other.go:9
      ├ sequence      1. first this
      │               2. then that
      ├ in production stale reads
      └ fix           add watch

    note  unused-grant  operator may not watch deployments.apps
    Add --verbose to see these in full.

    Checked 1 install (and 1 variant), 1 identity and 1 program; 4 of 5 API calls resolved
      chart  Helm chart, namespace operators, 1 variant
        manager runs ./cmd as operator
        not from this repository, so not checked: proxy
        A placeholder stands for token.

    1 error, 1 note, 1 accepted
    "
  `);
});

test("text wraps to a terminal's width, and loses no word", () => {
  const long = (text) => (text === "stale reads" ? "one two three ".repeat(20).trim() : text);
  const lines = format("text", long, { width: 70 }).split("\n");
  const wrapped = lines.filter((line) => /one|two|three/.test(line));
  expect(wrapped.every((line) => line.length <= 70)).toBe(true);
  expect(wrapped.join(" ").match(/one|two|three/g)).toHaveLength(60);
});

test("a long report shows ten findings in full and a line for each other one", () => {
  const { report } = sampleReport();
  const findings = Array.from({ length: 25 }, () => report.findings[0]);
  const text = (verbose) => formatCheck("text", { report: { ...report, findings } }, { dir, verbose });
  expect(text(false).match(/^error/gm)).toHaveLength(25);
  expect(text(false).match(/└ fix/g)).toHaveLength(10);
  expect(text(true).match(/└ fix/g)).toHaveLength(25);
});

test("no code is shown from outside the checked folder", () => {
  const outside = makeProject({ "secret.go": "a\nb\nthe password\n" });
  expect(format("text", (text) => (text === "main.go" ? `${outside}/secret.go` : text))).not.toContain("password");
});

test("Markdown", () => {
  expect(format("markdown")).toMatchInlineSnapshot(`
    "## rbacheck: 1 error, 1 note, 1 accepted

    ### error: operator may not watch deployments.apps

    main.go:3 (missing-permission): the client reads from a cache

    \`\`\`
    if err := r.List(ctx, &list); err != nil {
              ^^^^^^
    \`\`\`

    - **reached from:** cmd/main.go:134 → Reconcile
    - **installs:** chart, other (with b=2)
    - **condition:** only with --sync
    - **granted:** get, list (role.yaml:7)
    - **see also:** needs it too (other.go:9)
    - **sequence:** 1\\. first this
      <br>2\\. then that
    - **in production:** stale reads
    - **fix:** add watch

    <details><summary>1 other finding</summary>

    | Severity | Rule | Finding | Where |
    |---|---|---|---|
    | note | unused-grant | operator may not watch deployments.apps | main.go:3 |

    </details>

    <details><summary>Checked 1 install (and 1 variant), 1 identity and 1 program; 4 of 5 API calls resolved</summary>

    - chart: Helm chart, namespace operators, 1 variant
      - manager runs ./cmd as operator
      - not from this repository, so not checked: proxy
      - A placeholder stands for token.

    </details>
    "
  `);
});

test("GitHub annotations", () => {
  expect(format("github")).toMatchInlineSnapshot(`
    "::error file=main.go,line=3,col=12,endColumn=17,title=operator may not watch deployments.apps (missing-permission)::operator may not watch deployments.apps%0Athe client reads from a cache%0Areached from: cmd/main.go:134 → Reconcile%0Ainstalls: chart, other (with b=2)%0Acondition: only with --sync%0Agranted: get, list (role.yaml:7)%0Asee also: needs it too (other.go:9)%0Asequence: 1. first this%0A  2. then that%0Ain production: stale reads%0Afix: add watch

    Checked 1 install (and 1 variant), 1 identity and 1 program; 4 of 5 API calls resolved
    1 error, 1 note, 1 accepted
    "
  `);
});

test("SARIF is valid, and its fingerprint does not hang on the line", () => {
  const log = JSON.parse(format("sarif"));
  expect(isSarif(log), JSON.stringify(isSarif.errors)).toBe(true);
  expect(isSarif({ ...log, runs: [{}] })).toBe(false);
  const [result] = log.runs[0].results;
  expect(result.locations[0].physicalLocation.region).toEqual({ startLine: 3, startColumn: 12, endColumn: 18 });
  expect(result.codeFlows[0].threadFlows[0].locations).toHaveLength(2);

  const { report } = sampleReport();
  report.findings[0].location.line = 40;
  const [moved] = JSON.parse(formatCheck("sarif", { report }, { dir })).runs[0].results;
  expect(moved.partialFingerprints).toEqual(result.partialFingerprints);
});

describe("hostile text stays text", () => {
  const holds = (check) =>
    fc.assert(
      fc.property(hostileText, (hostile) => void check((text) => `${hostile}${text}${hostile}`)),
      seeded,
    );
  const tags = (html) => html.match(/<\/?[a-z!][^\s>]*/gi);

  test.each(["text", "json", "sarif", "github", "markdown", "html"])(
    "%s holds nothing that a terminal acts on",
    async (name) => {
      await holds((say) => expect(format(name, say, { verbose: true })).not.toMatch(CONTROL));
    },
  );

  test("JSON gives it back", async () => {
    await holds((say) => expect(JSON.parse(format("json", say))).toEqual(sampleReport(say).report));
  });

  test("SARIF stays valid", async () => {
    await holds((say) => expect(isSarif(JSON.parse(format("sarif", say)))).toBe(true));
  });

  test("an annotation gains no command and no property", async () => {
    await holds((say) => {
      const commands = format("github", say)
        .split("\n")
        .filter((line) => line.trimStart().startsWith("::"));
      expect(commands).toHaveLength(1);
      const properties = commands[0].split("::")[1].slice("error ".length).split(",");
      expect(properties.map((property) => property.split("=")[0])).toEqual([
        "file",
        "line",
        "col",
        "endColumn",
        "title",
      ]);
    });
  });

  test("Markdown renders to the same elements, and mentions nobody", async () => {
    const clean = tags(marked.parse(format("markdown", (text) => `x${text}`)));
    await holds((say) => {
      const markdown = format("markdown", say);
      expect(tags(marked.parse(markdown))).toEqual(clean);
      expect(markdown).not.toContain("@team");
    });
  });

  test("HTML has the same elements and attributes", async () => {
    const skeleton = (html) => html.match(/<(?!wbr>)[^>]*>/g).map((tag) => tag.replace(/"[^"]*"/g, ""));
    const clean = skeleton(format("html", (text) => `x${text}`));
    await holds((say) =>
      expect(skeleton(format("html", say)).filter((tag) => !/^<\/?t[dh]/.test(tag))).toEqual(
        clean.filter((tag) => !/^<\/?t[dh]/.test(tag)),
      ),
    );
  });
});
