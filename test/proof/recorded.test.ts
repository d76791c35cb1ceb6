// Holds rbacheck to what `npm run proof` saw on a real API server. It needs neither Go nor a cluster.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { controllerNames, readController } from "../../proof/controller.mjs";
import { describe as describeGrant } from "../../proof/grants.mjs";
import { falseAlarms, predict, severityWithout } from "../../proof/predict.mjs";
import { run } from "../support/project.ts";

describe.each(controllerNames)("the %s controller", (name) => {
  const controller = readController(name);
  const recorded = JSON.parse(readFileSync(controller.resultsFile, "utf8")).permissions;

  test("needs exactly the proven permissions, and the lack of each is reported", async () => {
    const grants = await predict(controller);
    const reported = [];
    for (const grant of grants) reported.push([describeGrant(grant), await severityWithout(controller, grants, grant)]);

    expect(reported).toEqual(recorded.map(({ permission, reportedAs }) => [permission, reportedAs]));
    expect(await falseAlarms(controller, grants)).toEqual([]);
  });

  test("has every call resolved, and no false alarm on the role that it ships", async () => {
    const { findings, coverage } = JSON.parse((await run(["check", controller.folder, "--format=json"])).stdout);

    // Both are true: a flag that is off lacks its grant, and a Role in the watched namespace goes with that namespace.
    const warnings = { current: ["--network-policies"], legacy: ["deleting namespace analytics"] }[name] ?? [];
    expect(findings.map(({ severity, message }) => [severity, message])).toEqual(
      warnings.map((words) => ["warning", expect.stringContaining(words)]),
    );
    expect(coverage.resolved).toBe(coverage.calls);
  });
});
