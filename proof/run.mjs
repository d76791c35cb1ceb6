// Holds rbacheck's predictions to a real API server. docs/proof.md gives the method.
// Usage: node proof/run.mjs [CONTROLLER...]
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { controlPlanePrograms, startControlPlane } from "../test/support/control-plane.mjs";
import { requirePrograms } from "../test/support/programs.mjs";
import { controllerNames, readController } from "./controller.mjs";
import { covers, describe, grantSwitch } from "./grants.mjs";
import { runTrial } from "./trial.mjs";

requirePrograms(["go", ...controlPlanePrograms]);
await import("../scripts/build.mjs");
const { falseAlarms, predict, severityWithout } = await import("./predict.mjs");

const exceptions = JSON.parse(readFileSync(new URL("exceptions.json", import.meta.url), "utf8"));
const chosen = process.argv.slice(2);
const controllers = (chosen.length > 0 ? chosen : controllerNames).map(readController);
let disagreements = 0;

function disagree(message) {
  disagreements += 1;
  console.log(`  DISAGREEMENT  ${message}`);
}

/** With every permission, the controller makes all the requests that its scenario calls for. */
async function observe(plane, controller, trial) {
  const everything = grantSwitch(plane, { verb: "*", group: "*", resource: "*" }, controller.account, "everything");
  await everything.give();
  const { requests, refusal } = await trial();
  await everything.takeAway();
  if (refusal) throw new Error(`Refused despite holding every permission: ${refusal.message}`);
  return requests;
}

/** What refuses the run when one grant is gone: RBAC itself, a check made after it, or nothing. */
async function refuserWithout(grant, trial) {
  const { refusal } = await trial();
  if (!refusal) return null;
  if (refusal.passedRbac) return "second check";
  if (!covers(grant, refusal)) disagree(`without ${describe(grant)}, the refusal was of ${describe(refusal)}`);
  return "RBAC";
}

async function prove(plane, controller, binary) {
  const trial = () => runTrial(plane, controller, binary);
  const distinct = (requests) => [...new Set(requests.map((request) => describe({ ...request, name: "" })))].sort();
  const grants = await predict(controller);

  const requests = await observe(plane, controller, trial);
  const unpredicted = requests.filter((request) => !grants.some((grant) => covers(grant, request)));
  for (const request of distinct(unpredicted)) disagree(`not predicted: ${request}`);
  console.log(`  ${distinct(requests).length} distinct requests, ${distinct(unpredicted).length} not predicted`);

  const switches = grants.map((grant, index) =>
    grantSwitch(plane, grant, controller.account, `${controller.name}-${index}`),
  );
  for (const { give } of switches) await give();
  const { refusal } = await trial();
  if (refusal) return disagree(`with the predicted role: ${refusal.message}`);
  for (const message of await falseAlarms(controller, grants)) disagree(`with the predicted role: ${message}`);
  console.log(`  nothing is refused with the ${grants.length} predicted permissions`);

  const permissions = [];
  for (const [index, grant] of grants.entries()) {
    await switches[index].takeAway();
    const refusedBy = await refuserWithout(grant, trial);
    await switches[index].give();
    const reportedAs = await severityWithout(controller, grants, grant);
    const permission = describe(grant);
    const exception = exceptions[controller.name]?.[permission];
    console.log(
      `  without ${permission}: refused by ${refusedBy ?? "nothing"}, reported as ${reportedAs ?? "nothing"}`,
    );
    // An exception excuses only the severity that it states.
    const expected = exception?.reportedAs ?? "error";
    if (!refusedBy) disagree(`predicted, but not needed: ${permission}`);
    if (reportedAs !== expected) disagree(`the lack of ${permission} is not reported as ${expected}`);
    permissions.push({ permission, refusedBy, reportedAs });
  }
  return { requests: distinct(requests), permissions };
}

const plane = await startControlPlane({
  audit: [{ level: "Metadata", userGroups: ["system:serviceaccounts"], omitStages: ["RequestReceived"] }],
  // With streaming lists an informer needs no `list`, but a role has to work on servers without them.
  flags: ["--feature-gates=WatchList=false"],
});
try {
  // All at once and first: admission takes up to 30 seconds to learn of a kind that is added later.
  const items = controllers.flatMap((controller) => controller.objects);
  plane.kubectl(["create", "--filename=-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  plane.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);

  for (const controller of controllers) {
    console.log(controller.name);
    const binary = join(plane.folder, controller.name);
    const env = { ...process.env, CGO_ENABLED: "0" };
    execFileSync("go", ["build", "-o", binary, "."], { cwd: controller.folder, env, stdio: "inherit" });
    const before = disagreements;
    const results = await prove(plane, controller, binary);
    if (disagreements === before) writeFileSync(controller.resultsFile, `${JSON.stringify(results, null, 2)}\n`);
  }
} finally {
  await plane.stop();
}
console.log(`${disagreements} disagreements`);
process.exitCode = disagreements > 0 ? 1 : 0;
