import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { explain } from "../../src/commands/explain.ts";
import { brief, forbidden, klog, refusalsIn, SAMPLES, source } from "./samples.ts";

describe("what a message says", () => {
  test.each(Object.entries(SAMPLES))("%s", async (_, [text, ...expected]) => {
    expect((await refusalsIn(text)).map(brief)).toEqual(expected);
  });

  test("CRLF and a byte-order mark change nothing", async () => {
    for (const [text] of Object.values(SAMPLES)) {
      expect(await refusalsIn(`\ufeff${text}\n`.replaceAll("\n", "\r\n"))).toEqual(await refusalsIn(text));
    }
  });
});

const quoted = (text) => JSON.stringify(text);
const DISGUISES = {
  json: (text) => `{"msg":${quoted(text)}}`,
  "three times JSON": (text) => quoted(quoted(quoted(text))),
  "unicode escapes": (text) => text.replaceAll('"', "\\u0022"),
  html: (text) => text.replaceAll('"', "&quot;"),
  "html twice": (text) => text.replaceAll('"', "&amp;#34;"),
  csv: (text) => `7,"${text.replaceAll('"', '""')}"`,
  url: (text) => encodeURIComponent(text),
  "single quotes": (text) => text.replaceAll('"', "'"),
  "smart quotes": (text) => text.replace(/"([^"]*)"/g, "“$1”"),
  colour: (text) => text.replace(/"[^"]*"/g, "\u001b[1;31m$&\u001b[0m"),
  links: (text) => text.replaceAll("fruit.example.com", "[$&](http://$&/)"),
  "Node's inspector": (text) => `  message: '${text.replace("in API", "' +\n    '$&")}',`,
  bold: (text) => text.replace("cannot patch", "**$&**"),
};

describe("however it is written", () => {
  const message = klog(forbidden("patch", "cherries/status", "fruit.example.com", "east"), "tree.go");
  const expected = ["rbac pruner patch fruit.example.com cherries/status east"];

  test.each(Object.entries(DISGUISES))("%s", async (_, disguise) => {
    expect((await refusalsIn(disguise(message))).map(brief)).toEqual(expected);
  });

  test("wrapped at any width, in any frame", async () => {
    const margins = [
      "",
      "> ",
      "# ",
      "app-1  | ",
      "2026-06-11T08:15:42.1234567Z ",
      "2026-06-11T08:15:42.123456789Z stderr P ",
    ];
    const frames = [(line) => `│ ${line}   │`, ...margins.map((margin) => (line) => margin + line)];
    for (const text of [message, quoted(message), DISGUISES.html(message)]) {
      for (let width = 30; width < 200; width += 1) {
        const lines = text.match(new RegExp(`.{1,${width}}`, "g"));
        const wrapped = lines.map(frames[width % frames.length]).join("\n");
        expect((await refusalsIn(wrapped)).map(brief), wrapped).toEqual(expected);
      }
    }
  });

  test("cut off anywhere, it says less and nothing false", async () => {
    const whole = forbidden("deletecollection", "cherries", "fruit.example.com", "east");
    const [truth] = await refusalsIn(whole);
    for (let length = 1; length < whole.length; length += 1) {
      for (const refusal of await refusalsIn(whole.slice(0, length))) {
        for (const field of ["cause", "subject", "verb", "group", "resource", "namespace"]) {
          expect([null, truth[field]], whole.slice(0, length)).toContain(refusal[field]);
        }
        expect(refusal.scope).not.toBe("cluster");
      }
    }
  });

  test("the size of the chunks changes nothing", async () => {
    const log = Object.values(SAMPLES)
      .map(([text]) => `${klog("tick")}\n${text}\n`)
      .join("");
    const whole = await explain({ logs: [source(log)] });
    expect(whole.refusals.length).toBeGreaterThan(30);
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 3000 }), async (size) => {
        expect(await explain({ logs: [source(log, size)] })).toEqual(whole);
      }),
      { seed: 5, numRuns: 25 },
    );
  });
});
