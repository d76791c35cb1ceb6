import { expect, test } from "vitest";
import { baseProject } from "../rules/pages.ts";
import { describeWith } from "../support/suite.ts";
import { added, expectEdits, fixed, needing } from "./support.ts";

const options = { installs: ["chart"] };
const nodes = `  - apiGroups: [""]\n    resources: ["nodes"]\n    verbs: ["list", "watch"]\n`;
const head = (kind, suffix = "", namespace = "") => `apiVersion: rbac.authorization.k8s.io/v1
kind: ${kind}
metadata:
  name: {{ include "name" . }}${suffix}
${namespace && `  namespace: ${namespace}\n`}  labels:
    {{- include "labels" . | nindent 4 }}
`;
const binding = (kind, suffix = "", namespace = "") => `${head(`${kind}Binding`, suffix, namespace)}roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ${kind}
  name: {{ include "name" . }}${suffix}
subjects:
  - kind: ServiceAccount
    name: {{ include "name" . }}
    namespace: {{ .Release.Namespace }}
`;
const helpers = `{{- define "name" -}}\n{{ .Release.Name }}-operator\n{{- end }}\n{{- define "labels" -}}\napp: operator\n{{- end }}\n`;

function chart({ rules = nodes, bound = binding("ClusterRole"), values = "", helper = "" }) {
  return {
    "chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    "chart/values.yaml": `volumes: false\nvault: safe\nrbac:\n  create: true\n${values}`,
    "chart/templates/_helpers.tpl": helpers + helper,
    "chart/templates/role.yaml": `{{- if .Values.rbac.create }}\n${head("ClusterRole")}rules:\n${rules}{{- end }}\n`,
    "chart/templates/binding.yaml": `{{- if .Values.rbac.create -}}\n${bound}{{- end -}}\n`,
    "chart/templates/operator.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "name" . }}
spec:
  template:
    spec:
      serviceAccountName: {{ include "name" . }}
      containers:
        - name: operator
          image: example.com/operator
          env:
            - name: VOLUMES
              value: "{{ .Values.volumes }}"
            - name: VAULT
              value: {{ .Values.vault }}
`,
  };
}

const doing = (code) => ({
  "work.go": baseProject["work.go"].replace('"context"', '"context"\n\t"os"').replace("\treturn", `${code}\n\treturn`),
});
const volumes = doing(`\tif os.Getenv("VOLUMES") == "true" {\n\t\tc.Create(ctx, &corev1.PersistentVolume{})\n\t}`);
const volumeRule = `  - apiGroups: [""]\n    resources: ["persistentvolumes"]\n    verbs: ["create"]\n`;

describeWith(["helm"], "a chart", () => {
  test("has the rule edited in the helper that holds it", () =>
    expectEdits(
      chart({
        rules: `  {{- include "rules" . | nindent 2 }}\n`,
        helper: `{{- define "rules" -}}\n- apiGroups:\n  - ""\n  resources:\n  - nodes\n  verbs:\n  - list\n+  - watch\n{{- end -}}\n`,
      }),
      options,
    ));

  test("has the rule edited in the values that hold it", () =>
    expectEdits(
      chart({
        rules: "  {{- toYaml .Values.rbac.rules | nindent 2 }}\n",
        values: `  rules:\n    # Placement\n    - apiGroups: [""]\n      resources: [nodes]\n~      verbs: [list]\n+      verbs: [list, watch]\n`,
      }),
      options,
    ));

  test("gets what is always needed outside the conditions", () =>
    expectEdits(
      {
        ...needing("get secrets"),
        ...chart({
          rules: `  - apiGroups: [""]
    resources: ["nodes"]
    verbs:
      - list
+      - watch
      {{- if .Values.volumes }}
      - patch
      {{- end }}
+  - apiGroups: [""]
+    resources: ["secrets"]
+    verbs:
+      - get
{{- if .Values.volumes }}
${volumeRule}{{- end }}
`,
        }),
      },
      options,
    ));

  test("does not widen a resource that a value adds to the rule", () =>
    expectEdits(
      chart({
        rules: `  - apiGroups: [""]
    resources:
      - nodes
      {{- if .Values.volumes }}
      - secrets
      {{- end }}
    verbs: [list]
+  - apiGroups: [""]
+    resources:
+      - nodes
+    verbs: [watch]
`,
      }),
      options,
    ));

  test("gets what a value switches on under that value", () =>
    expectEdits(
      { ...volumes, ...chart({ rules: nodes + added(`{{- if .Values.volumes }}\n${volumeRule}{{- end }}\n`) }) },
      options,
    ));

  test("uses the condition that is there for it", () =>
    expectEdits(
      {
        ...volumes,
        ...chart({
          rules: `{{- if .Values.volumes }}\n${volumeRule.replace("persistentvolumes", "pods")}${added(volumeRule)}{{- end }}\n${nodes}`,
        }),
      },
      options,
    ));

  test("gets a new Role with its own names, labels and condition, in the namespace that a value decides", () => {
    const secrets = `  - apiGroups: [""]\n    resources: ["secrets"]\n    verbs: ["create"]\n`;
    const where = ["-secrets", "{{ .Values.vault }}"];
    const code = doing(`\tc.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: os.Getenv("VAULT")}})`);
    return expectEdits(
      {
        "work.go": code["work.go"].replace('"os"', '"os"\n\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"'),
        ...chart({
          bound:
            binding("ClusterRole") +
            added(`---\n${head("Role", ...where)}rules:\n${secrets}---\n${binding("Role", ...where)}`),
        }),
      },
      options,
    );
  });

  test.each([
    ["vault: a,b", "{{ .Values.vaultNamespaces }}", 'compact (splitList "," (default "" .Values.vaultNamespaces))'],
    ["vault: [a, b]", '{{ join "," .Values.vaultNamespaces }}', ".Values.vaultNamespaces"],
  ])("gets a Role in each namespace that a value lists, as in %s", (value, written, list) => {
    const secrets = `  - apiGroups: [""]\n    resources: ["secrets"]\n    verbs: ["create"]\n`;
    const where = ["-secrets", "{{ $namespace }}"];
    const code = doing(`\tfor _, name := range strings.Split(os.Getenv("VAULT"), ",") {
\t\tc.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: name}})\n\t}`);
    const pair = `---\n${head("Role", ...where)}rules:\n${secrets}---\n${binding("Role", ...where)}`;
    const files = chart({
      values: `${value.replace("vault", "vaultNamespaces")}\n`,
      bound:
        binding("ClusterRole") +
        added(`{{- range $namespace := ${list} }}\n{{- with $ }}\n${pair}{{- end }}\n{{- end }}\n`),
    });
    return expectEdits(
      {
        ...files,
        "work.go": code["work.go"].replace(
          '"os"',
          '"os"\n\t"strings"\n\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"',
        ),
        "chart/templates/operator.yaml": files["chart/templates/operator.yaml"].replace("{{ .Values.vault }}", written),
      },
      options,
    );
  });

  test("gets the release's namespace for a subject that lacks one", () =>
    expectEdits(chart({ bound: binding("ClusterRole").replace("    namespace:", "+    namespace:") }), options));

  test("has a condition taken off a subject's namespace", () =>
    expectEdits(
      chart({
        bound: binding("ClusterRole").replace(
          / {4}namespace:.*\n/,
          "~    {{- if .Values.volumes }}\n$&~    {{- end }}\n",
        ),
      }),
      options,
    ));

  test("is edited for a flag that nothing in it sets only on request", async () => {
    const code = { "work.go": volumes["work.go"].replace("VOLUMES", "OTHER") };
    const { changed, left } = await fixed({ ...code, ...chart({}) }, options);
    expect(changed).toEqual({});
    expect(left).toEqual([expect.stringContaining("depends on a setting")]);
    await expectEdits({ ...code, ...chart({ rules: nodes + added(volumeRule) }) }, { ...options, optional: true });
  });
});
