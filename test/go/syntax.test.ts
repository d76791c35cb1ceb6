import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Node } from "../../src/go/syntax/ast.ts";
import { parseFile, parseHeader } from "../../src/go/syntax/parse.ts";
import { MAX_NESTING } from "../../src/go/syntax/scanner.ts";
import { forEachChild } from "../../src/go/syntax/walk.ts";

const corners = readFileSync(new URL("../fixtures/go-syntax/corners.go", import.meta.url), "utf8");

/** Parses every body, and gives all nodes in the order of the walk. */
function parseFully(text: string) {
  const file = parseFile(text);
  const nodes: Node[] = [];
  const visit = (node: Node) => {
    nodes.push(node);
    forEachChild(node, visit);
  };
  file.declarations.forEach(visit);
  const names = file.declarations.map((node) => (node.kind === "ValueSpec" ? node.names[0] : node.name).name);
  return { nodes, names, errors: file.errors };
}

test("the header ends with the imports", () => {
  const text = '// Doc.\npackage p\nimport (\n\t"a/b"\n\tc "d"\n)\nimport . "e"\nfunc broken( {';
  expect(parseHeader(text)).toMatchObject({
    packageName: "p",
    packageStart: 8,
    imports: [
      { alias: undefined, path: "a/b" },
      { alias: "c", path: "d" },
      { alias: ".", path: "e" },
    ],
  });
  expect(parseHeader("{{ .Template }}").packageName).toBe("");
});

test("a method may have type parameters", () => {
  const [method] = parseFile("package p\nfunc (s S[T]) Map[U any](f func(T) U) S[U] { return nil }").declarations;
  expect(method).toMatchObject({ name: { name: "Map" }, typeParams: [{ name: { name: "U" }, type: { name: "any" } }] });
});

test("CRLF and a byte-order mark change nothing but offsets", () => {
  const shape = (text: string) =>
    parseFully(text).nodes.map((node) => (node.kind === "Literal" ? node.value : node.kind));
  expect(shape(`\uFEFF${corners.replaceAll("\n", "\r\n")}`)).toEqual(shape(corners));
});

describe("the walk", () => {
  test("goes in source order, and passes over a selector's name", () => {
    const { nodes } = parseFully("package p\nfunc f(x, y A) { for b := range c.no { d(E{g: func() { h <- i }}) } }");
    expect(nodes.flatMap((node) => (node.kind === "Ident" ? node.name : [])).join("")).toBe("AbcdEghi");
  });

  test("reaches every node but names", () => {
    const { nodes, errors } = parseFully(corners);
    const walked = new Set<unknown>(nodes);
    const missed = (value: unknown, key = ""): unknown[] => {
      if (typeof value !== "object" || !value || key === "name") return [];
      const own = "kind" in value && !walked.has(value) ? [value] : [];
      return [...own, ...Object.entries(value).flatMap(([name, inner]) => missed(inner, name))];
    };
    expect(errors).toEqual([]);
    expect(nodes.flatMap((node) => missed(node))).toEqual([]);
  });
});

describe("a broken declaration costs only itself", () => {
  test.each([
    ["var x = )", 'expected an expression, found ")"'],
    ["type T struct { a int, }", 'expected the end of the line, found ","'],
    ["func open() { if x {", "this brace is never closed"],
    ['var s = "open', "this string is never closed"],
    ["var y = 1 # 2", 'unexpected character "#"'],
    ["x := 1", 'expected a declaration, found "x"'],
  ])("%s", (broken, message) => {
    const { names, errors } = parseFully(`package p\nvar before int\n${broken}\nfunc after() {}\n`);
    expect(names).toEqual(["before", "after"]);
    expect(errors.map((error) => error.message)).toEqual([message]);
  });

  test("a broken body is noted once, when it is first asked for", () => {
    const { declarations, errors } = parseFile("package p\nfunc f() { x := }");
    const body = () => declarations[0].kind === "FuncDecl" && declarations[0].body();
    expect(errors).toEqual([]);
    expect([body(), body()]).toEqual([undefined, undefined]);
    expect(errors).toEqual([{ offset: 26, message: 'expected an expression, found "}"' }]);
  });

  test("a file of nothing but errors is given up, and says so", () => {
    const { errors } = parseFile(`package p\n${"func f() {\n".repeat(100_000)}`);
    expect(errors).toHaveLength(51);
    expect(errors[50].message).toContain("the rest of the file was not read");
  });
});

describe("nesting", () => {
  const shapes: Record<string, (n: number) => string> = {
    parentheses: (n) => `x = ${"(".repeat(n)}1${")".repeat(n)}`,
    "unary operators": (n) => `x = ${"!".repeat(n)}y`,
    sums: (n) => `x = y${" + y".repeat(n)}`,
    calls: (n) => `x${".f()".repeat(n)}`,
    arguments: (n) => `${"f(".repeat(n)}${")".repeat(n)}`,
    literals: (n) => `x = T${"{".repeat(n)}${"}".repeat(n)}`,
    blocks: (n) => `${"{".repeat(n)}${"}".repeat(n)}`,
    closures: (n) => `${"func() {".repeat(n)}${"}()".repeat(n)}`,
    "else if": (n) => `if x {}${" else if x {}".repeat(n)}`,
    labels: (n) => `${"a: ".repeat(n)}x()`,
    types: (n) => `var x ${"[]*".repeat(n)}int`,
    structs: (n) => `var x ${"struct { a ".repeat(n)}int${"}".repeat(n)}`,
    unions: (n) => `type T interface { A${" | A".repeat(n)} }`,
    "chains within chains": (n) =>
      `x = ${"(".repeat(Math.min(n, 200))}y${`${" + y".repeat(n / 100)})`.repeat(Math.min(n, 200))}`,
  };

  test.each(Object.keys(shapes))("of %s is read up to the limit and refused past it", (shape) => {
    const errorsAt = (n: number) => parseFully(`package p\nfunc f() { ${shapes[shape](n)} }`).errors;
    expect(errorsAt(100)).toEqual([]);
    expect(errorsAt(30_000)).toMatchObject([{ message: expect.stringContaining(`${MAX_NESTING} levels`) }]);
  });

  test("joined strings and long lists are not nesting", () => {
    const joined = parseFully(`package p\nconst s = ""${' +\n"ab"'.repeat(20_000)}`);
    expect(joined.nodes.at(-1)).toMatchObject({ kind: "Literal", value: "ab".repeat(20_000) });
    expect(parseFully(`package p\nfunc f() { x = T{${"a.b(c + d),".repeat(5000)}} }`).errors).toEqual([]);
  });
});

// FUZZ_RUNS=100000 makes a long run.
test("no mutation of a file makes the parser throw or hang", { timeout: 900_000 }, async () => {
  const offset = fc.noBias(fc.nat(corners.length));
  const noise = fc.constantFrom(..."(){}[]\"'`\\\n;,.*=:\0😀", "/*", "//", "func ", "\ntype ", "range ", "case ", "");
  const excerpt = fc.tuple(offset, fc.nat(40)).map(([at, length]) => corners.slice(at, at + length));
  const edits = fc.array(fc.tuple(offset, fc.nat(12), fc.oneof(noise, excerpt)), { minLength: 1, maxLength: 5 });
  const property = fc.property(edits, fc.option(offset, { freq: 2 }), (changes, cut) => {
    const mutated = changes.reduce((text, [at, gone, put]) => text.slice(0, at) + put + text.slice(at + gone), corners);
    const text = mutated.slice(0, cut ?? undefined);
    parseHeader(text);
    const { nodes, errors } = parseFully(text);
    return (
      nodes.every(({ start, end }) => start >= 0 && start < end && end <= text.length) &&
      errors.every((error) => error.offset <= text.length)
    );
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) });
});
