// Times `explain` against grep and `audit` against jq on generated logs, and reads their peak memory.
// Usage: npm run build && node bench/logs.mjs [--mb 2048] [--runs 3]
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values } = parseArgs({
  options: { mb: { type: "string", default: "2048" }, runs: { type: "string", default: "3" } },
});
const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "rbacheck-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

const RESOURCES = ["pods", "secrets", "configmaps", "services", "endpoints", "serviceaccounts", "events"];
const VERBS = ["get", "list", "update", "patch", "create"];
const MESSAGES = [
  "Reconciling",
  "Updated the status of the workload",
  "Waiting for the deployment to be ready",
  "Handled a webhook request",
];
const time = (index) => new Date(1.78e12 + index * 37).toISOString();
const account = (index) => `system:serviceaccount:operators:controller-${index % 11}`;
const forbidden = (index, verb, resource, namespace) =>
  `${resource} is forbidden: User "${account(index)}" cannot ${verb} resource "${resource}" in API group "" in the namespace "${namespace}"`;

/** A controller's log in zap's JSON and klog's text, of which one line in 100 is a refusal. */
function controllerLine(index) {
  const [resource, namespace] = [RESOURCES[index % 7], `team-${index % 13}`];
  if (index % 200 === 0) {
    return `E0611 ${time(index).slice(11, -1)}       1 reflector.go:158] Failed to watch: ${forbidden(index, "list", resource, namespace)}`;
  }
  const error = index % 200 === 100 ? forbidden(index, "update", resource, namespace) : undefined;
  const object = {
    controller: "cherry",
    controllerGroup: "fruit.example.com",
    controllerKind: "Cherry",
    namespace,
    name: `cherry-${index % 3}`,
  };
  return JSON.stringify({
    level: error ? "error" : "info",
    ts: time(index),
    msg: MESSAGES[index % 4],
    ...object,
    reconcileID: randomUUID(),
    error,
  });
}

/** Metadata events of completed requests, which leaves none to skip by stage. One in 100 is a 403 and one a 404. */
function auditLine(index) {
  const [verb, resource, namespace, name] = [
    VERBS[Math.floor(index / 100) % 5],
    RESOURCES[index % 7],
    `team-${index % 13}`,
    `object-${index % 9973}`,
  ];
  const failures = [
    { status: "Failure", message: forbidden(index, verb, resource, namespace), reason: "Forbidden", code: 403 },
    { status: "Failure", message: `${resource} "${name}" not found`, reason: "NotFound", code: 404 },
  ];
  const refused = index % 100 === 0;
  return JSON.stringify({
    kind: "Event",
    apiVersion: "audit.k8s.io/v1",
    level: "Metadata",
    auditID: randomUUID(),
    stage: "ResponseComplete",
    requestURI: `/api/v1/namespaces/${namespace}/${resource}/${name}`,
    verb,
    user: {
      username: account(index),
      uid: randomUUID(),
      groups: ["system:serviceaccounts", "system:serviceaccounts:operators", "system:authenticated"],
    },
    sourceIPs: ["10.0.0.7"],
    userAgent: "manager/v0.0.0 (linux/amd64) kubernetes/$Format",
    objectRef: { resource, namespace, name, apiVersion: "v1" },
    responseStatus: { metadata: {}, ...(failures[index % 100] ?? { code: 200 }) },
    requestReceivedTimestamp: time(index),
    stageTimestamp: time(index + 1),
    annotations: {
      "authorization.k8s.io/decision": refused ? "forbid" : "allow",
      "authorization.k8s.io/reason": refused
        ? ""
        : 'RBAC: allowed by ClusterRoleBinding "controller" of ClusterRole "controller" to ServiceAccount "controller/operators"',
    },
  });
}

/** Writes the log, and returns how many refusals it holds. */
function generate(file, lineAt) {
  const descriptor = openSync(file, "w");
  let lines = 0;
  for (let bytes = 0; bytes < Number(values.mb) * 2 ** 20; lines += 1000) {
    bytes += writeSync(descriptor, Array.from({ length: 1000 }, (_, offset) => `${lineAt(lines + offset)}\n`).join(""));
  }
  closeSync(descriptor);
  return lines / 100;
}

const output = join(folder, "output");
const peakFile = join(folder, "peak");
const probe = join(folder, "probe.cjs");
writeFileSync(
  probe,
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
);

/** Seconds for one run. The output goes to a file, as grep stops at the first match when it writes to /dev/null. */
function seconds([program, ...args]) {
  const descriptor = openSync(output, "w");
  const started = performance.now();
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", descriptor, "inherit"] });
  closeSync(descriptor);
  if (error || (status !== 0 && status !== 1)) throw error ?? new Error(`${program} ended with status ${status}`);
  return (performance.now() - started) / 1000;
}

/** The best time of each, taking turns. Ours runs last, so that its output is left to check. */
function race(peer, ours, runs) {
  const times = Array.from({ length: runs }, () => [seconds(peer), seconds(ours)]);
  return [0, 1].map((side) => Math.min(...times.map((pair) => pair[side])));
}

function compareOnLog(command, lineAt, peer, limit, refusalsOf) {
  const file = join(folder, "input.log");
  const expected = generate(file, lineAt);
  const [theirs, ours] = race(
    [...peer, file],
    [process.execPath, "--require", probe, cli, command, file, "--format", "json"],
    Number(values.runs),
  );
  const found = refusalsOf(JSON.parse(readFileSync(output, "utf8"))).reduce((sum, { count }) => sum + count, 0);
  if (found !== expected) throw new Error(`${command} counted ${found} refusals of ${expected}`);
  return row(
    `${command}, ${values.mb} MB`,
    peer[0],
    theirs,
    ours,
    limit,
    Math.round(Number(readFileSync(peakFile, "utf8")) / 1024),
  );
}

function row(job, peer, theirs, ours, limit, megabytes) {
  const met = ours / theirs <= limit && megabytes < 200;
  if (!met) process.exitCode = 1;
  const round = (value) => Number(value.toFixed(3));
  return {
    job,
    peer,
    "peer (s)": round(theirs),
    "ours (s)": round(ours),
    ratio: round(ours / theirs),
    limit,
    "peak (MB)": megabytes,
    met,
  };
}

const FIELDS =
  "[.stage, .auditID, (.impersonatedUser // .user).username, .verb, (.objectRef | .apiGroup, .resource, .subresource, .namespace, .name), .responseStatus.code]";
console.table([
  compareOnLog("explain", controllerLine, ["grep", "-cE", "orbidden|cannot |403"], 2, (report) => report.refusals),
  compareOnLog("audit", auditLine, ["jq", "-c", FIELDS], 0.25, (report) =>
    report.identities.flatMap(({ refused }) => refused),
  ),
]);
