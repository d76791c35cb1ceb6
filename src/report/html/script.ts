/** The page's behaviour. It only shows and hides what was written into the page, and never builds markup from text. */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const [identity, filter, problems] = ["identity", "filter", "problems"].map(byId);
const matrices = [...document.querySelectorAll(".matrix")];
const rows = () => [...(matrices[identity.selectedIndex]?.tBodies[0].rows ?? [])];
const shownRows = () => rows().filter((row) => !row.hidden);
const cellsOf = (row) => [...row.querySelectorAll("button")];
let current;

// One cell at a time is in the tab order; the arrow keys reach the others.
function select(cell) {
  if (current) current.tabIndex = -1;
  current?.removeAttribute("aria-current");
  current = cell;
  if (!cell) return byId("panel").replaceChildren();
  cell.tabIndex = 0;
  cell.setAttribute("aria-current", "true");
  byId("panel").replaceChildren(byId(cell.dataset.panel).content.cloneNode(true));
}

function refresh() {
  const words = filter.value.toLowerCase().split(/\\s+/);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  matrices.forEach((matrix, index) => { matrix.hidden = index !== identity.selectedIndex; });
  for (const row of rows()) {
    row.hidden = !matches(row.dataset.name) || (problems.checked && !row.querySelector(".missing, .unused"));
  }
  for (const finding of document.querySelectorAll(".finding")) {
    finding.hidden = !matches(finding.firstElementChild.textContent);
  }
  const cells = shownRows().flatMap(cellsOf);
  byId("nothing").hidden = cells.length > 0;
  if (!cells.includes(current)) select(cells.find((cell) => cell.matches(".missing")) ?? cells[0]);
}

function neighbour(cell, key) {
  const row = cell.closest("tr");
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (across) return cellsOf(row)[cellsOf(row).indexOf(cell) + across];
  const next = shownRows()[shownRows().indexOf(row) + (key === "ArrowUp" ? -1 : 1)];
  const distance = (other) => Math.abs(other.parentElement.cellIndex - cell.parentElement.cellIndex);
  return next && cellsOf(next).sort((a, b) => distance(a) - distance(b))[0];
}

for (const control of [identity, filter, problems]) control.addEventListener("input", refresh);
for (const type of ["click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.dataset?.panel && target !== current) select(target);
  });
}
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filter) filter.focus();
  else if (event.key.startsWith("Arrow") && event.target.dataset.panel) neighbour(event.target, event.key)?.focus();
  else return;
  event.preventDefault();
});
byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});
refresh();
`;
