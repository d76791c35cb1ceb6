import { Catalog } from "../kube/catalog.ts";
import { type FinalizerUse, mayRemove } from "../model/finalizer.ts";
import type { Affected, Severity } from "../model/finding.ts";
import type { Survey } from "../model/survey.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import { type Added, addsOf, kindName, programsOf, writtenOn } from "./teardown/finalizers.ts";

export const unremovedFinalizer: Rule = draftingRule(
  { name: "unremoved-finalizer", category: "teardown", summary: "A finalizer that nothing removes" },
  (survey) => {
    const programs = programsOf(survey);
    const removes = (added: Added, uses: FinalizerUse[] = []): boolean => uses.some((use) => mayRemove(use, added));
    const isRemoved = (added: Added): boolean =>
      !added.finalizer ||
      programs.some(({ finalizers }) => removes(added, finalizers)) ||
      programs.some(({ otherFinalizers }) => removes(added, otherFinalizers?.()));
    const inCode = survey.workloads.flatMap((workload) =>
      addsOf(workload)
        .filter((use) => !use.othersMayRemove && !isRemoved(use))
        .flatMap((use) => draftOf(use, affectedBy(workload.install, workload.subject), survey, use)),
    );
    // A live object's finalizers may be anyone's.
    const inYaml = survey.installs
      .filter(({ kind }) => kind !== "cluster" && kind !== "embedded")
      .flatMap((install) =>
        install.manifests
          .flatMap((manifest) => writtenOn(manifest, survey.catalog))
          .filter((added) => !isRemoved(added))
          .flatMap((added) => draftOf(added, affectedBy(install), survey)),
      );
    return [...inCode, ...inYaml];
  },
);

/** Whether a finalizer's name is under the same domain as one of the repository's API groups. */
function isOurs(finalizer: string, catalog: Catalog): boolean {
  const domain = finalizer.split("/", 1)[0] ?? "";
  return catalog
    .all()
    .filter(({ group, plural }) => !Catalog.builtin().byPlural(group, plural))
    .some(({ group }) => `.${domain}`.endsWith(`.${group}`) || (domain.includes(".") && group.endsWith(`.${domain}`)));
}

/** A finalizer may be put on for another project's controller to act on, and remove. */
function certainty(added: Added, { catalog }: Survey, use?: FinalizerUse): [Severity, string?] | undefined {
  const { group, resource, finalizer = "" } = added;
  if (!isOurs(finalizer, catalog)) {
    const isPlausible = use && !use.embedded && catalog.byPlural(group, resource);
    return isPlausible ? ["warning", "unless another project's controller removes it"] : undefined;
  }
  if (/protect/i.test(finalizer)) return ["warning", "by its name it may be meant to be removed by hand"];
  if (!use) return ["warning", "unless a program that these installs do not run removes it"];
  return use.gate.state === "on" ? ["error"] : ["warning", `it hangs on ${listed(use.gate.settings) || "a setting"}`];
}

function draftOf(added: Added, affected: Affected, survey: Survey, use?: FinalizerUse): Draft[] {
  const [severity, condition] = certainty(added, survey, use) ?? [];
  if (!severity) return [];
  const kind = kindName(added, survey.catalog);
  const describe: Draft["describe"] = () => ({
    message: `nothing removes finalizer ${added.finalizer} from ${kind}`,
    location: added.location,
    reason: "this puts it on",
    ...(use && { chain: use.chain }),
    ...(condition && { condition }),
    related: [],
    sequence: [
      `the ${kind} gets the finalizer`,
      `it is deleted, by itself or with its namespace`,
      "no code takes the finalizer off, so it stays in Terminating, and so does the namespace",
    ],
    remedy: `remove the finalizer once the ${kind} has a deletionTimestamp, or stop adding it`,
  });
  return [
    { cause: `${added.group} ${added.resource} ${added.finalizer}`, severity, affected, permissions: [], describe },
  ];
}
