// Holds what `fix` writes to a real API server and to controller-gen. docs/fix.md gives the method.
// Usage: node proof/fix.mjs
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { dump, loadAll } from "js-yaml";
import { controlPlanePrograms, startControlPlane, waitFor } from "../test/support/control-plane.mjs";
import { beyond, holdings, reportedIn } from "../test/support/holdings.mjs";
import { requirePrograms } from "../test/support/programs.mjs";
import { controllerNames } from "./controller.mjs";
import { describe } from "./grants.mjs";

requirePrograms(["go", ...controlPlanePrograms]);
await import("../scripts/build.mjs");
const { check, fix } = await import("../dist/index.js");

const folderOf = (path) => fileURLToPath(new URL(path, import.meta.url));
const objectsIn = (file) => loadAll(readFileSync(file, "utf8")).filter(Boolean);
const graveIn = async (dir) =>
  (await check({ dir })).findings.filter(({ severity, category }) => severity !== "note" && category !== "teardown");

const CONTROLLER_GEN = "sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0";
const goEnv = { ...process.env, CGO_ENABLED: "0", GOBIN: folderOf("../.tools/go-bin") };
execFileSync("go", ["install", CONTROLLER_GEN], { env: goEnv, stdio: "inherit" });

/** Writes deploy/role.yaml from the markers, and returns it. */
function generate(dir, name) {
  const args = [`rbac:roleName=${name}`, "paths=./...", "output:rbac:dir=deploy"];
  execFileSync(join(goEnv.GOBIN, "controller-gen"), args, { cwd: dir, env: goEnv, stdio: "inherit" });
  return readFileSync(join(dir, "deploy/role.yaml"), "utf8");
}

/**
 * Takes the last verb out of every third rule, and the last rule out of each role. With much more gone, `check` would
 * doubt that the role is this program's.
 */
function weaken(dir) {
  const file = join(dir, "deploy/rbac.yaml");
  const objects = objectsIn(file);
  for (const role of objects.filter(({ rules }) => rules?.length > 1)) {
    const shorter = role.rules.map((rule, index) =>
      index % 3 === 0 ? { ...rule, verbs: rule.verbs.slice(0, -1) } : rule,
    );
    role.rules = shorter.slice(0, -1).filter(({ verbs }) => verbs.length > 0);
  }
  writeFileSync(file, objects.map((object) => dump(object)).join("---\n"));
}

/** Has the controller's largest role generated from markers instead. Returns its name. */
function moveToMarkers(dir) {
  const file = join(dir, "deploy/rbac.yaml");
  const objects = objectsIn(file);
  const role = objects.filter(({ rules }) => rules).sort((a, b) => b.rules.length - a.rules.length)[0];
  const scope = role.metadata.namespace && { namespace: [role.metadata.namespace] };
  const markers = role.rules.map(({ apiGroups, ...lists }) => {
    const fields = Object.entries({ groups: apiGroups.map((group) => group || "core"), ...lists, ...scope });
    return `// +kubebuilder:rbac:${fields.map(([key, words]) => `${key}=${words.join(";")}`).join(",")}\n`;
  });
  writeFileSync(join(dir, "markers.go"), `package main\n\n${markers.join("")}`);
  writeFileSync(file, objects.flatMap((object) => (object === role ? [] : dump(object))).join("---\n"));
  generate(dir, role.metadata.name);
  return role.metadata.name;
}

async function serverAllows(plane, namespace, { subject, ...grant }) {
  const [resource, subresource] = grant.resource.split("/");
  const spec = {
    user: `system:serviceaccount:${namespace}:${subject}`,
    resourceAttributes: { ...grant, resource, subresource },
  };
  const { body } = await plane.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {
    body: { spec },
  });
  return body.status.allowed;
}

/** `standing` are findings that are no gaps to fix, such as what a flag that is off would need. */
async function prove(plane, dir, generatedName, standing = []) {
  const gaps = async () =>
    (await graveIn(dir)).filter(({ message }) => !standing.some((one) => one.message === message));
  const findings = await gaps();
  const lacking = reportedIn(findings);
  assert(lacking.length > 0, "there is nothing to fix");
  const apply = () => plane.kubectl(["apply", "--validate=strict", `--filename=${join(dir, "deploy")}`]);
  const { namespace } = findings[0].installs[0].subject;
  const held = () => holdings(readdirSync(join(dir, "deploy")).flatMap((file) => objectsIn(join(dir, "deploy", file))));
  const becomes = (allowed, grant) =>
    waitFor(
      `${describe(grant)} to be ${allowed ? "allowed" : "refused"}`,
      async () => (await serverAllows(plane, namespace, grant)) === allowed,
      20,
    );

  // The namespace has to be there before the files that come first.
  await plane.request("POST", "/api/v1/namespaces", { body: { metadata: { name: namespace } } });
  apply();
  for (const grant of lacking) await becomes(false, grant);
  const before = held();

  const { files } = await fix({ dir });
  assert.deepEqual(await gaps(), []);
  assert.deepEqual(beyond(held(), [...before, ...lacking]), []);
  apply();
  for (const grant of lacking) await becomes(true, grant);
  console.log(`  the server took the fixed manifests, and now allows the ${lacking.length} requests that it refused`);

  if (!generatedName) return;
  assert(
    files.some(({ file }) => file.endsWith(".go")),
    "no marker was edited",
  );
  assert.equal(readFileSync(join(dir, "deploy/role.yaml"), "utf8"), generate(dir, generatedName));
  console.log("  controller-gen writes the same role, byte for byte");
}

const plane = await startControlPlane();
try {
  const copyOf = (path, name) => {
    console.log(name);
    cpSync(folderOf(path), join(plane.folder, name), { recursive: true });
    return join(plane.folder, name);
  };
  await prove(plane, copyOf("../examples/website-operator", "website-operator"), "website-operator");
  for (const name of controllerNames) {
    for (const isMarked of [false, true]) {
      const dir = copyOf(`controllers/${name}`, isMarked ? `${name}-with-markers` : name);
      const standing = await graveIn(dir);
      weaken(dir);
      await prove(plane, dir, isMarked ? moveToMarkers(dir) : undefined, standing);
      plane.kubectl(["delete", `--filename=${join(dir, "deploy/rbac.yaml")}`, "--wait=false"]);
    }
  }
} finally {
  await plane.stop();
}
