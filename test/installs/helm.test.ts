import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findProgram } from "../support/programs.mjs";
import { makeProject } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { binding, crd, deployment, find, names, read, role } from "./support.ts";

const chart = {
  "chart/Chart.yaml": "apiVersion: v2\nname: widget\nversion: 1.0.0\nkubeVersion: '<1.2.0'\n",
  "chart/values.yaml": `nodes: false
mode: fast
watchNamespace: ""
colour: false
broken: false
forbidden: false
extraRules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
`,
  "chart/ci/both-values.yaml": "nodes: true\nmode: safe\n",
  "chart/templates/_rules.tpl": `{{- define "rules" -}}
{{- range list "pods" "services" }}
- apiGroups: [""]
  resources:
    - {{ . }}
  verbs: [get]
{{- end }}
{{- if .Values.nodes }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [watch]
{{- end }}
{{- end }}
`,
  "chart/templates/role.yaml": `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Chart.Name }}
  annotations:
    note: a value that goes
      on in the next line
rules:
  {{- include "rules" . | nindent 2 }}
  {{- toYaml .Values.extraRules | nindent 2 }}
`,
  "chart/templates/binding.yaml": binding('"{{ .Release.Namespace }}"'),
  "chart/templates/deployment.yaml": deployment(`image: example.com/widget:1
{{- if .Values.colour }}
tty: true
{{- end }}
args:
  - --namespace={{ .Values.watchNamespace }}
  {{- if eq .Values.mode "safe" }}
  - --safe
  {{- end }}
  {{- if .Values.broken }}
  - --broken={{ .Values.no.such }}
  {{- end }}
  {{- if .Values.forbidden }}
  - --forbidden{{ fail "not alone" }}
  {{- end }}`),
};
const objectsOf = ({ manifests }) => manifests.map(({ object }) => object).sort((a, b) => a.kind.localeCompare(b.kind));

afterEach(() => vi.unstubAllEnvs());

for (const helm of ["helm", "helm3"]) {
  describeWith([helm], `a chart under ${helm}`, () => {
    const useHelm = () => vi.stubEnv("PATH", dirname(findProgram(helm)));

    test("has each variant that matters, equal to what Helm renders for that setting alone", async () => {
      useHelm();
      const dir = makeProject(chart);
      const { installs, problems } = await read(dir);
      expect(problems).toEqual([]);
      const labels = [undefined, "ci/both-values.yaml", "nodes=true", "watchNamespace=team-a", "mode=safe"];
      expect(installs.map(({ variant }) => variant)).toEqual(labels);
      expect(installs[0].assumptions).toEqual([
        "Not tried, as the chart does not render with just that setting: broken=true, forbidden=true.",
      ]);
      for (const variant of installs.slice(2)) {
        const alone = await read(dir, { set: [variant.variant] });
        expect(alone.installs.map(objectsOf)).toEqual([objectsOf(variant)]);
      }
    });

    test.each([["\n"], ["\r\n"]])("is traced through include, range and values with the ending %j", async (ending) => {
      useHelm();
      const files = Object.entries(chart).map(([name, text]) => [name, text.replaceAll("\n", ending)]);
      const [install] = (await read(makeProject(Object.fromEntries(files)), { variants: false })).installs;
      const { locate } = find(install, "ClusterRole");
      expect(locate(["rules", 1, "resources", 0])).toEqual({ file: "chart/templates/_rules.tpl", line: 5 });
      expect(locate(["rules", 2, "verbs"])).toEqual({ file: "chart/values.yaml", line: 10 });
      expect(install.couldGrant({ group: "", resource: "nodes", verb: "watch" })?.line).toBe(10);
      expect(install.couldGrant({ group: "", resource: "nodes", verb: "list" })).toBeUndefined();
    });
  });
}

describeWith(["helm"], "an awkward chart", () => {
  const readWith = (files, options = {}) => read(makeProject({ ...chart, ...files }), { variants: false, ...options });

  test("gets placeholders for required values", async () => {
    const { installs } = await readWith({
      "chart/templates/a.yaml": role("pods", '{{ required "name it" .Values.x }}'),
    });
    expect(names(installs[0])).toContain("ClusterRole/placeholder");
    expect(installs[0].assumptions).toEqual(['The chart asks for values ("name it"), so placeholders stand in.']);
  });

  test("has a value tried that adds an object of its own kind", async () => {
    const { installs } = await readWith(
      {
        "chart/crds/crd.yaml": `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: a }
spec: { group: example.com, names: { kind: Widget, plural: widgets } }`,
        "chart/templates/a.yaml": `{{ if .Values.enableSample }}\napiVersion: example.com/v1\nkind: Widget\nmetadata: { name: a }\n{{ end }}`,
      },
      { variants: true },
    );
    expect(names(installs.find(({ variant }) => variant === "enableSample=true"))).toContain("Widget/a");
  });

  test("keeps a CRD whose schema speaks of templates", async () => {
    const { installs } = await readWith({ "chart/crds/crd.yaml": crd("widgets", "Try {{ if .Ready }}ok{{ end }}.") });
    expect(find(installs[0], "CustomResourceDefinition").locate(["spec", "versions", 0, "served"]).line).toBe(15);
  });

  test("that makes keys gets stand-ins for them", async () => {
    const secret = `{{- $ca := genCA "genCA" 1 }}{{ $cert := genSignedCert "a" nil (list "a") 1 $ca }}
apiVersion: v1
kind: Secret
metadata: { name: genCA }
stringData: { cert: {{ $cert.Cert | quote }}, ca: {{ $ca.Key | quote }}, key: {{ "rsa" | genPrivateKey | quote }} }`;
    const { installs } = await readWith({ "chart/templates/a.yaml": secret });
    expect(find(installs[0], "Secret").object).toMatchObject({
      metadata: { name: "genCA" },
      stringData: { cert: "certificate", ca: "key", key: "key" },
    });
  });

  test("that rejects the user's own values is a problem", async () => {
    const { installs, problems } = await readWith({}, { set: ["forbidden=true"] });
    expect(installs).toEqual([]);
    expect(problems).toMatchObject([{ install: "chart", message: expect.stringContaining("not alone") }]);
  });

  test("uses local dependencies and does without remote ones", async () => {
    const { installs } = await readWith({
      "chart/Chart.yaml": `${chart["chart/Chart.yaml"]}dependencies:
  - { name: base, version: 9.9.9, repository: "file://../test/base" }
  - { name: common, version: 1.0.0, repository: "https://example.invalid" }\n`,
      "chart/templates/a.yaml": role("pods", '{{ include "common.names.fullname" . }}'),
      "test/base/Chart.yaml": "apiVersion: v2\nname: base\nversion: 1.0.0\n",
      "test/base/templates/role.yaml": role("pods", "base"),
    });
    expect(names(installs[0])).toEqual(expect.arrayContaining(["ClusterRole/base", "ClusterRole/release-widget"]));
    expect(installs[0].partial).toBe(true);
  });

  test("has rules in its data files seen, and their switch tried", async () => {
    const { installs } = await readWith(
      {
        "chart/values.yaml": `${chart["chart/values.yaml"]}extra: false\n`,
        "chart/files/extra.yaml": role("secrets"),
        "chart/templates/a.yaml": `${role("pods", "a")}{{- if .Values.extra }}
  {{- toYaml (.Files.Get "files/extra.yaml" | fromYaml).rules | nindent 2 }}
{{- end }}\n`,
      },
      { variants: true },
    );
    const permission = { group: "", resource: "secrets", verb: "get" };
    expect(installs[0].couldGrant(permission)).toEqual({ file: "chart/files/extra.yaml", line: 7 });
    expect(installs.find(({ variant }) => variant === "extra=true").couldGrant(permission)).toBeUndefined();
  });

  test("goes in the namespace that its bindings name", async () => {
    const { installs } = await readWith({ "chart/templates/binding.yaml": binding("fixed") });
    expect(find(installs[0], "Deployment").object.metadata.namespace).toBe("fixed");
  });

  test("follows links inside the repository, and no others", async () => {
    const linked = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.b.io}\n";
    const dir = makeProject({ ...chart, "config/crd.yaml": linked });
    mkdirSync(join(dir, "chart/crds"));
    symlinkSync("../../config/crd.yaml", join(dir, "chart/crds/crd.yaml"));
    symlinkSync("..", join(dir, "chart/templates/loop"));
    symlinkSync(
      join(makeProject({ "a.yaml": role("pods", "outside") }), "a.yaml"),
      join(dir, "chart/templates/out.yaml"),
    );
    const [install] = (await read(dir, { variants: false })).installs;
    expect(names(install)).not.toContain("ClusterRole/outside");
    expect(find(install, "CustomResourceDefinition").fromCrdsFolder).toBe(true);
    expect(find(install, "CustomResourceDefinition").locate().file).toBe("config/crd.yaml");
  });

  const endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}";

  test("leaves nothing behind when the job is aborted", async () => {
    const [dir, scratch] = [makeProject({ ...chart, "chart/templates/a.yaml": endless }), makeProject({})];
    vi.stubEnv("TMPDIR", scratch);
    await expect(read(dir, { signal: AbortSignal.timeout(300) })).rejects.toThrow();
    expect(readdirSync(scratch)).toEqual([]);
  });
});

test("a chart is a problem with a remedy when Helm is absent", async () => {
  vi.stubEnv("PATH", makeProject({}));
  const { problems } = await read(makeProject(chart));
  expect(problems.map(({ message }) => message)).toEqual(["chart could not be read: helm is not on PATH"]);
});
