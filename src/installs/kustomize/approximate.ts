// For a kustomization that does not build: its files, with the namespace and the simple patches applied.
// Prefixes and suffixes are not, since names and the references to them agree without.
import { isRecord, type KubeObject, listAt, textAt } from "../../kube/object.ts";
import { isBinding, isRole } from "../../kube/validation.ts";
import type { Manifest, ReadProblem } from "../../model/install.ts";
import { readManifests } from "../manifests.ts";
import type { Repository } from "../repository.ts";
import { traceItem } from "../trace.ts";
import { closureOf, type Kustomization } from "./tree.ts";

export function approximate(
  top: Kustomization,
  repository: Repository,
): { manifests: Manifest[]; problems: ReadProblem[] } {
  const closure = closureOf(top);
  const read = (file: string): ReturnType<typeof readManifests> => readManifests(repository.read(file) ?? "", file);
  const files = closure.flatMap(({ resources }) => resources).map(read);
  const patches = closure.toReversed().flatMap(({ inputs }) => inputs.flatMap((file) => read(file).manifests));
  const namespace = closure.map(({ fields }) => textAt(fields, "namespace")).find(Boolean);

  const manifests = files.flatMap((file) => file.manifests).map((manifest) => patched(manifest, patches));
  const accounts = manifests
    .filter(({ object }) => object.kind === "ServiceAccount")
    .map(({ object }) => object.metadata.name);
  const moved = manifests.map((manifest) =>
    namespace ? { ...manifest, object: movedTo(namespace, manifest.object, ["default", ...accounts]) } : manifest,
  );
  return { manifests: withRolesJoined(moved), problems: files.flatMap(({ problems }) => problems) };
}

function patched(manifest: Manifest, patches: Manifest[]): Manifest {
  const { kind, metadata } = manifest.object;
  const own = patches.filter(({ object }) => object.kind === kind && object.metadata.name === metadata.name);
  if (own.length === 0) return manifest;
  const object = own.reduce((result, patch) => merge(result, patch.object) as KubeObject, manifest.object);
  const origins = [manifest, ...own].map((each) => ({
    value: each.object,
    file: each.locate().file,
    lineOf: (path: Parameters<Manifest["locate"]>[0]) => each.locate(path).line,
  }));
  return { object, locate: (path = []) => traceItem(object, path, origins) ?? manifest.locate(path) };
}

/** A strategic merge, as far as containers need it: lists of named items merge by name, and other lists are replaced. */
function merge(base: unknown, patch: unknown): unknown {
  if (isRecord(base) && isRecord(patch)) {
    const merged = Object.entries(patch).map(([key, value]) => [key, merge(base[key], value)]);
    return { ...base, ...Object.fromEntries(merged) };
  }
  if (!Array.isArray(base) || !Array.isArray(patch) || !patch.every((item) => textAt(item, "name"))) return patch;
  const items = new Map(base.map((item) => [textAt(item, "name"), item]));
  for (const item of patch) items.set(textAt(item, "name"), merge(items.get(textAt(item, "name")), item));
  return [...items.values()].filter((item) => textAt(item, "$patch") !== "delete");
}

function movedTo(namespace: string, object: KubeObject, accounts: string[]): KubeObject {
  const metadata = object.metadata.namespace ? { ...object.metadata, namespace } : object.metadata;
  if (!isBinding(object)) return { ...object, metadata };
  const subjects = listAt(object, "subjects").map((subject) =>
    isRecord(subject) && subject.kind === "ServiceAccount" && accounts.includes(String(subject.name))
      ? { ...subject, namespace }
      : subject,
  );
  return { ...object, metadata, subjects };
}

/** Roles that now share a name are why many builds fail. The project's own scripts join them, and so does this. */
function withRolesJoined(manifests: Manifest[]): Manifest[] {
  const joined = new Map<unknown, Manifest>();
  for (const manifest of manifests) {
    const { object } = manifest;
    const key = isRole(object) ? `${object.kind}/${object.metadata.namespace}/${object.metadata.name}` : manifest;
    const first = joined.get(key);
    joined.set(key, first ? joinRoles(first, manifest) : manifest);
  }
  return [...joined.values()];
}

function joinRoles(first: Manifest, second: Manifest): Manifest {
  const rules = listAt(first.object, "rules");
  return {
    object: { ...first.object, rules: [...rules, ...listAt(second.object, "rules")] },
    locate: (path = []) => {
      const [field, index, ...rest] = path;
      const isSecond = field === "rules" && typeof index === "number" && index >= rules.length;
      return isSecond ? second.locate(["rules", index - rules.length, ...rest]) : first.locate(path);
    },
  };
}
