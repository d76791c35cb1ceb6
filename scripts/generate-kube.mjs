// Writes the built-in resources and the default roles, as a real API server reports them, into src/kube/.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const kubeconfig = process.argv[2];
const get = (path) =>
  JSON.parse(execFileSync("kubectl", ["--kubeconfig", kubeconfig, "get", "--raw", path], { maxBuffer: 1e8 }));

function resources() {
  const versions = get("/apis").groups.flatMap((group) => group.versions.map((version) => version.groupVersion));
  const found = new Map();
  for (const version of ["v1", ...versions]) {
    const group = version === "v1" ? "" : version.split("/")[0];
    const listed = get(version === "v1" ? "/api/v1" : `/apis/${version}`).resources;
    for (const { name, kind, namespaced } of listed) {
      const [plural, subresource] = name.split("/");
      const key = `${group}/${plural}`;
      if (!found.has(key)) found.set(key, { group, kind, plural, namespaced, subresources: [] });
      const { subresources } = found.get(key);
      if (subresource && !subresources.includes(subresource)) subresources.push(subresource);
    }
  }
  return [...found.keys()].sort().map((key) => found.get(key));
}

function write(file, type, from, name, rows) {
  const lines = rows.map((row) => `  ${JSON.stringify(row)},\n`).join("");
  const header = `// Written by scripts/generate-kube.mjs from Kubernetes ${get("/version").gitVersion}. Do not edit.`;
  writeFileSync(
    `src/kube/${file}.generated.ts`,
    `${header}\nimport type { ${type} } from "./${from}.ts";\n\nexport const ${name}: ${type}[] = [\n${lines}];\n`,
  );
}

function defaults() {
  return ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"].flatMap((kind) => {
    const { apiVersion, items } = get(`/apis/rbac.authorization.k8s.io/v1/${kind.toLowerCase()}s`);
    return items.map(({ metadata: { name, namespace, labels }, ...rest }) => {
      delete labels["kubernetes.io/bootstrapping"];
      return { apiVersion, kind, metadata: { name, namespace, labels }, ...rest };
    });
  });
}

write("defaults", "KubeObject", "object", "defaultObjects", defaults());
