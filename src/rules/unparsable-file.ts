import type { Rule } from "./rule.ts";

const about = { rule: "unparsable-file", category: "install" } as const;

export const unparsableFile: Rule = {
  name: about.rule,
  category: about.category,
  summary: "A Go or YAML file that does not parse, and was left out in whole or in part",
  run: ({ problems }) =>
    problems
      .filter(({ install }) => install === undefined)
      .map(({ location, message, remedy }) => ({
        ...about,
        severity: "warning",
        message,
        installs: [],
        permissions: [],
        location,
        related: [],
        remedy,
      })),
};
