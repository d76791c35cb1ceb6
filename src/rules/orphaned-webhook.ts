import { groupOf, listAt, textAt, textsAt, valueAt } from "../kube/object.ts";
import type { Manifest } from "../model/install.ts";
import type { Survey } from "../model/survey.ts";
import { type Access, accessesOf } from "./access/access.ts";
import { affectedBy, type Draft, draftingRule } from "./findings/drafts.ts";
import { listed, objectName } from "./findings/words.ts";
import type { Rule } from "./rule.ts";
import { type Added, addedAt, addsOf, an, kindName, programsOf } from "./teardown/finalizers.ts";
import { isHook, whyKept } from "./teardown/release.ts";

export const orphanedWebhook: Rule = draftingRule(
  {
    name: "orphaned-webhook",
    category: "teardown",
    summary: "A fail-closed webhook on a finalized kind that outlives its server",
  },
  (survey) =>
    accessesOf(survey)
      // A hook that runs on uninstall may well delete the configuration.
      .filter(({ install }) => !install.manifests.some((manifest) => isHook(manifest, "-delete")))
      .flatMap((access) =>
        access.install.manifests.filter(staysAsWebhook(access)).flatMap((one) => draftsOf(one, access, survey)),
      ),
);

function staysAsWebhook({ install }: Access): (manifest: Manifest) => boolean {
  return (manifest) =>
    groupOf(manifest.object.apiVersion) === "admissionregistration.k8s.io" &&
    whyKept(manifest, install) !== undefined &&
    !textAt(manifest.object, "metadata", "annotations", "helm.sh/hook-delete-policy")?.includes("hook-succeeded");
}

/** Whether a webhook is asked about the update that removes a finalizer. */
function intercepts(webhook: unknown, { group, resource }: Added): boolean {
  const mayExempt = listAt(webhook, "matchConditions").length > 0;
  const has = (rule: unknown, field: string, ...wanted: string[]): boolean =>
    textsAt(rule, field).some((item) => item === "*" || wanted.includes(item));
  return (
    !mayExempt &&
    listAt(webhook, "rules").some(
      (rule) =>
        has(rule, "operations", "UPDATE") && has(rule, "apiGroups", group) && has(rule, "resources", resource, "*/*"),
    )
  );
}

function draftsOf(configuration: Manifest, { install, workloads }: Access, survey: Survey): Draft[] {
  const { object } = configuration;
  const adds = (workloads.length > 0 ? workloads : programsOf(survey)).flatMap(addsOf);
  const byDefault = object.apiVersion.endsWith("beta1") ? "Ignore" : "Fail";
  const hazards = listAt(object, "webhooks").flatMap((webhook, index) => {
    const service = valueAt(webhook, "clientConfig", "service");
    const server = install.manifests.find(
      ({ object: { kind, metadata } }) =>
        kind === "Service" &&
        metadata.name === textAt(service, "name") &&
        metadata.namespace === textAt(service, "namespace"),
    );
    const failsClosed = (textAt(webhook, "failurePolicy") ?? byDefault) === "Fail";
    if (!failsClosed || !server || whyKept(server, install)) return [];
    return adds.filter((added) => intercepts(webhook, added)).map((added) => ({ added, index, server }));
  });
  const [first] = hazards;
  if (!first) return [];
  const kinds = listed(
    hazards.map(({ added }) => kindName(added, survey.catalog)),
    "or",
    3,
  );
  const describe: Draft["describe"] = () => ({
    message: `${objectName(object)} outlives its server, and then no finalizer can be removed from ${an(kinds)}`,
    location: configuration.locate(["webhooks", first.index]),
    reason: `this webhook fails closed, and Helm leaves it behind because ${whyKept(configuration, install)}`,
    condition: "if such objects are left when the chart is uninstalled",
    related: [
      { ...first.server.locate(), message: `${objectName(first.server.object)} is deleted` },
      ...hazards.map(({ added }) => addedAt(added, survey.catalog)),
    ],
    sequence: [
      `helm uninstall deletes ${objectName(first.server.object)}, and leaves the webhook`,
      `${an(kinds)} is deleted, and waits for its finalizer`,
      'the update that removes it fails with "failed calling webhook", even for an administrator',
    ],
    remedy:
      "let Helm delete the configuration with the release, or exempt objects that have a deletionTimestamp in matchConditions",
  });
  return [{ cause: object.kind, severity: "warning", affected: affectedBy(install), permissions: [], describe }];
}
