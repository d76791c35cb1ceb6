import { expect, test } from "vitest";
import { readMarkers } from "../../src/needs/markers.ts";
import { repositoryOf } from "../go/support.ts";

const markersIn = (text: string) =>
  readMarkers(repositoryOf({ "go.mod": "module m", "a.go": text, "a_test.go": text }));
const nothing = { groups: [], resources: [], verbs: [], resourceNames: [], urls: [] };

test.each([
  ["groups=apps;batch,resources=a;b/status,verbs=get", { groups: ["apps", "batch"], resources: ["a", "b/status"] }],
  ['groups="";core;"x.io",verbs=get;', { groups: ["", "", "x.io"] }],
  ["groups=,resources=*,verbs=get", { groups: [""], resources: ["*"] }],
  ['groups={"",apps},resources={a, "b"},verbs={get}', { groups: ["", "apps"], resources: ["a", "b"] }],
  ['verbs="get", resourceNames="a,b";`c`,namespace="ns"', { resourceNames: ["a,b", "c"], namespace: "ns" }],
  ["urls=/metrics;/debug/*,verbs=get  ", { urls: ["/metrics", "/debug/*"] }],
])("reads %s", (text, expected) => {
  const marker = { ...nothing, verbs: ["get"], ...expected, location: { file: "a.go", line: 3 } };
  const source = `package p\n\n// +kubebuilder:rbac:${text}\n`;
  expect(markersIn(source)).toEqual([marker]);
  expect(markersIn(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual([marker]);
});

test("a marker is found below a very long comment", () => {
  const [marker] = markersIn(`package p\n${"//\n".repeat(2_000_000)}// +kubebuilder:rbac:verbs=get`);
  expect(marker.location.line).toBe(2_000_002);
});

test("takes markers only where controller-gen does", () => {
  const markers = markersIn(`package p
//+kubebuilder:rbac:verbs=alone

// +kubebuilder:rbac:verbs=of-type
type T struct{}

// // +kubebuilder:rbac:verbs=commented-out
// +kubebuilder:rbac:verbs=of-function
func f() {
	// +kubebuilder:rbac:verbs=inside
}
// +kubebuilder:rbac:verbs=last`);
  expect(markers.flatMap(({ verbs }) => verbs)).toEqual(["alone", "of-function", "last"]);
});
