import { posix } from "node:path";
import type { Finding } from "../model/finding.ts";
import { detailLines } from "./details.ts";
import { safeLine } from "./terminal.ts";

const COMMANDS = { error: "error", warning: "warning", note: "notice" };

/**
 * Workflow commands, which GitHub Actions shows beside the lines of a pull request.
 * `base` leads from the workspace to the checked folder.
 */
export function githubAnnotations(findings: Finding[], base: string, withNotes: boolean): string[] {
  return findings
    .filter(({ severity }) => withNotes || severity !== "note")
    .map((finding) => {
      const { file, line, column, endColumn } = finding.location;
      const properties = Object.entries({
        file: posix.join(base, file),
        line,
        col: column,
        endColumn: endColumn && endColumn - 1,
        title: `${finding.message} (${finding.rule})`,
      })
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => `${name}=${escaped(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
      // The job's log shows the body alone, so it repeats the message.
      const body = [finding.message, ...detailLines(finding)].map(escaped).join("%0A");
      return `::${COMMANDS[finding.severity]} ${properties.join(",")}::${body}`;
    });
}

function escaped(text: string): string {
  return safeLine(text).replaceAll("%", "%25");
}
