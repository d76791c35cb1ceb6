import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { edited, example, findingsOn, placesOf } from "./example.ts";

const failing = example("unwatched-finalizer");

describeWith(["helm"], "unwatched-finalizer", () => {
  test("a removal that only another kind's event leads to is a race", async () => {
    const findings = await findingsOn(failing);
    expect(findings.map(({ message }) => message)).toEqual([
      "operator can miss its one chance to clear the finalizer of a Widget, which it does not watch",
    ]);
    expect(findings[0].condition).toMatch(/^a race/);
    expect(placesOf(findings[0])).toEqual(["cleanup.go:12", "main.go:38"]);
  });

  test("a helper that puts the finalizer on is shown beside its caller", async () => {
    const helper = `package main
import ("sigs.k8s.io/controller-runtime/pkg/client"; "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil")
func protect(object client.Object, name string) { controllerutil.AddFinalizer(object, name) }`;
    const calling = edited(failing, "main.go", "controllerutil.AddFinalizer(", "protect(");
    const findings = await findingsOn({ ...calling, "protect.go": helper });
    expect(findings.map(placesOf)).toEqual([["cleanup.go:12", "main.go:38", "protect.go:3"]]);
  });

  test("a program that starts no pods has no such agent", async () => {
    expect(await findingsOn(edited(failing, "main.go", "r.Create(ctx, &corev1.Pod{})", "nil"))).toEqual([]);
  });

  test("a parent that is being deleted brings the operator back", async () => {
    const parent =
      "parent := &corev1.ConfigMap{}\n\tr.Get(ctx, req.NamespacedName, parent)\n\tif parent.DeletionTimestamp == nil {";
    expect(await findingsOn(edited(failing, "main.go", /if err := .*ConfigMap.*/, parent))).toEqual([]);
  });
});
