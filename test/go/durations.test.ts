import { expect, test } from "vitest";
import { parseDuration } from "../../src/go/flow/durations.ts";

test.each([
  ["0", 0],
  ["1h30m", 5400e9],
  ["-1.5s", -1.5e9],
  ["250ms", 250e6],
  ["", undefined],
  ["30", undefined],
  ["1s and 1s", undefined],
])("the duration %j", (text, nanoseconds) => {
  expect(parseDuration(text)).toBe(nanoseconds);
});
