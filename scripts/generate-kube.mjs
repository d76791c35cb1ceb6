// Writes the built-in resources and the default roles, as a real API server reports them, into src/kube/.
import { writeFileSync } from "node:fs";
import { controlPlanePrograms, startControlPlane } from "../test/support/control-plane.mjs";
import { requirePrograms } from "../test/support/programs.mjs";

async function resources(get) {
  const { groups } = await get("/apis");
  const versions = groups.flatMap((group) => group.versions.map((version) => version.groupVersion));
  const found = new Map();
  for (const version of ["v1", ...versions]) {
    const group = version === "v1" ? "" : version.split("/")[0];
    const listed = await get(version === "v1" ? "/api/v1" : `/apis/${version}`);
    // A resource is listed before its subresources.
    for (const { name, kind, namespaced } of listed.resources) {
      const [plural, subresource] = name.split("/");
      const key = `${group}/${plural}`;
      if (!found.has(key)) found.set(key, { group, kind, plural, namespaced, subresources: [] });
      const { subresources } = found.get(key);
      if (subresource && !subresources.includes(subresource)) subresources.push(subresource);
    }
  }
  return [...found.keys()].sort().map((key) => found.get(key));
}

async function defaults(get) {
  const objects = [];
  for (const kind of ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"]) {
    const { apiVersion, items } = await get(`/apis/rbac.authorization.k8s.io/v1/${kind.toLowerCase()}s`);
    for (const { metadata, ...rest } of items) {
      const { name, namespace, labels } = metadata;
      delete labels["kubernetes.io/bootstrapping"];
      objects.push({ apiVersion, kind, metadata: { name, namespace, labels }, ...rest });
    }
  }
  return objects;
}

async function generate({ file, name, type, from, flags, read }) {
  const plane = await startControlPlane({ flags });
  try {
    const get = async (path) => (await plane.request("GET", path)).body;
    const rows = await read(get);
    const lines = [
      `// Written by scripts/generate-kube.mjs from Kubernetes ${(await get("/version")).gitVersion}. Do not edit.`,
      `import type { ${type} } from "./${from}.ts";`,
      "",
      `export const ${name}: ${type}[] = [`,
      ...rows.map((row) => `  ${JSON.stringify(row)},`),
      "];\n",
    ];
    writeFileSync(new URL(`../src/kube/${file}.generated.ts`, import.meta.url), lines.join("\n"));
  } finally {
    await plane.stop();
  }
}

requirePrograms(controlPlanePrograms);
await generate({
  file: "catalog",
  name: "servedResources",
  type: "ApiResource",
  from: "catalog",
  flags: ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"],
  read: resources,
});
// Feature gates add rules to the default roles, so those come from a server as most clusters run it.
await generate({
  file: "defaults",
  name: "defaultObjects",
  type: "KubeObject",
  from: "object",
  flags: [],
  read: defaults,
});
