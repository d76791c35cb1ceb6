import { expect, test } from "vitest";
import { run } from "../support/project.ts";

test("the example shows its three gaps and nothing else, with no program but Node", async () => {
  const { status, stdout } = await run(["check", "examples/website-operator", "--format=json"], { env: { PATH: "" } });
  const { findings, coverage } = JSON.parse(stdout);

  const controller = "internal/controller/website_controller.go";
  const events = { group: "events.k8s.io", resource: "events" };
  expect(findings).toMatchObject([
    {
      rule: "missing-permission",
      severity: "error",
      permissions: [{ group: "", resource: "secrets", verb: "watch" }],
      location: { file: controller, line: 66 },
    },
    {
      rule: "missing-permission",
      severity: "error",
      permissions: [
        { ...events, verb: "create" },
        { ...events, verb: "patch" },
      ],
      location: { file: controller, line: 55 },
    },
    {
      rule: "owner-finalizers",
      severity: "error",
      permissions: [{ group: "web.example.com", resource: "websites/finalizers", verb: "update" }],
      location: { file: controller, line: 49 },
    },
  ]);
  expect(coverage.resolved).toBe(coverage.calls);
  expect(status).toBe(1);
});
