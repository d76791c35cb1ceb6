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
