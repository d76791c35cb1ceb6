import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { teardownProject } from "../pages.ts";
import { edited, example, findingsOn, OPERATOR, placesOf, ROLE, summariesOf } from "./example.ts";

const failing = example("stranded-object");
const FIRST = "chart/templates/first.yaml";
const STRANDED = "warning: uninstalling can strand Widget first: a finalizer can hold it, and it goes together with";

/** A second chart, which holds a widget and grants the controller its namespace. */
function tenant(roleMetadata = "", bindingMetadata = roleMetadata) {
  return {
    ...edited(teardownProject, ROLE, ", update", ""),
    "tenant/Chart.yaml": "apiVersion: v2\nname: tenant\nversion: 1.0.0\n",
    "tenant/templates/first.yaml": failing[FIRST],
    "tenant/templates/rbac.yaml": `apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: tenant${roleMetadata} }
rules:
  - { apiGroups: [example.com], resources: [widgets], verbs: [update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: tenant${bindingMetadata} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: tenant }
subjects: [{ kind: ServiceAccount, name: operator, namespace: operators }]
`,
  };
}

describeWith(["helm", "kustomize"], "stranded-object", () => {
  test("an object beside its controller is a race", async () => {
    const findings = await findingsOn(failing);
    expect(findings.map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
      `${STRANDED} the controller that removes it`,
    ]);
    expect(findings[0].condition).toMatch(/^a race/);
    expect(placesOf(findings[0]).slice(1, 3)).toEqual(["main.go:24", "cleanup.go:12"]);
    expect(findings[0].sequence?.[0]).toBe("helm uninstall deletes Deployment operator");
  });

  test("one that Helm keeps is not deleted", async () => {
    expect(
      await findingsOn(edited(failing, FIRST, "first", "first\n  annotations: { helm.sh/resource-policy: keep }")),
    ).toEqual([]);
  });

  test("a chart that runs nothing is held to the repository's controller", async () => {
    expect(await summariesOf(tenant(), { installs: ["tenant"] })).toEqual([
      `${STRANDED} the RBAC that removing it takes`,
    ]);
  });

  test("even if it looks the controller's account up as it installs", async () => {
    const files = edited(tenant(), "tenant/templates/rbac.yaml", "name: operator,", "name: null,");
    expect(await summariesOf(files, { installs: ["tenant"] })).toContain(`${STRANDED} the RBAC that removing it takes`);
  });

  test("finalizers protect its grant only if the role has one as well as the binding", async () => {
    const held = ", finalizers: [other.org/last]";
    expect(await summariesOf(tenant(held), { installs: ["tenant"] })).toEqual([]);
    expect(await summariesOf(tenant("", held), { installs: ["tenant"] })).toEqual([
      `${STRANDED} the RBAC that removing it takes`,
    ]);
  });

  test("a grant that the controller has anyway is no loss", async () => {
    expect(await summariesOf({ ...tenant(), [ROLE]: teardownProject[ROLE] })).toEqual([]);
  });

  const plain = [OPERATOR, ROLE]
    .map((file) => teardownProject[file].replaceAll("{{ .Release.Namespace }}", "operators"))
    .join("---\n");
  const loose = { ...teardownProject, "deploy/operator.yaml": plain, "deploy/first.yaml": failing[FIRST] };
  const options = { installs: ["deploy"], namespace: "operators" };

  test("a kustomization is deleted as one, and a folder of YAML file by file", async () => {
    const kustomization = "namespace: operators\nresources: [operator.yaml, first.yaml]\n";
    expect(await summariesOf({ ...loose, "deploy/kustomization.yaml": kustomization }, options)).toEqual([
      `${STRANDED} the controller that removes it`,
    ]);
    expect(await summariesOf(loose, options)).toEqual([]);
  });
});
