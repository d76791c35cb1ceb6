// Everything that needs a control plane shares this one, and the waits overlap.
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { controlPlanePrograms, startControlPlane } from "../support/control-plane.mjs";
import { describeWith } from "../support/suite.ts";
import { causeCases, discoveryCase } from "./causes.ts";
import { deadlockCases } from "./deadlocks.ts";
import { readingCases } from "./reading.ts";
import { repositoryCases } from "./repository.ts";
import { Stage } from "./stage.ts";

// The cases mostly wait for the namespace controller.
vi.setConfig({ maxConcurrency: 20, testTimeout: 300_000 });

describeWith([...controlPlanePrograms, "kube-controller-manager", "helm"], "on a real control plane", () => {
  const stage = new Stage(undefined);
  beforeAll(async () => {
    const audit = [
      { level: "None", userGroups: ["system:serviceaccounts:kube-system"] },
      { level: "Metadata", omitStages: ["RequestReceived"] },
    ];
    stage.plane = await startControlPlane({ controllerManager: true, audit });
  });
  afterAll(async () => {
    stage.running = false;
    await stage.plane?.stop();
  });

  describe.concurrent("stuck", () => causeCases(stage));
  describe.concurrent("reading", () => readingCases(stage));
  describe.concurrent("with a repository", () => repositoryCases(stage));
  // This one holds every namespace, so it runs alone.
  describe("stuck", () => discoveryCase(stage));
  describe.concurrent("what check predicts", () => deadlockCases(stage));

  test("the audit log shows only reads", () => {
    const events = readFileSync(stage.plane.auditLog, "utf8")
      .split("\n")
      .filter((line) => line.includes('"userAgent":"rbacheck/'))
      .map((line) => JSON.parse(line));
    expect(new Set(events.map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
  });
});
