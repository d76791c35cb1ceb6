import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { teardownProject } from "../pages.ts";
import { edited, example, findingsOn, placesOf, ROLE, summariesOf } from "./example.ts";

const failing = example("blocked-cleanup");
const REFUSED = "error: operator may not delete secrets";

const rulesOn = async (files) => (await findingsOn(files)).map(({ rule }) => rule);

describeWith(["helm"], "blocked-cleanup", () => {
  test("a refused request on the way is a warning that shows the removal, the adder and the request", async () => {
    const [, finding, ...rest] = await findingsOn(failing);
    expect(rest).toEqual([]);
    expect(finding).toMatchObject({
      severity: "warning",
      message: "operator cannot finish deleting a Widget, since it may not delete secrets",
      permissions: [{ group: "", resource: "secrets", verb: "delete" }],
    });
    expect(placesOf(finding)).toEqual(["cleanup.go:18", "main.go:24", "cleanup.go:15"]);
  });

  test("a removal that cannot be saved is an error", async () => {
    const patching = edited(
      teardownProject,
      "cleanup.go",
      "c.Update(ctx, widget)",
      "c.Patch(ctx, widget, client.Merge)",
    );
    expect(await summariesOf(patching)).toEqual([
      "error: operator may not patch widgets.example.com",
      "error: operator cannot finish deleting a Widget, since it may not patch widgets.example.com",
    ]);
  });

  test("a finalizer that cannot be put on holds nothing", async () => {
    expect(await summariesOf(edited(teardownProject, ROLE, ", update", ""))).toEqual([
      "error: operator may not update widgets.example.com",
    ]);
  });

  test.each([
    ["is only logged", /return err\n/, "println(err)\n"],
    ["is dropped", /if err := (c.Delete\(ctx, secret\))[^}]*}/, "_ = $1"],
    [
      "is dropped by a caller",
      /(\tsecret := .*?\n\t}\n)(.*)/s,
      "\tdrop(ctx, c, widget)\n$2\nfunc drop(ctx context.Context, c client.Client, widget *api.Widget) error {\n$1\treturn nil\n}\n",
    ],
  ])("an error that %s blocks nothing", async (_, from, to) => {
    expect(await summariesOf(edited(failing, "cleanup.go", from, to))).toEqual([REFUSED]);
  });

  test("a case of a type switch may never come", async () => {
    const files = edited(
      failing,
      "cleanup.go",
      /\tif err := c.Delete.*?\n\t}\n/s,
      "\tswitch decode().(type) {\n\tcase *corev1.Secret:\n$&\t}\n",
    );
    expect(await rulesOn(files)).not.toContain("blocked-cleanup");
  });

  test("what the program may not create, it is not taken to clean up", async () => {
    const files = edited(failing, "cleanup.go", "\tif err := c.Delete", "\tc.Create(ctx, secret)\n$&");
    expect(await rulesOn(files)).toEqual(["missing-permission"]);
  });

  test("a request outside the deletion branch blocks nothing", async () => {
    const moved = edited(
      {
        ...teardownProject,
        "other.go": failing["cleanup.go"]
          .replace("cleanUp", "rotate")
          .replace(/\tcontrollerutil.*\n.*/, "\treturn nil"),
      },
      "main.go",
      "\tcontrollerutil.Add",
      "\tif err := rotate(ctx, r.Client, widget); err != nil {\n\t\treturn ctrl.Result{}, err\n\t}\n$&",
    );
    expect(await summariesOf(moved)).toEqual([REFUSED]);
  });
});
