// Requests recorded on kube-apiserver 1.34.3, each with its grants and whether authorization let it through.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { nodeVerdict } from "../../src/kube/node.ts";
import { Policy } from "../../src/kube/policy.ts";
import { account, binding, role } from "./objects.ts";

const observed = readFileSync(new URL("../fixtures/kube/observed.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(observed.filter((row) => row.grants))("RBAC: $label", ({ grants, request, allowed }) => {
  const roles = [role("role", grants.role, "app"), role("cluster", grants.cluster), role("viaRB", grants.viaRB)];
  const bindings = ["app", undefined, "app"].map((namespace, index) => binding(roles[index], [account], namespace));
  const policy = new Policy([...roles, ...bindings]);
  const held = request.path ? policy.urlAllowedBy(account, request) : policy.allowedBy(account, request);
  expect(held !== undefined).toBe(allowed);
});

/** The recording node's own objects, and those that its pod used. */
const related = ["n1", "p1", "used", "kube-root-ca.crt"];

test.each(observed.filter((row) => row.node))("node: $label", ({ request, allowed }) => {
  const verdict = nodeVerdict(request);
  expect(verdict === "if-related" ? related.includes(request.name) : verdict === "allowed").toBe(allowed);
});
