import { posix } from "node:path";
import type { Log, PhysicalLocation, Result } from "sarif";
import type { Finding } from "../model/finding.ts";
import { keyOf } from "../model/finding-key.ts";
import type { Location } from "../model/location.ts";
import { VERSION } from "../model/version.ts";
import { detailLines } from "./details.ts";
import { sha256 } from "./digest.ts";
import { formatJson } from "./terminal.ts";

/** SARIF 2.1.0. `base` leads from the root of the checkout to the checked folder. */
export function sarifReport(findings: Finding[], base: string): string {
  const categories = new Map(findings.map(({ rule, category }) => [rule, category]));
  const rules = [...categories].map(([id, category]) => ({ id, properties: { tags: [category] } }));
  const log: Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "rbacheck", version: VERSION, rules } },
        columnKind: "utf16CodeUnits",
        results: findings.map((finding) => resultOf(finding, base)),
      },
    ],
  };
  return formatJson(log);
}

function resultOf(finding: Finding, base: string): Result {
  const { rule, severity, message, location, related, chain = [] } = finding;
  const steps = chain.map((step) => ({
    location: { physicalLocation: physical(step, base), message: plain(step.function) },
  }));
  return {
    ruleId: rule,
    level: severity,
    message: plain([message, ...detailLines(finding)].join("\n")),
    locations: [{ physicalLocation: physical(location, base) }],
    relatedLocations: related.map((other, id) => ({
      id,
      physicalLocation: physical(other, base),
      message: plain(other.message),
    })),
    codeFlows: steps.length > 0 ? [{ threadFlows: [{ locations: steps }] }] : undefined,
    partialFingerprints: {
      "rbacheck/v1": sha256(JSON.stringify(keyOf(finding)), "hex"),
    },
  };
}

function physical({ file, line, column, endColumn }: Location, base: string): PhysicalLocation {
  const uri = posix.join(base, file).split("/").map(encodeURIComponent).join("/");
  return {
    artifactLocation: { uri, uriBaseId: "%SRCROOT%" },
    region: { startLine: Math.max(line, 1), startColumn: column, endColumn },
  };
}

/** In a SARIF message, square brackets make a link. */
function plain(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, "\\$&") };
}
