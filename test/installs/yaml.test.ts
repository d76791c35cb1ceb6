import * as fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { readManifests } from "../../src/installs/manifests.ts";
import { readYaml } from "../../src/installs/yaml.ts";
import { account, role, stream } from "./support.ts";

test.each([["\n"], ["\r\n"]])("a field is traced to its line with the line ending %j", (ending) => {
  const text = stream("# nothing\n", account, "", role()).replaceAll("\n", ending);
  const { manifests, problems } = readManifests(text, "a.yaml");
  expect(problems).toEqual([]);
  expect(manifests.map(({ locate }) => locate().line)).toEqual([3, 9]);
  expect(manifests[1].locate(["rules", 0, "verbs", 0]).line).toBe(16);
  expect(manifests[1].locate(["rules", 0, "absent"]).line).toBe(14);
});

test("a broken document costs only itself", () => {
  const { manifests, problems } = readManifests(stream("a: [1\nb: }\n", account), "a.yaml");
  expect(manifests).toHaveLength(1);
  expect(problems.map(({ location }) => location.line)).toEqual([2]);
});

test("what kubectl tolerates is read: repeated keys, and a list that closes at its key's depth", () => {
  const { documents, errors } = readYaml('a: 1\na: 2\nb:\n  args: [\n  "x",\n  ]\n  c: 3\n');
  expect(errors).toEqual([]);
  expect(documents[0].value).toEqual({ a: 2, b: { args: ["x"], c: 3 } });
  expect(documents[0].lineOf(["b", "c"])).toBe(7);
});

test("a List gives its items", () => {
  const { manifests } = readManifests("kind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: 7}}\n", "a");
  expect(manifests.map(({ object, locate }) => [object.metadata.name, locate().line])).toEqual([["7", 3]]);
});

test("a CRD's schema is cut, and later lines keep their numbers", () => {
  const text = "kind: CustomResourceDefinition\nschema:\n  openAPIV3Schema:\n    a: 1\n# note\n    b: 2\nafter: 1\n";
  const [{ value, lineOf }] = readYaml(text).documents;
  expect(value).toEqual({ kind: "CustomResourceDefinition", schema: { openAPIV3Schema: {} }, after: 1 });
  expect(lineOf(["after"])).toBe(7);
});

test("alias bombs, cycles and endless nesting are refused", () => {
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  for (const text of [`a0: &a0 x\n${levels.join("\n")}`, "a: &a [*a]", "[".repeat(100_000)]) {
    const { documents, errors } = readYaml(text);
    expect([documents.length, errors.length]).toEqual([0, 1]);
  }
});

test("every key of every document is found on the line that spells it", async () => {
  const mapping = fc.dictionary(fc.stringMatching(/^k[a-z]{1,6}$/), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 });
  const property = fc.property(fc.array(mapping, { minLength: 1, maxLength: 4 }), (values) => {
    const text = stream(...values.map((value) => dump(value)));
    const { documents } = readYaml(text);
    for (const [index, value] of values.entries()) {
      for (const key of Object.keys(value)) {
        expect(text.split("\n")[documents[index].lineOf([key]) - 1].startsWith(`${key}:`)).toBe(true);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
