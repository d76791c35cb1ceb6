import { expect, test } from "vitest";
import { rule } from "../kube/objects.ts";
import { granting, linesOf, need } from "./surveys.ts";

const BASE = granting([rule("get", "services")]);
const off = (deciding) => ({ gate: { state: "off", settings: ["--a", "--b"], deciding: () => deciding } });

test("a switched-off request names the setting that decides, and is a note if it takes several and the install sets one", () => {
  expect(linesOf({ objects: BASE, needs: [need("list nodes", off(["--b"]))] })).toEqual([
    "warning missing-permission: if --b is changed, operator may not list nodes",
  ]);
  expect(linesOf({ objects: BASE, args: ["--a=false"], needs: [need("list nodes", off([]))] })).toEqual([
    "note missing-permission: if more than one setting is changed, operator may not list nodes",
  ]);
});

test("a request that is off here and on in another install belongs to that install", () => {
  const other = { path: "other", objects: granting([rule("list", "nodes")]), needs: [need("list nodes")] };
  expect(linesOf({ objects: BASE, needs: [need("list nodes", off(["--b"]))] }, other)).toEqual([
    "note missing-permission: if --b is changed, operator may not list nodes",
  ]);
});

test("what the chart makes optional is a warning in plain YAML too, unless nothing stands before it", () => {
  const linesFor = (conditional) => {
    const needs = [need("list nodes", { conditional })];
    const chart = { objects: BASE, needs, couldGrant: () => ({ file: "role.yaml", line: 7 }) };
    return linesOf(chart, { path: "plain", kind: "yaml", objects: BASE, needs }).sort();
  };
  expect(linesFor(true)).toEqual([
    "warning missing-permission: operator may not list nodes",
    "warning missing-permission: without the optional rule at role.yaml:7, operator may not list nodes",
  ]);
  expect(linesFor(false)).toEqual(["error missing-permission: operator may not list nodes"]);
});

test("what the chart grants where an API is served is a warning in plain YAML", () => {
  const needs = [need("list nodes", { conditional: true })];
  const chart = { objects: BASE, needs, couldGrant: () => ({ file: "role.yaml", line: 7, followsApi: true }) };
  expect(linesOf(chart, { path: "plain", kind: "yaml", objects: BASE, needs }).sort()).toEqual([
    "note missing-permission: operator may not list nodes",
    "warning missing-permission: operator may not list nodes",
  ]);
});

test("nodes have what any install grants them", () => {
  const subject = { kind: "Group", name: "system:nodes" };
  const needs = [need("list deployments.apps")];
  const roles = {
    path: "roles",
    subject,
    objects: granting([rule("list", "deployments", "apps")], undefined, subject),
  };
  expect(linesOf({ subject, needs }, roles)).toEqual([
    "note missing-permission: system:nodes may not list deployments.apps",
  ]);
});
