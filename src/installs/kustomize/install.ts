import { posix } from "node:path";
import { isRecord, type KubeObject, listAt, textAt, valueAt } from "../../kube/object.ts";
import type { Install, Manifest } from "../../model/install.ts";
import { objectsOf, readManifests } from "../manifests.ts";
import { settleNamespace } from "../namespace.ts";
import { isYaml, type Repository } from "../repository.ts";
import { findSpareRule, type RuleText, rulesInText } from "../rule-text.ts";
import { type InstallSource, type ReadContext, type Reading, unreadable } from "../source.ts";
import { type Origin, traceItem } from "../trace.ts";
import type { ToolResult } from "../workshop.ts";
import { cutSchemas, isCrdText, readYaml } from "../yaml.ts";
import { approximate } from "./approximate.ts";
import { closureOf, commentedOut, type Kustomization, Kustomizations } from "./tree.ts";

const IN_SCHEMA = "/openAPIV3Schema";
const ORIGIN = "config.kubernetes.io/origin";

/** Builds a kustomization or, if it does not build, reads its files as they stand. */
export async function readKustomization({ path }: InstallSource, context: ReadContext): Promise<Reading> {
  const { repository } = context;
  const top = new Kustomizations(repository).at(path);
  if (!top) return unreadable(path, path, "it has no kustomization.yaml", "Pass the folder that holds one.");
  const closure = closureOf(top);
  const result = await build(top, context);
  if (result.status === "absent") {
    const remedy = "Install Kustomize or kubectl, or pass the built YAML on standard input with --install -.";
    return unreadable(path, top.file, "neither kustomize nor kubectl is on PATH", remedy);
  }

  const assumptions = closure.flatMap(({ dropped }) => dropped);
  const { manifests, problems } =
    result.status === "done"
      ? { manifests: traced(result.output, top, repository), problems: [] }
      : approximate(top, repository);
  if (result.status !== "done")
    assumptions.push(`It does not build, so its files were read as they stand: ${result.message}`);
  if (manifests.length === 0) {
    return unreadable(
      path,
      top.file,
      assumptions.join(" ") || "it holds no objects",
      "Correct the kustomization, or pass the built YAML with --install -.",
    );
  }

  let spare: RuleText[] | undefined;
  const install: Install = {
    kind: "kustomize",
    path,
    ...settleNamespace(manifests, context),
    raw: result.status !== "done",
    partial: problems.length > 0 || closure.some(({ partial }) => partial),
    assumptions,
    couldGrant: (permission) => {
      spare ??= closure.flatMap((each) => commentedOutRules(each, repository));
      return findSpareRule(spare, permission);
    },
  };
  return { installs: [install], problems };
}

async function build(top: Kustomization, { repository, workshop }: ReadContext): Promise<ToolResult> {
  const closure = closureOf(top);
  // The copy mirrors whole paths, so that `..` cannot climb out of it.
  const inCopy = (path: string): string => `./copy/${repository.absolute(path).replace(/^\w:|\\/g, "/")}`;
  const files = new Map<string, string>();
  const inlinePatches = (key: string, value: unknown): unknown =>
    key === "patch" && typeof value === "string" ? withoutSchemaEdits(value) : value;
  for (const { file, fields, inputs } of closure) {
    const origins = { buildMetadata: [...new Set([...listAt(fields, "buildMetadata"), "originAnnotations"])] };
    files.set(inCopy(file), JSON.stringify({ ...fields, ...(file === top.file ? origins : {}) }, inlinePatches));
    for (const input of inputs) files.set(inCopy(input), withoutSchemaEdits(repository.read(input) ?? ""));
  }
  const patchesSchemas = [...files.values()].some((text) => text.includes(IN_SCHEMA));
  for (const resource of closure.flatMap(({ resources }) => resources)) {
    const text = repository.read(resource) ?? "";
    files.set(inCopy(resource), !patchesSchemas && isCrdText(text) ? cutSchemas(text) : text);
  }

  const args = ["--load-restrictor=LoadRestrictionsNone", inCopy(top.folder)];
  let result = await workshop.run("kustomize", ["build", ...args], files);
  if (result.status === "absent") result = await workshop.run("kubectl", ["kustomize", ...args], files);
  return "message" in result
    ? { ...result, message: result.message.replaceAll(`/copy${repository.root}/`, "") }
    : result;
}

/** Schemas are cut from the copy, as Kustomize is slow on them. A JSON patch's steps into one would then fail. */
function withoutSchemaEdits(patch: string): string {
  const steps = patch.includes(IN_SCHEMA) ? readYaml(patch).documents[0]?.value : undefined;
  if (!Array.isArray(steps)) return patch;
  const doesNothing = { op: "test", path: "/kind", value: "CustomResourceDefinition" };
  return JSON.stringify(steps.map((step) => (textAt(step, "path")?.includes(IN_SCHEMA) ? doesNothing : step)));
}

/** Kustomize names the file that each object came from. Its fields are then looked for there and in the patches. */
function traced(output: string, top: Kustomization, repository: Repository): Manifest[] {
  const read = new Map<string, Origin[]>();
  const originsIn = (file: string): Origin[] =>
    read.getOrInsertComputed(file, () =>
      readYaml(repository.read(file) ?? "").documents.map((document) => ({ ...document, file })),
    );
  const patches = closureOf(top).flatMap(({ file, inputs }) => [...inputs.filter(isYaml), file]);

  return readManifests(output, top.file).manifests.map(({ object }) => {
    const annotations = valueAt(object, "metadata", "annotations");
    const [, relative] = /^(?:path|configuredIn): (.*)/m.exec(textAt(annotations, ORIGIN) ?? "") ?? [];
    const file = relative ? posix.join(top.folder, relative.replace(/^(["'])(.*)\1$/, "$2")) : top.file;
    if (isRecord(annotations)) delete annotations[ORIGIN];
    return {
      object,
      locate: (path = []) => {
        const source = likeliestSource(object, originsIn(file));
        if (!source) return { file, line: 1 };
        const isUnchanged = (depth: number): boolean =>
          JSON.stringify(valueAt(source.value, ...path.slice(0, depth))) ===
          JSON.stringify(valueAt(object, ...path.slice(0, depth)));
        const moved = isUnchanged(2)
          ? undefined
          : traceItem(object, path, [
              { ...source, file },
              ...patches.flatMap(originsIn).flatMap(withInlinePatches),
              ...originsIn(file),
            ]);
        return moved ?? { file, line: source.lineOf(path) };
      },
    };
  });
}

/** A document and, if it is a kustomization, the patches that it holds as blocks of text. */
function withInlinePatches(origin: Origin): Origin[] {
  const inline = ["patches", "patchesJson6902"].flatMap((field) =>
    listAt(origin.value, field).flatMap((entry, index) =>
      readYaml(textAt(entry, "patch") ?? "").documents.map(
        ({ value, lineOf }): Origin => ({
          file: origin.file,
          value,
          lineOf: (path) => origin.lineOf([field, index, "patch"]) + lineOf(path),
        }),
      ),
    ),
  );
  return [origin, ...inline];
}

/** A build adds to names, and a patch may even change the kind, so the closest match in the file is taken. */
function likeliestSource(object: KubeObject, documents: Origin[]): ReturnType<typeof objectsOf>[number] | undefined {
  const likeness = ({ kind, metadata }: KubeObject): number =>
    (kind === object.kind ? 1000 : 0) +
    (object.metadata.name.includes(metadata.name) ? 2 * metadata.name.length : 0) +
    (metadata.namespace === object.metadata.namespace ? 1 : 0);
  return documents.flatMap(objectsOf).sort((a, b) => likeness(b.value) - likeness(a.value))[0];
}

function commentedOutRules(kustomization: Kustomization, repository: Repository): RuleText[] {
  return commentedOut(kustomization, repository)
    .flatMap((path) => (isYaml(path) ? [path] : repository.filesUnder(path).filter(isYaml)))
    .flatMap((path) => rulesInText(repository.read(path) ?? "", path));
}
