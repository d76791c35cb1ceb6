import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { readKnownApis } from "../../src/installs/apis.ts";
import { Repository } from "../../src/installs/repository.ts";
import { makeProject } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { binding, deployment, find, names, read, role, stream, whole } from "./support.ts";

const found = async (dir) =>
  (await read(dir)).installs.map(({ kind, path, variant }) => `${kind} ${path} ${variant ?? ""}`.trim());

test("a whole file is an install, a split one is its folder, and side material is neither", async () => {
  const dir = makeProject({
    "install.yaml": `\uFEFF${whole()}`,
    "-my deploy/controller.yaml": deployment(),
    "-my deploy/rbac/rbac.yaml": stream(role(), binding()),
    "samples/no-rbac.yaml": deployment(),
    "test/e2e/install.yaml": whole(),
    "tools/test_release.yaml": whole(),
    "docs/install.yaml": whole(),
    "vendor/x/install.yaml": whole(),
    "releases/widget-1.2.0.yaml": whole(),
  });
  expect(await found(dir)).toEqual(["yaml install.yaml", "yaml -my deploy"]);
});

test("objects with no namespace go where the bindings or the user say", async () => {
  const dir = makeProject({ "install.yaml": whole() });
  const namespaceOf = async (options) =>
    find((await read(dir, options)).installs[0], "Deployment").object.metadata.namespace;
  expect([await namespaceOf({}), await namespaceOf({ namespace: "mine" })]).toEqual(["widgets", "mine"]);
});

test("a file that does not parse is named, and the rest of it is read", async () => {
  const { installs, problems } = await read(makeProject({ "install.yaml": stream("a: b: c\n", whole()) }));
  expect(installs).toMatchObject([{ partial: true }]);
  expect(problems.map(({ location }) => location)).toEqual([{ file: "install.yaml", line: 1 }]);
});

describeWith(["git"], "in a checkout", () => {
  test("ignored files count only if they are tracked", async () => {
    const dir = makeProject({
      ".gitignore": "dist/\nout/\n",
      "dist/install.yaml": whole(),
      "out/install.yaml": whole(),
    });
    execFileSync("git", ["init", "--quiet"], { cwd: dir });
    execFileSync("git", ["add", "--force", "dist"], { cwd: dir });
    expect(await found(dir)).toEqual(["yaml dist/install.yaml"]);
  });
});

const csv = (version) => `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: widget.v${version}
spec:
  installModes: [{ type: SingleNamespace, supported: true }, { type: AllNamespaces, supported: true }]
  install:
    spec:
      permissions:
        - serviceAccountName: widget
          rules:
            - { apiGroups: [""], resources: [pods], verbs: [get] }
      deployments:
        - name: widget
          spec: { template: { spec: { containers: [{ name: manager, image: widget }] } } }
`;

test("the newest bundle is read as OLM would install it in each mode", async () => {
  const files = ["0.9.0", "0.10.0"].map((version) => [
    `olm/${version}/manifests/widget.clusterserviceversion.yaml`,
    csv(version),
  ]);
  const dir = makeProject(Object.fromEntries(files));
  expect(await found(dir)).toEqual(["olm olm/0.10.0", "olm olm/0.10.0 installMode=SingleNamespace"]);
  const [all, single] = (await read(dir)).installs;
  expect(find(all, "ClusterRole").locate(["rules", 0]).line).toBe(12);
  const roles = single.manifests.filter(({ object }) => object.kind.endsWith("Role"));
  expect(roles.map(({ object }) => object.metadata.namespace)).toEqual(["operator-system", "team-a"]);
  expect(find(single, "Deployment").object.spec.template.metadata.annotations["olm.targetNamespaces"]).toBe("team-a");
});

test("templates that a program embeds are an install, with placeholders", async () => {
  const { installs } = await read(
    makeProject({
      "manifests/fs.go": "package manifests\n\n//go:embed agent\nvar Files embed.FS\n",
      "manifests/agent/run/deployment.yaml": deployment(
        "image: {{ .Image }}\n{{ if .Hosted }}\nargs: [--hosted]\n{{ end }}",
      ),
      "manifests/agent/rbac/rbac.yaml": stream(role(), binding("{{ .Namespace }}")),
    }),
  );
  expect(installs).toMatchObject([
    { kind: "embedded", path: "manifests/agent", namespace: "__Namespace__", raw: true },
  ]);
  expect(find(installs[0], "Deployment").object.spec.template.spec.containers).toEqual([
    { name: "manager", image: "__Image__" },
  ]);
});

test("standard input is an install", async () => {
  const { installs } = await read(makeProject({}), { named: [{ path: "-" }], stdin: role() });
  expect(installs.map(names)).toEqual([["ClusterRole/widget"]]);
});

test("CRDs and the resources of rules are known, even from templates", () => {
  const { catalog, mentioned } = readKnownApis(
    new Repository(
      makeProject({
        "crd.yaml": `{{- if .Values.crds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: mice.example.com }
spec: { group: example.com, scope: Cluster, names: { kind: Mouse, plural: mice } }
{{- end }}\n`,
        "_a.tpl":
          "- apiGroups:\n  - other.io\n  resources:\n  {{- if .x }}\n  - cats/status\n  {{- end }}\n  verbs: [get]\n",
      }),
    ),
  );
  expect(catalog.byKind("example.com", "Mouse")).toMatchObject({ plural: "mice", namespaced: false });
  expect(mentioned()).toEqual([{ group: "other.io", resource: "cats" }]);
});
