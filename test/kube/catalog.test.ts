import { expect, test } from "vitest";
import { Catalog, pluralOf, resourceOfCrd } from "../../src/kube/catalog.ts";

const crd = (spec) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "x" },
  spec,
});
const widgets = { group: "example.com", names: { kind: "Widget", plural: "widgets" }, scope: "Cluster" };

test("knows served, removed and virtual resources", () => {
  const catalog = Catalog.builtin();
  expect(catalog.byKind("", "Endpoints")).toMatchObject({ plural: "endpoints", namespaced: true });
  expect(catalog.byKind("", "Node").subresources).toEqual(expect.arrayContaining(["status", "stats"]));
  expect(catalog.byPlural("policy", "podsecuritypolicies").namespaced).toBe(false);
  expect(catalog.byPlural("authentication.k8s.io", "userextras/scopes").kind).toBe("");
  expect(catalog.byKind("", "")).toBeUndefined();
});

test("keeps the first copy of a CRD, and leaves the built-in catalog alone", () => {
  const copies = [{}, { scope: "Namespaced" }];
  const catalog = Catalog.builtin().with(copies.map((rest) => resourceOfCrd(crd({ ...widgets, ...rest }))));
  expect(catalog.byKind("example.com", "Widget")).toMatchObject({
    namespaced: false,
    subresources: ["status", "scale"],
  });
  expect(Catalog.builtin().byKind("example.com", "Widget")).toBeUndefined();
  expect(resourceOfCrd(crd({ group: "example.com" }))).toBeUndefined();
});

test("guesses the plural of every built-in kind", () => {
  const kinds = Catalog.builtin()
    .all()
    .filter(({ kind }) => kind !== "");
  expect(kinds.map(({ kind }) => pluralOf(kind))).toEqual(kinds.map(({ plural }) => plural));
});

test.each([
  ["Gateway", "gateways"],
  ["Proxy", "proxies"],
  ["Prometheus", "prometheuses"],
  ["Elasticsearch", "elasticsearches"],
  ["Redis", "redis"],
  ["Analysis", "analyses"],
  ["Tempo", "tempoes"],
  ["Istio", "istios"],
  ["Metadata", "metadata"],
])("the plural of %s is %s", (kind, plural) => {
  expect(pluralOf(kind)).toBe(plural);
});
