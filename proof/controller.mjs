// The proof's controllers, as their installs describe them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadAll } from "js-yaml";

export const controllerNames = ["current", "legacy", "client-go"];

/** Reads the identity, arguments and environment apart from rbacheck, whose reading of them is under test. */
export function readController(name) {
  const folder = fileURLToPath(new URL(`controllers/${name}`, import.meta.url));
  // The shipped rbac.yaml is left out: the proof grants what was predicted instead.
  const objects = ["crd.yaml", "operator.yaml"].flatMap((file) =>
    loadAll(readFileSync(join(folder, "deploy", file), "utf8")).filter(Boolean),
  );
  const { metadata, spec } = objects.find((object) => object.kind === "Deployment");
  const { serviceAccountName, containers } = spec.template.spec;
  // The only reference that these installs make is to the pod's namespace.
  const env = Object.fromEntries(containers[0].env.map(({ name, value }) => [name, value ?? metadata.namespace]));
  return {
    name,
    folder,
    objects,
    account: { kind: "ServiceAccount", name: serviceAccountName, namespace: metadata.namespace },
    args: containers[0].args.map((arg) => arg.replace(/\$\((\w+)\)/g, (_, variable) => env[variable])),
    env,
    resultsFile: fileURLToPath(new URL(`results/${name}.json`, import.meta.url)),
  };
}
