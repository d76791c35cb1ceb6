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

  test.each([
    ["example.com/cleanup", []],
    ["example.com/other", ["error"]],
  ])("with a subcommand that no install runs and that removes %s, it is %j", async (finalizer, severities) => {
    const setup = `package main
import ("example.com/operator/api"; "github.com/spf13/cobra"; ctrl "sigs.k8s.io/controller-runtime"; "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil")
func setUp(mgr ctrl.Manager) {
  root := &cobra.Command{Use: "operator", Run: func(*cobra.Command, []string) {}}
  root.AddCommand(&cobra.Command{Use: "sweep", Run: func(*cobra.Command, []string) { controllerutil.RemoveFinalizer(&api.Widget{}, "${finalizer}") }})
}`;
    expect((await findingsOn({ ...failing, "setup.go": setup })).map(({ severity }) => severity)).toEqual(severities);
  });

  test.each([
    "lib.DropFinalizer(widget, finalizer)",
    "lib.EnsureFinalizerAbsent(widget, finalizer)",
    "lib.HandleDeletion(ctx, c, widget, finalizer)",
    "lib.Without(&widget.Finalizers, name)",
    "edit := controllerutil.RemoveFinalizer; edit(widget, finalizer)",
    'lib.Unnest(widget, "metadata", "finalizers")',
  ])("so may %s", async (statement) => {
    const importing = edited(failing, "cleanup.go", '"context"', '"context"\n"example.org/lib"');
    const findings = await findingsOn(edited(importing, "cleanup.go", /controllerutil\.Remove.*/, statement));
    expect(findings.filter(({ category }) => category === "teardown")).toEqual([]);
  });

  test("so may the next apply of an object that was applied with it", async () => {
    const findings = await findingsOn(
      edited(failing, "main.go", "r.Update(ctx, widget)", "r.Patch(ctx, widget, client.Apply)"),
    );
    expect(findings.filter(({ category }) => category === "teardown")).toEqual([]);
  });

  test("but not a library that only looks for it", async () => {
    const importing = edited(failing, "cleanup.go", '"context"', '"context"\n"example.org/lib"');
    const looking = edited(
      importing,
      "cleanup.go",
      /controllerutil\.Remove.*/,
      "lib.HasFinalizer(widget, finalizer); lib.Index(widget.Finalizers, finalizer)",
    );
    expect(await findingsOn(looking)).toMatchObject([{ rule: "unremoved-finalizer", severity: "error" }]);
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
