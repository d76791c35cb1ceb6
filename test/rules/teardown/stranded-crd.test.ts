import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { edited, example, findingsOn, summariesOf } from "./example.ts";

const failing = example("stranded-crd");
const CRD = "chart/templates/widgets.yaml";

describeWith(["helm"], "stranded-crd", () => {
  test("a CRD among the templates is a note", async () => {
    expect(await summariesOf(failing)).toEqual([
      "note: uninstalling while a Widget exists can leave it and its CRD in Terminating",
    ]);
  });

  test("one in crds/ stays", async () => {
    expect(await findingsOn({ ...failing, [CRD]: "", "chart/crds/widgets.yaml": failing[CRD] })).toEqual([]);
  });

  test("one whose objects get no finalizer just goes", async () => {
    expect(await findingsOn(edited(failing, "main.go", /\tcontrollerutil.Add.*/, ""))).toEqual([]);
  });
});
