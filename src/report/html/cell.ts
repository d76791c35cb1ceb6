import type { Location } from "../../model/location.ts";
import type { Cell, GrantSource } from "../../model/matrix.ts";
import type { Need } from "../../model/need.ts";
import { gateText, grantScopeText, scopeText } from "../../model/scope-words.ts";
import { htmlText } from "../markup.ts";
import type { FrameReader } from "../source.ts";
import { count, place } from "../terminal.ts";
import { STATES } from "./matrix.ts";

/** So many calls are shown with their code and chain. The others get their place alone. */
const IN_FULL = 3;

/** What opens beside the matrix for one cell: the calls that need it, and the rules that grant it. */
export function cellPanel(cell: Cell, frames: FrameReader): string {
  const calls = [...new Map(cell.needs.map((need) => [`${place(need.location)} ${scopeText(need)}`, need])).values()];
  const others = calls.slice(IN_FULL).map(({ location }) => `<li><code>${htmlText(place(location))}</code></li>`);
  return [
    `<h2>${htmlText(`${cell.verb} ${cell.resource}`)} <small class="quiet">${htmlText(cell.group)}</small> <span class="badge ${cell.state}">${STATES[cell.state].meaning}</span></h2>`,
    "<h3>Granted by</h3>",
    cell.grants.map((grant) => grantItem(grant, frames)).join("") || '<p class="quiet">No rule.</p>',
    "<h3>Needed by</h3>",
    calls
      .slice(0, IN_FULL)
      .map((need) => needItem(need, frames))
      .join("") || '<p class="quiet">No call that was found.</p>',
    others.length > 0
      ? `<details><summary>${count(others.length, "more call")}</summary><ul>${others.join("")}</ul></details>`
      : "",
  ].join("");
}

export function codeFrame(location: Location, reason: string | undefined, frames: FrameReader): string {
  const { code = "", underline = "", below = [] } = frames(location) ?? {};
  const start = Math.max(underline.indexOf("^"), 0);
  const marked = underline === "" ? "" : `<mark>${htmlText(code.slice(start, underline.length))}</mark>`;
  const line =
    code &&
    `<pre>${htmlText(code.slice(0, start))}${marked}${[code.slice(underline.length), ...below].map(htmlText).join("\n")}</pre>`;
  return `<figure><code>${htmlText(place(location)).replaceAll("/", "/<wbr>")}</code>${line}${reason ? `<figcaption>${htmlText(reason)}</figcaption>` : ""}</figure>`;
}

function grantItem(grant: GrantSource, frames: FrameReader): string {
  return codeFrame(grant.locate(), `${grant.role}, ${grantScopeText(grant)}`, frames);
}

function needItem(need: Need, frames: FrameReader): string {
  const notes = [scopeText(need), gateText(need), need.doubt].filter(Boolean).join("; ");
  const steps = need.chain.map(
    (step) =>
      `<li>${htmlText(step.function)} <span class="quiet" title="${htmlText(step.file)}">${htmlText(place(step).replace(/.*\//, ""))}</span></li>`,
  );
  return `${codeFrame(need.location, `${need.reason} (${notes})`, frames)}<ol class="chain">${steps.join("")}</ol>`;
}
