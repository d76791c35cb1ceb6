import { draftingRule } from "./findings/drafts.ts";
import type { Rule } from "./rule.ts";

export const unreadableInstall: Rule = draftingRule(
  {
    name: "unreadable-install",
    category: "install",
    summary: "An install that could not be read, and so was not checked",
  },
  ({ problems }) =>
    problems.flatMap(({ install, location, message, remedy }) =>
      install === undefined
        ? []
        : {
            cause: message,
            severity: "error",
            affected: { path: install },
            permissions: [],
            describe: () => ({ message, location, related: [], remedy }),
          },
    ),
);
