import type { Catalog } from "../../kube/catalog.ts";
import { type FieldPath, type KubeObject, textAt } from "../../kube/object.ts";
import type { Manifest, ReadProblem } from "../../model/install.ts";
import type { Location } from "../../model/location.ts";
import { objectsOf, readManifests } from "../manifests.ts";
import { inNamespace } from "../namespace.ts";
import { type Origin, traceItem } from "../trace.ts";
import { readYaml, splitDocuments } from "../yaml.ts";
import { markOfLine, withoutMarks } from "./marks.ts";
import type { Output, Release } from "./render.ts";

interface Parsed {
  manifests: Manifest[];
  problems: ReadProblem[];
}

/** Turns a chart's output into traced objects. Variants repeat most documents, so each text is parsed once. */
export class OutputReader {
  private readonly parsed = new Map<string, Parsed>();
  private readonly crds: Manifest[];
  private origins: Origin[] | undefined;

  constructor(
    private readonly release: Release,
    private readonly catalog: Catalog,
  ) {
    this.crds = release.chart.crds
      .flatMap(({ text, source }) => readManifests(text, source).manifests)
      .map((manifest) => ({ ...manifest, fromCrdsFolder: true }));
  }

  read(outputs: Output[]): Parsed {
    const documents = outputs.flatMap(({ name, text }) =>
      splitDocuments(text).map((document) => {
        const trimmed = document.text.replace(/^\s*\n/, "").trimEnd();
        const key = `${name}\n${trimmed}`;
        return this.parsed.getOrInsertComputed(key, () => this.parse(name, `${trimmed}\n`));
      }),
    );
    return {
      manifests: [...this.crds, ...documents.flatMap(({ manifests }) => manifests)],
      problems: documents.flatMap(({ problems }) => problems),
    };
  }

  private parse(name: string, text: string): Parsed {
    const { chart, templates, namespace } = this.release;
    const place = (line: number, object?: KubeObject, path: FieldPath = []): Location => {
      const mark = markOfLine(text, line, templates);
      const copied = !mark || mark.pasted ? traceItem(object, path, this.dataFiles()) : undefined;
      const file = mark?.file ?? templates.find((template) => template.name === name)?.source ?? chart.file;
      return copied ?? { file, line: mark?.line ?? 1 };
    };
    const { documents, errors } = readYaml(withoutMarks(text));
    return {
      manifests: documents
        .flatMap(objectsOf)
        .filter(({ value }) => !/^test/.test(textAt(value, "metadata", "annotations", "helm.sh/hook") ?? ""))
        .map(({ value, lineOf }) => ({
          object: inNamespace(value, namespace, this.catalog),
          locate: (path) => place(lineOf(path), value, path),
        })),
      problems: errors.map(({ line, message }) => ({
        location: place(line),
        message: `${name} of ${chart.path} renders YAML that is not valid: ${message}`,
        remedy: "Correct the template. The document was left out.",
      })),
    };
  }

  private dataFiles(): Origin[] {
    this.origins ??= this.release.chart.data.flatMap(({ text, source }) =>
      readYaml(text).documents.map((document) => ({ ...document, file: source })),
    );
    return this.origins;
  }
}
