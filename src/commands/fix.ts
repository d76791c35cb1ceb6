import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Blame, Project } from "../fix/project.ts";
import { findEdits } from "../fix/search.ts";
import { SourceText } from "../fix/text/splice.ts";
import { textAt } from "../kube/object.ts";
import { writtenRules } from "../kube/rule.ts";
import { compareText } from "../kube/rules-for.ts";
import { groupBy } from "../model/collections.ts";
import type { FixOptions, FixReport } from "../model/fix.ts";
import type { Survey } from "../model/survey.ts";
import { markersIn } from "../needs/markers.ts";
import { absentAccount } from "../rules/absent-account.ts";
import { absentRole } from "../rules/absent-role.ts";
import { type Access, accessesOf } from "../rules/access/access.ts";
import { generatedRoleOf } from "../rules/access/generated-role.ts";
import { gapsOf } from "../rules/access/variants.ts";
import { misspeltRule, slipsIn } from "../rules/misspelt-rule.ts";
import { rejectedManifest } from "../rules/rejected-manifest.ts";
import { unboundRole } from "../rules/unbound-role.ts";
import { judge, settle } from "./check.ts";
import { EditableFiles } from "./fix-files.ts";
import { type OpenSurvey, openSurvey, requireSubstance } from "./survey.ts";

/** Closes the gaps that `check` reports, by the least edits that verify. Files are written last, or not at all. */
export async function fix(options: FixOptions = {}): Promise<FixReport> {
  const open = await openSurvey(options);
  const files = new EditableFiles(options.dir ?? ".");
  const { texts, ...outcome } = await findEdits(projectOf(requireSubstance(open), new Map(), open, files), options);

  // A signal that came during the last check gets its turn here.
  await new Promise(setImmediate);
  options.signal?.throwIfAborted();
  if (!options.dryRun) files.write(texts);
  const patches = [...texts].map(([file, text]) => {
    const { before, after } = files.contents(file, text);
    const format = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return { file, patch: createTwoFilesPatch(`a/${file}`, `b/${file}`, before, after, undefined, undefined, format) };
  });
  return { written: !options.dryRun, files: patches.sort((a, b) => compareText(a.file, b.file)), ...outcome };
}

/** `surveyed` was read with `texts` in the place of those files. Edits add only comments to Go, so its analysis stands. */
function projectOf(
  surveyed: Survey,
  texts: ReadonlyMap<string, string>,
  open: OpenSurvey,
  files: EditableFiles,
): Project {
  const markers = [...groupBy(surveyed.markers, ({ location }) => location.file)].flatMap(([path, old]) => {
    const text = texts.get(path);
    return text === undefined ? old : markersIn({ path, text });
  });
  const survey = { ...surveyed, markers };
  const sources = new Map<string, SourceText | undefined>();
  const source = (file: string): SourceText | undefined => {
    if (!sources.has(file)) {
      const real = files.realPath(file);
      const text = texts.get(real) ?? files.text(real);
      sources.set(file, text === undefined ? undefined : new SourceText(real, text));
    }
    return sources.get(file);
  };
  return {
    findings: settle(judge(survey), open).findings,
    installs: accessesOf(survey),
    markers,
    generatedRoles: generatedRoleOf(survey)?.roles ?? [],
    blamed: (rule, rbac) =>
      accessesOf(survey).flatMap((access) => (access === rbac ? blamedBy(rule, access, survey) : [])),
    source,
    obstacle: (file) => files.obstacle(files.realPath(file)),
    markersIn: (path, text) => markersIn({ path, text }),
    edited: async (edits) => projectOf(await open.reread(edits), edits, open, files),
  };
}

/** The faults that cost something or stop an install. To mend another would only grant what nothing needs. */
function blamedBy(rule: string, access: Access, survey: Survey): Blame[] {
  const finder = [rejectedManifest, misspeltRule, absentAccount, absentRole, unboundRole].find(
    ({ name }) => name === rule,
  );
  const gaps = gapsOf(survey).filter((gap) => gap.access === access);
  return (finder?.find(access, gaps, survey.catalog) ?? [])
    .filter(({ costs, atLeast = "note" }) => costs.length > 0 || atLeast !== "note")
    .map(({ object, path = [] }) => {
      const written = writtenRules(object)[Number(path[1])];
      const slip = written && slipsIn(written, survey.catalog).find((one) => one.written === textAt(object, ...path));
      return { object, path, meant: slip?.meant };
    });
}
