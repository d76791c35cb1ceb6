import type { Affected, CheckReport, Finding } from "../model/finding.ts";
import type { ChainStep, Location } from "../model/location.ts";
import { SEVERITIES } from "../model/severity.ts";
import { count, place } from "./terminal.ts";

/** One labelled fact about a finding. Every format shows the same ones, in the same order. */
export interface Detail {
  /** Empty when it goes on from the one before. */
  label: string;
  text: string;
  location?: Location;
}

/** Lists are cut to this length unless everything is asked for. */
const SHORT_LIST = 4;
const GRANTED = "granted ";

export function detailsOf(finding: Finding, full: boolean): Detail[] {
  const { chain = [], installs, condition, related, sequence = [], impact, remedy } = finding;
  const cut = (details: Omit<Detail, "label">[]): Omit<Detail, "label">[] =>
    full || details.length <= SHORT_LIST + 1
      ? details
      : [...details.slice(0, SHORT_LIST), { text: `and ${details.length - SHORT_LIST} more` }];
  const grants = related.filter(({ message }) => message.startsWith(GRANTED));
  const others = related.filter(({ message }) => !message.startsWith(GRANTED));
  return [
    ...labelled("reached from", [{ text: chainText(chain, full) }]),
    ...labelled("installs", [{ text: installsText(installs, full) }]),
    ...labelled("condition", [{ text: condition ?? "" }]),
    ...labelled("granted", cut(grants.map((location) => ({ text: location.message.slice(GRANTED.length), location })))),
    ...labelled("see also", cut(others.map((location) => ({ text: location.message, location })))),
    ...labelled(
      "sequence",
      sequence.map((step, index) => ({ text: `${index + 1}. ${step}` })),
    ),
    ...labelled("in production", [{ text: impact ?? "" }]),
    ...labelled("fix", [{ text: remedy }]),
  ];
}

export function labelled(label: string, details: Omit<Detail, "label">[]): Detail[] {
  return details.filter(({ text }) => text !== "").map((detail, index) => ({ ...detail, label: index ? "" : label }));
}

/** The details as plain lines, for formats that have no layout of their own. */
export function detailLines(finding: Finding): string[] {
  const lines = detailsOf(finding, false).map(
    ({ label, text, location }) => `${label ? `${label}: ` : "  "}${text}${location ? ` (${place(location)})` : ""}`,
  );
  return finding.reason ? [finding.reason, ...lines] : lines;
}

/** `cmd/main.go:134 → Reconcile → reconcileEndpoints`. The ends of a long chain say the most. */
export function chainText([first, ...rest]: ChainStep[], full: boolean): string {
  if (!first || rest.length === 0) return "";
  const names = rest.map((step) => (full ? step.function : step.function.replace(/^.*\./, "")));
  const shown = full || names.length <= 5 ? names : [...names.slice(0, 2), "…", ...names.slice(-2)];
  return [place(first), ...shown].join(" → ");
}

/** Names each install once. One that shows the finding as it stands needs no word on its variants. */
export function installsText(installs: Affected[], full: boolean): string {
  const names = [...new Set(installs.map(({ path }) => path))].map((path) => {
    const variants = installs.filter((install) => install.path === path).map(({ variant }) => variant);
    if (variants.includes(undefined)) return installName(path);
    return `${installName(path)} (with ${shortList([...new Set(variants as string[])], full, " or ")})`;
  });
  return shortList(names, full);
}

export function installName(path: string): string {
  return path === "-" ? "standard input" : path;
}

export function shortList(items: string[], full: boolean, separator = ", "): string {
  if (full || items.length <= SHORT_LIST + 1) return items.join(separator);
  return [...items.slice(0, SHORT_LIST), `${items.length - SHORT_LIST} more`].join(separator);
}

/** "2 errors, 1 warning, 14 notes, 3 accepted". */
export function tally({ findings, accepted }: Pick<CheckReport, "findings" | "accepted">): string {
  const parts = SEVERITIES.flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    if (amount === 0) return severity === "error" ? ["No errors"] : [];
    return [count(amount, severity)];
  });
  return [...parts, ...(accepted > 0 ? [`${accepted} accepted`] : [])].join(", ");
}
