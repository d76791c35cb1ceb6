// Times `rbacheck stuck` against kubectl on a real API server with 200 CRDs and 10,000 objects.
// Usage: npm run build && node bench/stuck.mjs [ROUNDS]. Exits 1 unless it is twice as fast as the kubectl loop.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { controlPlanePrograms, startControlPlane, waitFor } from "../test/support/control-plane.mjs";
import { requirePrograms } from "../test/support/programs.mjs";

const CRDS = 200;
const OBJECTS_PER_CRD = 50;
const NAMESPACES = 10;
/** The first object of this many CRDs is left terminating. */
const STUCK = 5;
const rounds = Number(process.argv[2] ?? 3);
const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const range = (length) => Array.from({ length }, (_, index) => index);

async function populate(plane) {
  const send = async (method, path, body) => {
    const answer = await plane.request(method, path, { body });
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.body.message}`);
  };
  for (const index of range(NAMESPACES)) await send("POST", "/api/v1/namespaces", { metadata: { name: `n${index}` } });

  await pLimit(16).map(range(CRDS), async (crd) => {
    const [group, kind, plural] = [`group${crd % 20}.bench.test`, `Thing${crd}`, `thing${crd}s`];
    const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
    const versions = [{ name: "v1", served: true, storage: true, schema }];
    await send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
      metadata: { name: `${plural}.${group}` },
      spec: { group, names: { kind, plural }, scope: "Namespaced", versions },
    });
    const pathOf = (index) => `/apis/${group}/v1/namespaces/n${index % NAMESPACES}/${plural}`;
    await waitFor(plural, async () => (await plane.request("GET", pathOf(0))).status === 200);
    for (const index of range(OBJECTS_PER_CRD)) {
      const metadata = { name: `o${index}`, finalizers: [`${group}/cleanup`] };
      const spec = { replicas: 3, note: "x".repeat(500) };
      await send("POST", pathOf(index), { apiVersion: `${group}/v1`, kind, metadata, spec });
    }
    if (crd < STUCK) await send("DELETE", `${pathOf(0)}/o0`);
  });
}

function contenders(plane) {
  const kubectl = 'kubectl --kubeconfig="$CONFIG" --cache-dir="$CACHE"';
  const resources = `${kubectl} api-resources --verbs=list,delete -o name`;
  const get = `${kubectl} get --all-namespaces --ignore-not-found --show-kind`;
  const env = { ...process.env, CONFIG: plane.kubeconfig, CACHE: join(plane.folder, "cache"), CLI: cli };
  const shell = (script) => spawnSync("sh", ["-c", script], { env, encoding: "utf8", maxBuffer: 1e9 }).stdout;
  const listedAll = (output) => output.match(/ thing\d+\./g)?.length === CRDS * OBJECTS_PER_CRD;
  return [
    {
      name: "rbacheck stuck",
      run: () => shell('node "$CLI" stuck --kubeconfig="$CONFIG" --older-than=0 --format=json'),
      isRight: (output) => JSON.parse(output).stuck.length === STUCK && JSON.parse(output).unseen.length === 0,
    },
    { name: "kubectl get, in a loop", run: () => shell(`${resources} | xargs -n 1 ${get}`), isRight: listedAll },
    {
      name: "kubectl get, in one call",
      run: () => shell(`${get} "$(${resources} | paste -sd,  -)"`),
      isRight: listedAll,
    },
  ];
}

requirePrograms(controlPlanePrograms);
const plane = await startControlPlane();
try {
  await populate(plane);
  const all = contenders(plane).map((contender) => ({ ...contender, seconds: [] }));
  // Round 0 warms the server and kubectl's discovery cache, and does not count.
  for (const round of range(rounds + 1)) {
    for (const { name, run, isRight, seconds } of all) {
      const start = performance.now();
      const output = run();
      if (round > 0) seconds.push((performance.now() - start) / 1000);
      if (!isRight(output)) throw new Error(`${name} missed objects.`);
    }
  }
  const medians = all.map(({ seconds }) => seconds.sort((a, b) => a - b)[Math.floor(rounds / 2)]);
  for (const [index, { name }] of all.entries()) {
    console.log(
      `${name.padEnd(26)} ${medians[index].toFixed(2).padStart(6)} s  ${(medians[index] / medians[0]).toFixed(1)}x`,
    );
  }
  process.exitCode = medians[1] >= 2 * medians[0] ? 0 : 1;
} finally {
  await plane.stop();
}
