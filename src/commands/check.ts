import { groupBy, uniqueBy } from "../model/collections.ts";
import type { Checked, CheckReport } from "../model/finding.ts";
import type { Survey } from "../model/survey.ts";
import { compareFindings, RULES } from "../rules/index.ts";
import { coverageOf } from "../rules/unresolved-call.ts";
import { type SurveyOptions, survey as surveyRepository } from "./survey.ts";

/** Reads a repository's code and installs, and says what will be refused and what is granted for nothing. */
export async function check(options: SurveyOptions = {}): Promise<CheckReport> {
  return judge(await surveyRepository(options));
}

/** Runs every rule on what was read from a repository. */
export function judge(survey: Survey): CheckReport {
  return {
    findings: RULES.flatMap((rule) => rule.run(survey)).sort(compareFindings),
    coverage: coverageOf(survey),
    checked: checkedIn(survey),
    accepted: 0,
  };
}

function checkedIn({ installs, workloads, sidecars }: Survey): Checked {
  // A container that only a variant has is listed too, and one that the default has is not listed again.
  const containers = uniqueBy([...workloads, ...sidecars], ({ install, name, program }) =>
    JSON.stringify([install.path, name, program?.path]),
  );
  return {
    installs: [...groupBy(installs, ({ path }) => path).values()].map((family) => {
      const [{ path, kind, namespace, assumptions }] = family;
      return { path, kind, namespace, variants: family.flatMap(({ variant }) => variant ?? []), assumptions };
    }),
    links: containers.map(({ install, name, subject, program, evidence }) => ({
      install: install.path,
      container: name,
      subject,
      ...(program && { program: program.path }),
      evidence,
    })),
    programs: [...new Set(workloads.map(({ program }) => program.path))].sort(),
  };
}
