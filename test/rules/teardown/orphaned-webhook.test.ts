import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { edited, example, findingsOn } from "./example.ts";

const failing = example("orphaned-webhook");
const WEBHOOK = "chart/templates/webhook.yaml";
const KEEP = "helm.sh/resource-policy: keep";

describeWith(["helm"], "orphaned-webhook", () => {
  test.each([
    ["it is a hook", failing],
    ["its policy is keep", edited(failing, WEBHOOK, "helm.sh/hook: post-install", KEEP)],
  ])("a webhook stays because %s", async (why, files) => {
    expect(await findingsOn(files)).toMatchObject([
      {
        severity: "warning",
        message:
          "ValidatingWebhookConfiguration operator outlives its server, and then no finalizer can be removed from a Widget",
        reason: `this webhook fails closed, and Helm leaves it behind because ${why}`,
      },
    ]);
  });

  test.each([
    ["fails open", "sideEffects", "failurePolicy: Ignore\n    sideEffects"],
    [
      "may exempt deletions",
      "sideEffects",
      'matchConditions: [{ name: alive, expression: "!has(object.metadata.deletionTimestamp)" }]\n    sideEffects',
    ],
    ["sees no updates", "UPDATE", "CREATE"],
    ["sees only a subresource", "[widgets]", "[widgets/status]"],
    ["has a server elsewhere", "service: { name: operator", "service: { name: policy"],
  ])("one that %s is harmless", async (_, from, to) => {
    expect(await findingsOn(edited(failing, WEBHOOK, from, to))).toEqual([]);
  });
});
