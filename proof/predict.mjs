// What rbacheck says of a controller. The proof and the tests both ask here.
import { check, survey } from "../dist/index.js";
import { covers, describe, roleAndBinding, samePermission } from "./grants.mjs";

/** The narrowest grants that cover every need that the install's settings leave on. */
export async function predict(controller) {
  const { workloads } = await survey({ dir: controller.folder });
  const grants = workloads
    .flatMap((workload) => workload.needs)
    .filter((need) => need.gate.state !== "off")
    .flatMap(grantsFor);
  const distinct = [...new Map(grants.map((grant) => [describe(grant), grant])).values()];
  return distinct
    .filter((grant) => !distinct.some((other) => other !== grant && covers(other, grant)))
    .sort((a, b) => (describe(a) < describe(b) ? -1 : 1));
}

function grantsFor({ verb, group, resource, scope, name }) {
  const namespaces = scope.kind === "namespace" ? [scope.name] : (scope.namespaces ?? [undefined]);
  return namespaces.map((namespace) => ({
    verb,
    group,
    resource,
    namespace,
    name: typeof name === "string" ? name : undefined,
  }));
}

/** The findings about permissions, when the controller is installed with just these grants. */
async function findingsWith(controller, grants) {
  const roles = grants.flatMap((grant, index) => roleAndBinding(grant, controller.account, `grant-${index}`));
  const stdin = [...controller.objects, ...roles].map((object) => JSON.stringify(object)).join("\n---\n");
  const { findings } = await check({ dir: controller.folder, installs: ["-"], stdin });
  return findings.filter(({ category }) => category === "permission");
}

const names = (finding, grant) => finding.permissions.some((permission) => samePermission(permission, grant));

/** What `check` wrongly says of a role that is enough. It may rightly warn of what a flag that is off would need. */
export async function falseAlarms(controller, grants) {
  const isFalse = (finding) => finding.severity === "error" || grants.some((grant) => names(finding, grant));
  return (await findingsWith(controller, grants)).filter(isFalse).map(({ message }) => message);
}

/** How gravely `check` reports the lack of one grant: a severity, or null if it does not. */
export async function severityWithout(controller, grants, removed) {
  const others = grants.filter((grant) => grant !== removed);
  const findings = await findingsWith(controller, others);
  return findings.find((finding) => names(finding, removed))?.severity ?? null;
}
