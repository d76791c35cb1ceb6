import { expect, test } from "vitest";
import { readComments } from "../../src/needs/comments.ts";

const source = `package main

// rbacheck:need get,update deployments.apps/scale,pods namespace=. name=a,b -- the plugin scales them
// More words.
func a() {
	list() //rbacheck:accept missing-permission -- only on OpenShift
	print("// rbacheck:accept not-this", \`
// rbacheck:need nor-this
\`)
}
`;

test.each([
  ["LF", source],
  ["CRLF", source.replaceAll("\n", "\r\n")],
])("reads both kinds of comment with %s, and none in a string", (_, text) => {
  const { needs, acceptances } = readComments("a.go", text);
  expect(acceptances).toEqual([{ location: { file: "a.go", line: 6 }, rule: "missing-permission", target: 6 }]);
  expect(needs).toEqual([
    {
      location: { file: "a.go", line: 3 },
      target: 5,
      namespace: ".",
      names: ["a", "b"],
      reason: "the plugin scales them",
      permissions: [
        { group: "apps", resource: "deployments/scale", verb: "get" },
        { group: "apps", resource: "deployments/scale", verb: "update" },
        { group: "", resource: "pods", verb: "get" },
        { group: "", resource: "pods", verb: "update" },
      ],
    },
  ]);
});

test.each([
  "accept missing-permission",
  "accept -- no rule",
  "accept two rules -- why",
  "need get -- no resource",
  "need * pods -- a wildcard",
  "need get Pods -- a kind",
  "need get pods in=x -- an unknown option",
])("refuses rbacheck:%s", (comment) => {
  expect(() => readComments("a.go", `package a\n// rbacheck:${comment}\n`)).toThrow("a.go:2: cannot read this comment");
});
