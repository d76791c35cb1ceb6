import type { StaleAcceptance } from "../model/declaration.ts";
import type { Finding } from "../model/finding.ts";
import type { Rule } from "./rule.ts";

export const staleAcceptance: Rule = {
  name: "stale-acceptance",
  category: "drift",
  summary: "An accepted finding that is no longer there",
  // It is about the other rules' findings, so it comes after them, through `staleFinding`.
  run: () => [],
};

export function staleFinding({ rule, about, location, isComment }: StaleAcceptance): Finding {
  return {
    rule: staleAcceptance.name,
    category: staleAcceptance.category,
    severity: "warning",
    message: `the accepted ${rule}${about ? ` (${about})` : ""} matches no finding`,
    installs: [],
    permissions: [],
    location,
    reason: "left in place, it would hide the fault if that came back",
    related: [],
    remedy: isComment
      ? "delete the comment, or move it to the line above the finding"
      : "delete the entry (rbacheck accept --prune)",
  };
}
