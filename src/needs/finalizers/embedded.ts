// Finalizers in the YAML that a program embeds. It may be a template, so it is read line by line.
import type { Analysis } from "../../go/flow/analysis.ts";
import { constant } from "../../go/flow/value.ts";
import { NO } from "../../go/flow/verdict.ts";
import type { Func } from "../../go/types/symbols.ts";
import type { FinalizerUse } from "../../model/finalizer.ts";
import { gateOf } from "../collect.ts";
import type { Reader } from "../reader.ts";
import { decodedResources } from "../values/manifests.ts";

/** The finalizers of one `go:embed` variable's files. */
export interface Embedded {
  variable: Func;
  uses: Pick<FinalizerUse, "group" | "resource" | "finalizer" | "location">[];
}

/** The object's own `metadata`, and in it `finalizers` with its items, as a block or in brackets. */
const METADATA = /^metadata:.*\n(?:(?:[ #].*|\{\{.*)?\n)*/m;
const FINALIZERS = /^( +)finalizers: *(\[[^\]]*\]|.*\n(?:(?: *[-#].*| *\{\{.*)\n)*)/m;

export function embeddedFinalizers(reader: Reader): Embedded[] {
  const { graph, checker } = reader.flow;
  const { repository } = checker.names;
  return [...graph.incoming.entries()].flatMap(([variable]) => {
    if (variable.kind !== "func" || variable.node.kind !== "ValueSpec" || variable.node.values.length > 0) return [];
    const files = repository.embedded(variable.file, variable.node).filter((file) => /\.(ya?ml|te?m?pl)$/.test(file));
    const uses = files.flatMap((file) => finalizersIn(reader, file, repository.readText(file) ?? ""));
    return uses.length > 0 ? [{ variable, uses }] : [];
  });
}

function finalizersIn(reader: Reader, file: string, text: string): Embedded["uses"] {
  if (!text.includes("finalizers:")) return [];
  let offset = 0;
  return `${text.replaceAll("\r\n", "\n")}\n`.split(/(?=^---)/m).flatMap((document) => {
    const firstLine = offset + 1;
    offset += document.split("\n").length - 1;
    const metadata = METADATA.exec(document);
    const list = metadata && FINALIZERS.exec(metadata[0]);
    const [target] = list ? decodedResources(reader, [constant(document)]) : [];
    if (!metadata || !list || !target) return [];
    const items = (list[2] ?? "").replace(/#.*|\{\{.*/g, (rest) => " ".repeat(rest.length));
    const start = metadata.index + list.index + list[0].length - items.length;
    return [...items.matchAll(/\w[\w./-]*\w(?=["']?\s*(?:[,\]]|$))/gm)].map(({ 0: finalizer, index }) => {
      const line = firstLine + document.slice(0, start + index).split("\n").length - 1;
      return { group: target.group, resource: target.plural, finalizer, location: { file, line } };
    });
  });
}

/** Those that the program can apply under the current settings. */
export function appliedFinalizers({ liveness }: Analysis, embedded: Embedded[]): FinalizerUse[] {
  return embedded.flatMap(({ variable, uses }) => {
    const reach = liveness.of(variable);
    const gate = gateOf(reach);
    return reach.level === NO ? [] : uses.map((use) => ({ action: "add", ...use, chain: [], gate, embedded: true }));
  });
}
