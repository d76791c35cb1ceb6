import { type FieldPath, isRecord, type KubeObject, listAt, textAt } from "../kube/object.ts";
import type { Manifest, ReadProblem } from "../model/install.ts";
import { readYaml, type YamlDocument, type YamlStream } from "./yaml.ts";

/** A document, or an item of a List, that is a Kubernetes object. */
export interface ObjectDocument extends YamlDocument {
  value: KubeObject;
}

/** The Kubernetes objects of a YAML or JSON text. Other documents are passed over. */
export function readManifests(text: string, file: string): { manifests: Manifest[]; problems: ReadProblem[] } {
  const { documents, errors } = readYaml(text);
  return {
    manifests: documents.flatMap(objectsOf).map(({ value, lineOf }) => ({
      object: value,
      locate: (path) => ({ file, line: lineOf(path) }),
    })),
    problems: errors.map((error) => syntaxProblem(file, error)),
  };
}

export function syntaxProblem(file: string, { line, message }: YamlStream["errors"][number]): ReadProblem {
  return {
    location: { file, line },
    message: `${file} is not valid YAML: ${message}`,
    remedy: "Correct the YAML at this line. The document was left out.",
  };
}

export function objectsOf({ value, lineOf }: YamlDocument): ObjectDocument[] {
  const kind = textAt(value, "kind");
  if (!isRecord(value) || kind === undefined) return [];
  if (kind.endsWith("List") && "items" in value) {
    return listAt(value, "items").flatMap((item, index) =>
      objectsOf({ value: item, lineOf: (path: FieldPath = []) => lineOf(["items", index, ...path]) }),
    );
  }
  // A tool's configuration has a kind and no metadata. A role or binding without any is a fault to report.
  const isObject = "metadata" in value || /^(Cluster)?Role(Binding)?$/.test(kind);
  if (typeof value.apiVersion !== "string" || !isObject) return [];
  const { namespace, ...metadata } = isRecord(value.metadata) ? value.metadata : {};
  const object: KubeObject = {
    ...value,
    apiVersion: value.apiVersion,
    kind,
    metadata: { ...metadata, name: String(metadata.name ?? metadata.generateName ?? "") },
  };
  if (namespace) object.metadata.namespace = String(namespace);
  return [{ value: object, lineOf }];
}
