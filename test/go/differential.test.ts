// Holds the parser to go/parser: the same tree with the same offsets, on Go's own source.
// GO_DIFFERENTIAL=all takes every file of the standard library and the compiler, rather than a sample.
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { parseFile } from "../../src/go/syntax/parse.ts";
import { repositoryRoot } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";

function dump(value: unknown): string {
  if (value === undefined) return "_";
  if (typeof value === "function") return dump(value());
  if (Array.isArray(value)) return `[${value.map(dump).join(" ")}]`;
  if (typeof value === "object" && value) {
    const { symbol, target, ...written } = value;
    return `(${Object.values(written).map(dump).join(" ")})`;
  }
  return String(value).replaceAll("\uFFFD", "");
}

function firstDifference(ours: string, theirs: string) {
  let at = 0;
  while (ours[at] === theirs[at]) at++;
  const around = (text: string) => text.slice(Math.max(0, at - 80), at + 80);
  return { ours: around(ours), theirs: around(theirs) };
}

function sources() {
  const root = join(execFileSync("go", ["env", "GOROOT"], { encoding: "utf8" }).trim(), "src");
  const step = process.env.GO_DIFFERENTIAL === "all" ? 1 : 25;
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith(".go") && !entry.parentPath.includes("testdata"))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .filter((_, index) => index % step === 0);
}

describeWith(["go"], "the parser against go/parser", () => {
  test("gives the same trees", { timeout: 900_000 }, async () => {
    const paths = [join(repositoryRoot, "test/fixtures/go-syntax/corners.go"), ...sources()];
    const go = spawn("go", ["run", join(repositoryRoot, "test/go/dump.go")], { stdio: ["pipe", "pipe", "inherit"] });
    go.stdin.end(paths.join("\n"));
    const differences = [];
    let compared = 0;
    for await (const line of createInterface(go.stdout)) {
      const path = paths[compared++];
      const theirs = JSON.parse(line) ?? "go/parser refused it";
      const ours = dump(parseFile(readFileSync(path, "utf8")));
      if (ours !== theirs) differences.push({ path, ...firstDifference(ours, theirs) });
    }
    expect(differences).toEqual([]);
    expect(compared).toBe(paths.length);
    expect(compared).toBeGreaterThan(100);
  });
});
