import { permissionName, resourceName } from "../../kube/request.ts";
import type { Cell, CellState, Matrix } from "../../model/matrix.ts";
import { programName } from "../checked.ts";
import { htmlText } from "../markup.ts";
import { count } from "../terminal.ts";

/** Each state has a sign of its own, so that none is told by colour alone. */
export const STATES: Record<CellState, { sign: string; meaning: string }> = {
  missing: { sign: "✕", meaning: "missing" },
  used: { sign: "✓", meaning: "needed and granted" },
  unused: { sign: "○", meaning: "unused" },
  unproven: { sign: "?", meaning: "granted, no need seen" },
  off: { sign: "–", meaning: "not granted, may not be needed" },
};

const COMMON_VERBS = ["get", "list", "watch", "create", "update", "patch", "delete"];

export function legend(): string {
  const items = Object.entries(STATES).map(
    ([state, { sign, meaning }]) => `<li><span class="cell ${state}">${sign}</span> ${meaning}</li>`,
  );
  return `<ul id="legend">${items.join("")}</ul>`;
}

/** Resources by verbs for one identity. Rows with a missing permission come first. */
export function matrixTable(matrix: Matrix, index: number, panelOf: (cell: Cell) => number): string {
  const verbs = [...new Set([...COMMON_VERBS, ...matrix.cells.map(({ verb }) => verb).sort()])];
  const rows = Map.groupBy(matrix.cells, resourceName);
  const lacks = (cells: Cell[]): number => Number(cells.some(({ state }) => state === "missing"));
  const body = [...rows.values()].sort((a, b) => lacks(b) - lacks(a)).map((cells) => row(cells, verbs, panelOf));
  const unresolved =
    matrix.unresolved.length > 0 ? `; ${count(matrix.unresolved.length, "call")} could not be resolved` : "";
  const caption = `${matrix.subject.kind} ${matrix.subject.name} runs ${matrix.programs.map(programName).join(", ")}${unresolved}`;
  return `<table class="matrix"${index > 0 ? " hidden" : ""}>
<caption>${htmlText(caption)}</caption>
<thead><tr><th scope="col">resource</th>${verbs.map((verb) => `<th scope="col">${htmlText(verb)}</th>`).join("")}</tr></thead>
<tbody>${body.join("\n")}</tbody></table>`;
}

function row(cells: Cell[], verbs: string[], panelOf: (cell: Cell) => number): string {
  const [first] = cells as [Cell];
  const columns = verbs.map((verb) => {
    const cell = cells.find((candidate) => candidate.verb === verb);
    if (!cell) return "<td></td>";
    const { sign, meaning } = STATES[cell.state];
    const label = htmlText(`${permissionName(cell)}: ${meaning}`);
    return `<td><button class="cell ${cell.state}" tabindex="-1" data-panel="p${panelOf(cell)}" aria-label="${label}">${sign}</button></td>`;
  });
  const heading = `${htmlText(first.resource).replace("/", "<wbr>/")} <span class="quiet">${htmlText(first.group)}</span>`;
  return `<tr data-name="${htmlText(resourceName(first))}"><th scope="row">${heading}</th>${columns.join("")}</tr>`;
}
