import type { CheckReport, Finding } from "../../model/finding.ts";
import type { Matrix } from "../../model/matrix.ts";
import { checkedInstalls, checkedSummary } from "../checked.ts";
import { detailsOf, installName, tally } from "../details.ts";
import { sha256 } from "../digest.ts";
import { htmlText } from "../markup.ts";
import type { FrameReader } from "../source.ts";
import { place } from "../terminal.ts";
import { cellPanel, codeFrame } from "./cell.ts";
import { legend, matrixTable } from "./matrix.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

/** One page that needs nothing else: no request leaves it, and its policy lets no other script run. */
export function htmlReport(report: CheckReport, matrices: Matrix[], frames: FrameReader, title: string): string {
  // Installs mostly run the same code, so equal panels are written once.
  const panels = new Map<string, number>();
  const panelId = (html: string): number => panels.getOrInsert(html, panels.size);
  const identities = matrices.toSorted((a, b) => missingIn(b) - missingIn(a));
  const tables = identities.map((identity, index) =>
    matrixTable(identity, index, (cell) => panelId(cellPanel(cell, frames))),
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '${hash(STYLE)}'; script-src '${hash(SCRIPT)}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>rbacheck: ${htmlText(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<h1>${htmlText(title)} <small>rbacheck</small></h1>
<p><a href="#findings">${tally(report)}</a>. <a href="#checked">${checkedSummary(report)}</a>.</p>
</header>
${toolbar(identities)}
<main>
<div>${legend()}${tables.join("\n")}<p id="nothing" hidden>No resource matches the filter.</p></div>
<aside id="panel" aria-live="polite" tabindex="0"><p class="quiet">Pick a cell to see the code that needs it and the rule that grants it. Arrow keys move between cells.</p></aside>
</main>
<section id="findings"><h2>Findings</h2>
${report.findings.map((finding) => findingItem(finding, frames)).join("\n") || "<p>None.</p>"}
</section>
<section id="checked"><h2>What was checked</h2>
${checkedList(report)}
</section>
${[...panels].map(([html, id]) => `<template id="p${id}">${html}</template>`).join("\n")}
<script>${SCRIPT}</script>
</body>
</html>
`;
}

function hash(text: string): string {
  return `sha256-${sha256(text, "base64")}`;
}

function missingIn({ cells }: Matrix): number {
  return cells.filter(({ state }) => state === "missing").length;
}

function toolbar(identities: Matrix[]): string {
  const options = identities.map((identity) => {
    const variant = identity.variant === undefined ? "" : ` with ${identity.variant}`;
    const missing = missingIn(identity) > 0 ? ` (${missingIn(identity)} missing)` : "";
    return `<option>${htmlText(`${installName(identity.install)}${variant}: ${identity.subject.name}${missing}`)}</option>`;
  });
  return `<nav>
<select id="identity" aria-label="Install and identity" autocomplete="off">${options.join("")}</select>
<input id="filter" type="search" aria-label="Filter" placeholder="Filter by resource or group  ( / )" autocomplete="off">
<label><input id="problems" type="checkbox" autocomplete="off"> Missing or unused only</label>
<button id="theme" type="button">Light / dark</button>
</nav>`;
}

function findingItem(finding: Finding, frames: FrameReader): string {
  const { severity, rule, message, location, reason } = finding;
  const details = detailsOf(finding, true).map(
    ({ label, text, location }) =>
      `${label && `<dt>${label}</dt>`}<dd>${htmlText(text)}${location ? ` <code>${htmlText(place(location))}</code>` : ""}</dd>`,
  );
  return `<details class="finding"${severity === "error" ? " open" : ""}>
<summary><b class="${severity}">${severity}</b> ${htmlText(message)} <span class="quiet">${htmlText(rule)}</span></summary>
${codeFrame(location, reason, frames)}<dl>${details.join("")}</dl></details>`;
}

function checkedList({ checked }: CheckReport): string {
  const items = checkedInstalls(checked, true).map(
    ({ path, summary, lines }) =>
      `<details><summary><code>${htmlText(path)}</code> <span class="quiet">${htmlText(summary)}</span></summary><ul>${lines.map((line) => `<li>${htmlText(line)}</li>`).join("")}</ul></details>`,
  );
  return items.join("\n");
}
