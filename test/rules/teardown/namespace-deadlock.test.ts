import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { teardownProject } from "../pages.ts";
import { boundInShop, edited, example, findingsOn, OPERATOR, summariesOf } from "./example.ts";

const failing = example("namespace-deadlock");
const AT_HOME = "operator finalizes objects in its own namespace, so deleting that namespace hangs";

describeWith(["helm"], "namespace-deadlock", () => {
  test("a controller that watches only its own namespace", async () => {
    expect(await summariesOf(failing)).toEqual([`warning: ${AT_HOME}`]);
  });

  test("one that watches all, and tests for its own", async () => {
    const guard = '\tif widget.Namespace != os.Getenv("NAMESPACE") {\n\t\treturn ctrl.Result{}, nil\n\t}\n$&';
    const files = edited(
      edited(teardownProject, "main.go", "\tcontrollerutil.Add", guard),
      "main.go",
      '"context"',
      '"context"\n\t"os"',
    );
    expect(await summariesOf(files)).toEqual([`warning: ${AT_HOME}`]);
  });

  test("a value that confines it is a note", async () => {
    const value = '{{ ternary .Release.Namespace "" .Values.namespaced }}';
    const files = {
      ...edited(failing, OPERATOR, "{{ .Release.Namespace }}", value),
      "chart/values.yaml": "namespaced: false\n",
    };
    expect(await summariesOf(files)).toEqual([`note: ${AT_HOME}`]);
  });

  test("a grant that goes with the namespace is a race", async () => {
    const findings = await findingsOn(boundInShop());
    expect(findings.map(({ message }) => message)).toEqual([
      "deleting namespace shop can take the only grant with which operator clears its finalizers there",
    ]);
    expect(findings[0].condition).toMatch(/^a race/);
    expect(findings[0].related).toMatchObject([
      { file: OPERATOR, message: "RoleBinding operator goes with the namespace" },
    ]);
  });

  test("a binding with a finalizer still grants", async () => {
    expect(await findingsOn(boundInShop(", finalizers: [other.org/last]"))).toEqual([]);
  });
});
