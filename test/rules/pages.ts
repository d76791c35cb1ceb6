// The example projects in the rules' pages: fenced blocks that carry a file name, as in ```go title="main.go".
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "../support/project.ts";

export function readPage(path: string) {
  return readFileSync(join(repositoryRoot, "docs", path), "utf8");
}

/** The files under one heading of a page. */
export function filesUnder(page: string, heading: string): Record<string, string> {
  const section = page.split(/^## /m).find((text) => text.startsWith(`${heading}\n`)) ?? "";
  const blocks = section.matchAll(/^```\w* title="(.+)"\n([\s\S]*?)^```$/gm);
  return Object.fromEntries([...blocks].map(([, name, text]) => [name, text]));
}

export const baseProject = filesUnder(readPage("rules.md"), "Base project");
export const teardownProject = filesUnder(readPage("teardown.md"), "Example project");
