import { expect, test } from "vitest";
import { readKnownApis } from "../../src/installs/apis.ts";
import { Repository } from "../../src/installs/repository.ts";
import { makeProject } from "../support/project.ts";
import { crd } from "./support.ts";

const kindsIn = (files) => readKnownApis(new Repository(makeProject(files))).catalog.customKinds();

test("files that share a name and a size, or are large and share one of them, each define their own kind", () => {
  const long = "word ".repeat(20_000);
  expect(kindsIn({ "a/crd.yaml": crd("widgets"), "b/crd.yaml": crd("gadgets") })).toEqual(["Widget", "Gadget"]);
  expect(kindsIn({ "a.yaml": crd("widgets", long), "b.yaml": crd("gadgets", long) })).toEqual(["Widget", "Gadget"]);
  expect(kindsIn({ "a/crd.yaml": crd("widgets", long), "b/crd.yaml": crd("bolts", long) })).toEqual(["Widget", "Bolt"]);
});

const generated = (plural) =>
  crd(plural, "word ".repeat(20_000)).replace(
    / {2}names: \{ kind: (\w+).*/,
    `  names:\n    kind: $1\n    plural: ${plural}\n  scope: Cluster`,
  );

test.each([
  ["as controller-gen writes it", generated("widgets")],
  ["with CRLF and a byte-order mark", `\ufeff${generated("widgets").replaceAll("\n", "\r\n")}`],
  ["with its scope below its versions", `${generated("widgets").replace("  scope: Cluster\n", "")}  scope: Cluster\n`],
])("a long CRD is read %s", (_, text) => {
  const { catalog } = readKnownApis(new Repository(makeProject({ "example.com_widgets.yaml": text })));
  expect(catalog.byKind("example.com", "Widget")).toMatchObject({ plural: "widgets", namespaced: false });
});

test("a long file that is not named after its first CRD is read to its end", () => {
  const both = `${generated("widgets")}---\n${generated("gadgets")}`;
  expect(kindsIn({ "example.com_all.yaml": both })).toEqual(["Widget", "Gadget"]);
});
