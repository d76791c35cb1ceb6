// One run of a controller through its scenario, as its service account, seen through the audit log.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePorts, waitFor } from "../test/support/control-plane.mjs";
import { stepsFor } from "./scenarios/steps.mjs";

/** How long the controller runs on after its scenario, for what it sends in the background, such as events. */
const SETTLE_MS = 3000;

/** Returns the resource requests that the controller made and, if there was one, the refusal that ended the run. */
export async function runTrial(plane, controller, binary) {
  const scenario = await import(`./scenarios/${controller.name}.mjs`);
  const stop = new AbortController();
  const steps = stepsFor(plane, stop.signal);
  const [port] = await freePorts(1);
  const setting = {
    name: `trial-${randomUUID().slice(0, 8)}`,
    metricsAddress: `127.0.0.1:${port}`,
    adminToken: plane.adminToken,
  };
  await scenario.prepare(steps, setting);

  const token = await plane.tokenFor(controller.account.namespace, controller.account.name);
  const readRequests = followAuditLog(plane.auditLog, token);
  const args = [...controller.args, ...scenario.extraArgs(setting), `--kubeconfig=${plane.kubeconfigFor(token)}`];
  const child = spawn(binary, args, { env: controller.env, stdio: ["ignore", "ignore", "pipe"] });
  const ended = Promise.all([text(child.stderr), once(child, "close")]);

  let outcome;
  const played = scenario
    .play(steps, setting)
    .then(() => sleep(SETTLE_MS, undefined, { signal: stop.signal }))
    .then(
      () => (outcome = {}),
      (error) => (outcome = { error }),
    );
  const requests = [];
  const refusal = () => requests.find((request) => request.code === 403);
  try {
    await waitFor(
      "the trial to end",
      async () => {
        const isOver = outcome;
        requests.push(...(await readRequests()));
        return isOver || refusal();
      },
      600,
    );
  } finally {
    stop.abort();
    child.kill("SIGKILL");
  }
  const [[log]] = await Promise.all([ended, played]);
  if (!refusal() && outcome.error) throw new Error(`${outcome.error.message}\n${log.slice(-3000)}`);
  return { requests: requests.filter((request) => request.resource), refusal: refusal() };
}

/** Returns a function that gives the requests made with this token since it was last called. */
function followAuditLog(file, token) {
  const { jti } = JSON.parse(Buffer.from(token.split(".")[1], "base64url"));
  let start = statSync(file).size;
  return async () => {
    const lines = (await text(createReadStream(file, { start }))).split("\n").slice(0, -1);
    for (const line of lines) start += Buffer.byteLength(line) + 1;
    return lines.filter((line) => line.includes(`JTI=${jti}`)).map((line) => requestOf(JSON.parse(line)));
  };
}

function requestOf({ verb, objectRef = {}, responseStatus, annotations }) {
  const { apiGroup = "", resource, subresource, namespace, name } = objectRef;
  return {
    verb,
    group: apiGroup,
    resource: subresource ? `${resource}/${subresource}` : resource,
    namespace,
    // The log has the name of a created object, but RBAC never saw it.
    name: verb === "create" && !subresource ? undefined : name,
    code: responseStatus?.code,
    message: responseStatus?.message,
    passedRbac: annotations?.["authorization.k8s.io/decision"] === "allow",
  };
}
