import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { teardownProject } from "../pages.ts";
import { edited, example, findingsOn, placesOf } from "./example.ts";

const failing = example("unremoved-finalizer");
const named = (finalizer) => edited(failing, "main.go", "example.com/cleanup", finalizer);
const shipping = (finalizer) => ({
  ...teardownProject,
  "chart/templates/config.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config\n  finalizers:\n    - ${finalizer}\n`,
});

describeWith(["helm"], "unremoved-finalizer", () => {
  test("the example project has no findings", async () => {
    expect(await findingsOn(teardownProject)).toEqual([]);
  });

  test("a finalizer that was renamed in one place is an error at the line that adds it", async () => {
    const findings = await findingsOn(failing);
    expect(findings).toMatchObject([
      { severity: "error", message: "nothing removes finalizer example.com/cleanup from Widget" },
    ]);
    expect(placesOf(findings[0])).toEqual(["main.go:24"]);
    expect(findings[0].sequence).toHaveLength(3);
  });

  test.each([
    ["other.org/cleanup", ["warning"]],
    ["example.com/protection", ["warning"]],
    ["foregroundDeletion", []],
    ["service.kubernetes.io/load-balancer-cleanup", []],
  ])("adding %s gives %j", async (finalizer, severities) => {
    expect((await findingsOn(named(finalizer))).map(({ severity }) => severity)).toEqual(severities);
  });

  test("a removal whose name is not known may be the one", async () => {
    expect(
      await findingsOn(edited(failing, "cleanup.go", '"example.com/clean-up"', 'widget.Labels["finalizer"]')),
    ).toEqual([]);
  });

  test("so may one in a program that no install runs", async () => {
    const other = teardownProject["cleanup.go"].replace("finalizer)", '"example.com/cleanup")');
    expect(await findingsOn({ ...failing, "sweep/sweep.go": other.replace("package main", "package sweep") })).toEqual(
      [],
    );
  });

  test("removing the same string from another kind does not count", async () => {
    const findings = await findingsOn(shipping("example.com/cleanup"));
    expect(findings).toMatchObject([
      { severity: "warning", message: "nothing removes finalizer example.com/cleanup from ConfigMap" },
    ]);
    expect(findings[0].location.file).toBe("chart/templates/config.yaml");
  });

  test("another project's finalizer in YAML is left alone", async () => {
    expect(await findingsOn(shipping("deployer.other.org/prune"))).toEqual([]);
  });
});
