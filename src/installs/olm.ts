import { posix } from "node:path";
import { type FieldPath, isRecord, type KubeObject, listAt, textAt, valueAt } from "../kube/object.ts";
import { rbacGroup } from "../kube/validation.ts";
import type { Install, Manifest } from "../model/install.ts";
import { ASSUMED_NAMESPACE } from "../model/install.ts";
import { newestOfEach } from "./layout.ts";
import { readManifests } from "./manifests.ts";
import { boundAccounts, inNamespace } from "./namespace.ts";
import { isYaml, type Repository } from "./repository.ts";
import { type InstallSource, type ReadContext, type Reading, unreadable, wantsVariants } from "./source.ts";

const STRATEGY = ["spec", "install", "spec"];

/** OLM adds this when it makes `permissions` cluster-wide. */
const VIEW_NAMESPACES = { apiGroups: [""], resources: ["namespaces"], verbs: ["get", "list", "watch"] };

/** The namespaces that an operator is told to watch under each install mode. None means all. */
const TARGETS: Record<string, (own: string) => string[]> = {
  AllNamespaces: () => [],
  OwnNamespace: (own) => [own],
  SingleNamespace: () => ["team-a"],
  MultiNamespace: () => ["team-a", "team-b"],
};

export function isCsvFile(path: string): boolean {
  return /(clusterserviceversion|[.-]csv)\.ya?ml$/.test(path);
}

/** The newest bundle of each operator. The skeleton from which bundles are generated is not one. */
export function findBundles(repository: Repository, paths: string[]): InstallSource[] {
  const bundles = paths
    .filter((file) => isCsvFile(file) && !/\/bases?\//.test(file))
    .map((file) => {
      const text = repository.read(file) ?? "";
      const [, name = "", version = ""] = /^ +name: ["']?([\w-]+)\.v?(\d[\w.-]*)/m.exec(text) ?? [];
      // A bundle outside any versioned folder is the one being worked on, whatever number it carries.
      return { file, text, name: name || file, version: /\d\.\d/.test(file) ? version : "latest" };
    })
    .filter(({ text }) => text.includes("containers:"));
  return newestOfEach(bundles).map(({ file }) => {
    const folder = posix.dirname(file);
    const path = posix.basename(folder) === "manifests" ? posix.dirname(folder) : folder;
    const beside = paths.filter((other) => posix.dirname(other) === folder && isYaml(other) && !isCsvFile(other));
    return { kind: "olm", path, files: [file, ...beside] };
  });
}

/** What OLM creates from a bundle: under its widest install mode and, as variants, under the others that it supports. */
export function readBundle({ path, files }: InstallSource, { repository, settings, catalog }: ReadContext): Reading {
  const read = files.map((file) => readManifests(repository.read(file) ?? "", file));
  const problems = read.flatMap((each) => each.problems);
  const all = read.flatMap(({ manifests }) => manifests);
  const csv = all.find(({ object }) => object.kind === "ClusterServiceVersion");
  if (!csv) {
    const cause = problems[0]?.message ?? "it has no ClusterServiceVersion";
    return unreadable(path, files[0] ?? path, cause, "Correct the bundle.", problems[0]?.location.line);
  }

  const suggested = textAt(csv.object, "metadata", "annotations", "operatorframework.io/suggested-namespace");
  const namespace = settings.namespace ?? suggested ?? ASSUMED_NAMESPACE;
  const supported = listAt(csv.object, "spec", "installModes").filter((mode) => valueAt(mode, "supported") === true);
  const modes = Object.keys(TARGETS).filter((mode) => supported.some((entry) => textAt(entry, "type") === mode));
  const [widest = "AllNamespaces", ...narrower] = modes;

  const installs = [widest, ...(wantsVariants(settings) ? narrower : [])].map((mode): Install => {
    const targets = TARGETS[mode]?.(namespace) ?? [];
    const made = [...deploymentsOf(csv, namespace, targets), ...rbacOf(csv, namespace, targets)];
    return {
      kind: "olm",
      path,
      ...(mode === widest ? {} : { variant: `installMode=${mode}` }),
      namespace,
      manifests: [...made, ...accountsOf(made, all), ...all.filter((manifest) => manifest !== csv)].map((manifest) => ({
        ...manifest,
        object: inNamespace(manifest.object, namespace, catalog()),
      })),
      partial: problems.length > 0,
      assumptions: [`It is installed in the ${mode} mode.`],
    };
  });
  return { installs, problems };
}

/** An object that OLM makes from one entry of the CSV. The entry's fields have the object's names. */
function madeFrom(csv: Manifest, entry: FieldPath, object: KubeObject): Manifest {
  return { object, locate: (path = []) => csv.locate([...entry, ...path]) };
}

function deploymentsOf(csv: Manifest, namespace: string, targets: string[]): Manifest[] {
  return listAt(csv.object, ...STRATEGY, "deployments").map((entry, index) => {
    const spec = structuredClone(valueAt(entry, "spec"));
    const template = valueAt(spec, "template");
    if (isRecord(template)) {
      const annotations = Object.assign({}, valueAt(template, "metadata", "annotations"), {
        "olm.operatorNamespace": namespace,
        "olm.targetNamespaces": targets.join(","),
      });
      template.metadata = Object.assign({}, template.metadata, { annotations });
    }
    const metadata = { name: textAt(entry, "name") ?? "" };
    return madeFrom(csv, [...STRATEGY, "deployments", index], {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec,
    });
  });
}

/** OLM grants `permissions` in the operator's namespace and in each target, or cluster-wide if all are targets. */
function rbacOf(csv: Manifest, own: string, targets: string[]): Manifest[] {
  return ["clusterPermissions", "permissions"].flatMap((field) => {
    const places = field === "permissions" && targets.length > 0 ? [...new Set([own, ...targets])] : [undefined];
    return listAt(csv.object, ...STRATEGY, field).flatMap((entry, index) =>
      places.flatMap((namespace) => {
        const account = textAt(entry, "serviceAccountName") ?? "default";
        const kind = namespace ? "Role" : "ClusterRole";
        const name = `${account}-${field.toLowerCase()}-${index}`;
        const subjects = [{ kind: "ServiceAccount", name: account, namespace: own }];
        const grant = (name: string, rules: unknown[]): Manifest[] => {
          const head = { apiVersion: `${rbacGroup}/v1`, metadata: namespace ? { name, namespace } : { name } };
          return [
            { ...head, kind, rules },
            { ...head, kind: `${kind}Binding`, roleRef: { apiGroup: rbacGroup, kind, name }, subjects },
          ].map((object) => madeFrom(csv, [...STRATEGY, field, index], object));
        };
        const isWidened = field === "permissions" && !namespace;
        const extra = isWidened ? grant(`${name}-namespaces`, [VIEW_NAMESPACES]) : [];
        return [...grant(name, listAt(entry, "rules")), ...extra.map((manifest) => ({ ...manifest, implicit: true }))];
      }),
    );
  });
}

/** OLM creates each account that the CSV grants to, unless the bundle ships it. */
function accountsOf(made: Manifest[], shipped: Manifest[]): Manifest[] {
  const accounts = new Map(
    made.flatMap(({ object, locate }) => boundAccounts(object).map(({ name }) => [name, locate])),
  );
  for (const { object } of shipped) if (object.kind === "ServiceAccount") accounts.delete(object.metadata.name);
  return [...accounts].map(([name, locate]) => ({
    object: { apiVersion: "v1", kind: "ServiceAccount", metadata: { name } },
    locate: () => locate(["serviceAccountName"]),
  }));
}
