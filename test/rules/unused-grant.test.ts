import { expect, test } from "vitest";
import { judge } from "../../src/commands/check.ts";
import { account, binding, rule } from "../kube/objects.ts";
import { granting, inNamespace, need, surveyOf } from "./surveys.ts";

const notesOf = (survey) =>
  judge(survey)
    .findings.filter(({ category }) => category === "excess")
    .map(({ message }) => message);
const objects = granting([rule("get,list", "nodes"), rule("delete", "secrets")]);
const needs = [need("list nodes")];
const unused = ["operator may delete secrets, and never does"];
const location = { file: "main.go", line: 1 };

test("the dangerous come first, and what has no client call is left alone", () => {
  const rules = [
    rule("get", "configmaps"),
    rule("*", "nodes"),
    rule("create", "pods/exec,events"),
    rule("update", "pods/finalizers"),
    rule("use", "securitycontextconstraints", "security.openshift.io"),
    rule("get", "pods", "apps"),
    rule("create", "routes/custom-host", "route.openshift.io"),
  ];
  expect(notesOf(surveyOf({ objects: granting(rules), needs }))).toEqual([
    "operator may create pods/exec, and never does",
    "operator holds a wildcard on nodes, and uses only part of it",
    "operator may get configmaps, and never does",
  ]);
});

test.each([
  ["nothing else", {}, unused],
  ["an unresolved read", { workload: { unresolved: [{ location, verbs: ["get"] }] } }, unused],
  ["an unresolved delete", { workload: { unresolved: [{ location, verbs: ["delete"] }] } }, []],
  ["an unresolved call", { workload: { unresolved: [{ location }] } }, []],
  ["a need that is off", { needs: [...needs, need("delete secrets", { gate: { state: "off", settings: [] } })] }, []],
  ["a write that may change the owner", { needs: [...needs, need("update secrets")] }, []],
  ["a role that the code writes", { needs: [...needs, need("create roles.rbac.authorization.k8s.io")] }, []],
  ["another holder", { objects: [...objects, binding(objects[0], [{ ...account, name: "other" }], "app")] }, []],
  ["a part left out", { partial: true }, []],
])("with %s: %j", (_, rest, expected) => {
  expect(notesOf(surveyOf({ objects, needs, ...rest }))).toEqual(expected);
});

test("what a variant needs is used", () => {
  expect(
    notesOf(surveyOf({ objects, needs }, { variant: "a=true", objects, needs: [need("delete secrets")] })),
  ).toEqual([]);
});

test.each([
  ["example.com/agent", []],
  ["quay.io/brancz/kube-rbac-proxy:v0.18.0", unused],
])("with the sidecar %s: %j", (image, expected) => {
  const survey = surveyOf({ objects, needs });
  expect(notesOf({ ...survey, sidecars: [{ ...survey.workloads[0], image, program: undefined }] })).toEqual(expected);
});

test("Secrets that are used in one namespace need not be held in all", () => {
  expect(notesOf(surveyOf({ objects, needs: [...needs, need("delete secrets", inNamespace("app"))] }))).toEqual([
    "operator holds secrets cluster-wide, and uses them in one place",
  ]);
});
