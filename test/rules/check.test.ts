import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { check } from "../../src/commands/check.ts";
import { makeProject } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { baseProject } from "./pages.ts";

const work = `package main

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func work(ctx context.Context, c client.Client) error {
	if os.Getenv("VOLUMES") == "true" {
		return c.Create(ctx, &corev1.PersistentVolume{})
	}
	return c.List(ctx, &corev1.NodeList{})
}
`;

/** The base project's install, and a chart of it whose role has these rules. */
function projectWith(rules: string) {
  const inRelease = (file) => baseProject[file].replaceAll("operators", '"{{ .Release.Namespace }}"');
  const role = baseProject["deploy/role.yaml"].replace(/ {2}- .*/, rules);
  return makeProject({
    ...baseProject,
    "work.go": work,
    "chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    "chart/values.yaml": "volumes: false\nrbac:\n  create: true\n",
    "chart/templates/operator.yaml": inRelease("deploy/operator.yaml").replace(
      /- \{ name: operator, image.*/,
      `- name: operator
          image: example.com/operator
          env:
            - name: VOLUMES
              value: "{{ .Values.volumes }}"`,
    ),
    "chart/templates/rbac.yaml": `{{- if .Values.rbac.create }}\n${role}---\n${inRelease("deploy/binding.yaml")}{{- end }}\n`,
  });
}

const summary = ({ severity, message, installs }) => [
  severity,
  message,
  installs.map(({ path, variant }) => [path, variant].join(" ").trim()),
];
const nodes = (verbs) => `  - { apiGroups: [""], resources: [nodes], verbs: [${verbs}] }`;
const volumes = `{{- if .Values.volumes }}
  - { apiGroups: [""], resources: [persistentvolumes], verbs: [create] }
{{- end }}`;

test("an install that runs nothing may lend the controller a permission in its own namespace", async () => {
  const lent = `apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: tenant, namespace: team }
rules: [{ apiGroups: [""], resources: [pods], verbs: [create] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: tenant, namespace: team }
roleRef: { kind: Role, name: tenant }
subjects: [{ kind: ServiceAccount, name: operator, namespace: operators }]
`;
  const code = work.replace(/\tif os[\s\S]*\n}/, "\t_ = os.Args\n\treturn c.Create(ctx, &corev1.Pod{})\n}");
  const dir = makeProject({ ...baseProject, "work.go": code, "tenant/rbac.yaml": lent });
  const { findings } = await check({ dir, installs: [`${dir}/deploy`, `${dir}/tenant`] });
  const gaps = findings.filter(({ category }) => category !== "excess");
  expect(gaps.map(({ severity, message, condition }) => [severity, message, condition])).toEqual([
    ["note", "operator may not create pods", "tenant grants it, in each namespace where that is installed"],
  ]);
});

test("a program in which no request is found is no pass", async () => {
  const files = { ...baseProject, "main.go": "package main\n\nfunc main() {}\n", "work.go": "package main\n" };
  await expect(check({ dir: makeProject(files) })).rejects.toThrow("Found no Kubernetes API call in the programs");
});

describeWith(["helm"], "a chart next to plain YAML", () => {
  test("each install is judged by itself, and a value that switches code on is named", async () => {
    const { findings, coverage, checked } = await check({ dir: projectWith(nodes("list")) });
    expect(findings.map(summary)).toEqual([
      ["error", "operator may not watch nodes", ["chart"]],
      ["error", "operator may not create persistentvolumes", ["chart volumes=true"]],
      ["warning", "if $VOLUMES is changed, operator may not create persistentvolumes", ["deploy"]],
    ]);
    expect(findings[0].related).toMatchObject([
      { file: "chart/templates/rbac.yaml", line: 6, message: "granted list" },
      { file: "deploy/role.yaml", line: 5, message: "deploy does grant it" },
    ]);
    expect(coverage).toEqual({ calls: 2, resolved: 2 });
    expect(checked.installs[0].variants).toEqual(["volumes=true"]);
  });

  test("a rule that the chart ties to an API being served is there wherever it is needed", async () => {
    const rule = "  - { apiGroups: [metrics.k8s.io], resources: [nodes], verbs: [delete] }";
    const dir = projectWith(
      `${nodes("list, watch")}\n{{- if .Capabilities.APIVersions.Has "metrics.k8s.io/v1beta1" }}\n${rule}\n{{- end }}`,
    );
    const code = work.replace(
      'corev1 "k8s.io/api/core/v1"',
      'corev1 "k8s.io/api/core/v1"\n\tmetrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"',
    );
    writeFileSync(
      `${dir}/work.go`,
      code.replace(/\tif os[^}]*}\)\n\t}/, "\t_, _ = os.Args, c.Delete(ctx, &metrics.NodeMetrics{})"),
    );
    const { findings } = await check({ dir, installs: ["chart"] });
    expect(findings.map(({ severity, condition }) => [severity, condition])).toEqual([
      ["note", "the chart grants this on a cluster that serves that API"],
    ]);
  });

  test.each([[[]], [["volumes=false"]], [["volumes=true"]]])(
    "a chart that ties the rule to the code is sound with %j",
    async (set) => {
      const dir = projectWith(`${nodes("list, watch")}\n${volumes}`);
      const { findings } = await check({ dir, installs: ["chart"], set });
      expect(findings).toEqual([]);
    },
  );
});

test.each([
  ["OTHER", "warning"],
  ["PART_59", "error"],
])(
  "a test that is too long for the first look is judged again before it is reported, with $%s",
  async (name, severity) => {
    const parts = Array.from({ length: 60 }, (_, index) => `isOn("PART_${index}")`);
    const dir = makeProject({
      ...baseProject,
      "work.go": `${work.replace('os.Getenv("VOLUMES") == "true"', parts.join(" || ")).replace(/return c.List.*/, "return nil")}
func isOn(name string) bool { return os.Getenv(name) == "true" }`,
      "deploy/operator.yaml": baseProject["deploy/operator.yaml"].replace(
        /(image: [^ ]+) \}/,
        `$1, env: [{ name: ${name}, value: "true" }] }`,
      ),
    });
    const { findings } = await check({ dir });
    expect(findings.filter(({ severity }) => severity !== "note")).toMatchObject([
      { severity, permissions: [{ resource: "persistentvolumes", verb: "create" }] },
    ]);
  },
);
