import { groupBy, uniqueBy } from "../model/collections.ts";
import { InputError } from "../model/error.ts";
import type { Checked, CheckReport, Finding } from "../model/finding.ts";
import type { Matrix } from "../model/matrix.ts";
import type { Survey } from "../model/survey.ts";
import { setAsideAccepted } from "../project/acceptance.ts";
import type { Config } from "../project/config.ts";
import { compareFindings, RULES } from "../rules/index.ts";
import { matricesOf } from "../rules/matrix.ts";
import { staleFinding } from "../rules/stale-acceptance.ts";
import { coverageOf } from "../rules/unresolved-call.ts";
import { type OpenSurvey, openSurvey, requireSubstance, type SurveyOptions } from "./survey.ts";

/** A check, with what went into it. */
export interface Examination {
  config: Config;
  report: CheckReport;
  /** Needs against grants, whatever the project has accepted. */
  matrices(): Matrix[];
}

/** Reads a repository's code and installs, and says what will be refused and what is granted for nothing. */
export async function check(options: SurveyOptions = {}): Promise<CheckReport> {
  return (await examine(options)).report;
}

export async function examine(options: SurveyOptions = {}): Promise<Examination> {
  const open = await openSurvey(options);
  const survey = requireSubstance(open);
  options.onProgress?.("comparing needs with grants");
  const judged = judge(survey);
  requireRequests(survey, judged);
  return {
    config: open.config,
    report: settle(judged, open, isWhole(options, survey)),
    matrices: () => matricesOf(survey, judged.findings),
  };
}

/** With no request to hold the roles to, no errors would mean nothing. */
function requireRequests({ workloads }: Survey, { findings, coverage }: CheckReport): void {
  const isEmpty = workloads.length > 0 && coverage.calls === 0 && workloads.every(({ needs }) => needs.length === 0);
  if (!isEmpty || findings.some(({ severity }) => severity === "error")) return;
  const programs = [...new Set(workloads.map(({ program }) => program.path))].join(", ");
  throw new InputError(
    `Found no Kubernetes API call in the programs that the installs run (${programs}).\n` +
      "  If a library makes them all, declare the needs in rbacheck.yaml, or use rbacheck audit.\n" +
      "  If the containers run other programs, say which under `links` there.",
  );
}

/** Applies the project's own severities and acceptances. */
export function settle(report: CheckReport, { config, declarations }: OpenSurvey, reportsStale = false): CheckReport {
  for (const rule of Object.keys(config.rules)) {
    const { file, line } = config.locate(["rules", rule]);
    requireRule(rule, `${file}:${line}`);
  }
  const regraded = (findings: Finding[]): Finding[] =>
    findings.flatMap((finding) => {
      const severity = config.rules[finding.rule] ?? finding.severity;
      return severity === "off" ? [] : { ...finding, severity };
    });
  const { open, accepted, stale } = setAsideAccepted(regraded(report.findings), config, declarations.acceptances());
  return {
    ...report,
    findings: [...open, ...regraded(reportsStale ? stale.map(staleFinding) : [])].sort(compareFindings),
    accepted,
  };
}

export function requireRule(name: string, where: string): void {
  const names = RULES.map((rule) => rule.name).sort();
  if (names.includes(name)) return;
  throw new InputError(`${where}: there is no rule "${name}". The rules are ${names.join(", ")}.`);
}

/** Only a run that saw all that the project's own run sees can tell that an acceptance matches nothing. */
function isWhole(options: SurveyOptions, { problems }: Survey): boolean {
  const { installs, values, set, release, namespace, kubeVersion, apiVersions, variants = true } = options;
  const narrowing = [installs, values, set, release, namespace, kubeVersion, apiVersions];
  return variants && problems.length === 0 && narrowing.every((option) => !option?.length);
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
    links: containers.map(({ install, name, subject, program, evidence, unchecked }) => ({
      install: install.path,
      container: name,
      subject,
      ...(program && { program: program.path }),
      evidence,
      ...(program && unchecked && { unchecked }),
    })),
    programs: [...new Set(workloads.map(({ program }) => program.path))].sort(),
  };
}
