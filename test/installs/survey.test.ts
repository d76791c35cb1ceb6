import { join } from "node:path";
import { expect, test } from "vitest";
import { openSurvey, survey } from "../../src/commands/survey.ts";
import { makeProject } from "../support/project.ts";
import { find, stream, whole } from "./support.ts";

const main = (flag) => `package main

import (
	"flag"

	ctrl "sigs.k8s.io/controller-runtime"
)

func main() {
	flag.Bool("${flag}", false, "")
	ctrl.GetConfigOrDie()
}
`;
const code = {
  "go.mod": "module github.com/acme/widget\n\ngo 1.27\n",
  "cmd/operator/main.go": main("spin"),
  "cmd/polisher/main.go": main("shine"),
  Dockerfile: 'FROM golang\nRUN go build -a -o manager cmd/operator/main.go\nENTRYPOINT ["/manager", "run"]\n',
};
const containerOf = async (container, pod?, files = {}) => {
  const { survey } = await openSurvey({
    dir: makeProject({ ...code, "install.yaml": whole(container, pod), ...files }),
  });
  return survey.workloads[0] ?? survey.sidecars[0];
};

test.each([
  ["image: controller:latest\ncommand: [/manager]", "cmd/operator"],
  ["image: ghcr.io/acme/widget:1", "cmd/operator"],
  ["image: ghcr.io/acme/widget-polisher@sha256:00", "cmd/polisher"],
  ["image: ko://github.com/acme/widget/cmd/polisher", "cmd/polisher"],
  ["image: ghcr.io/acme/widget\ncommand: [sh, -c, 'mkdir /a && exec /bin/polisher --shine']", "cmd/polisher"],
  ["image: ghcr.io/acme/widget\ncommand: [cp, /a, /b]", undefined],
  ["image: ghcr.io/other/gadget-operator\ncommand: [/manager]\nargs: [--leader-elect]", undefined],
  ["image: ghcr.io/acme/widget-sidecar\nargs: [--spin]", undefined],
  ["image: acme/widget\ncommand: [sh, -c, 'for a in b c; do kubectl delete role $a; done']", undefined],
  ["image: quay.io/brancz/kube-rbac-proxy", undefined],
])("%j runs %s", async (container, program) => {
  expect((await containerOf(container)).program?.path).toBe(program);
});

test("an image of any name is ours if the user names its install, or its role has our API group", async () => {
  const install = whole("image: example.org/anything\nargs: [--leader-elect]");
  const dir = makeProject({ ...code, "install.yaml": install });
  const named = await survey({ dir, installs: [join(dir, "install.yaml")] });
  expect(named.workloads.map(({ program }) => program.path)).toEqual(["cmd/operator"]);

  const files = {
    "install.yaml": install.replace(/apiGroups: \[.*?\]/, "apiGroups: [shop.example.com]"),
    "cmd/operator/group.go": 'package main\n\nconst group = "shop.example.com"\n',
  };
  expect((await containerOf("", undefined, files)).program?.path).toBe("cmd/operator");
});

test.each([
  ['entrypoint ["/polisher", "say \\"hi\\""]', ['say "hi"']],
  ["ENTRYPOINT /polisher \\\r\n  # a comment\r\n  --shine\r\n", ["--shine"]],
  ['ENTRYPOINT ["/manager"]\nFROM scratch\nENTRYPOINT ["/polisher"]\nCMD ["--shine"]', ["--shine"]],
  ['COPY --from=build --chown=1:1 ["/bin/polisher", "/app"]\nCMD ["/app", "--shine"]', ["--shine"]],
])("an image built with %j starts the polisher with %j", async (instructions, args) => {
  const Dockerfile = `FROM golang\nRUN go build -o manager ./cmd/operator\nRUN go build -o polisher ./cmd/polisher\n${instructions}`;
  const { program, invocation } = await containerOf("image: ghcr.io/acme/widget:1", undefined, { Dockerfile });
  expect([program.path, invocation.args]).toEqual(["cmd/polisher", args]);
});

test("the invocation has the entrypoint's arguments, the environment and mounted files", async () => {
  const container = `image: acme/widget
args: ["--in=$(OWN)", "--token=$(TOKEN)", "$$(OWN)", "$(MODE)"]
envFrom: [{ configMapRef: { name: settings } }]
env:
  - { name: OWN, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
  - { name: NODE, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
  - { name: TOKEN, valueFrom: { secretKeyRef: { name: a, key: b } } }
volumeMounts: [{ name: a, mountPath: /etc/widget }]`;
  const pod = "serviceAccountName: widget\n      volumes: [{ name: a, configMap: { name: settings } }]";
  const settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { MODE: fast }\n";
  const { invocation } = await containerOf("", "", { "install.yaml": stream(whole(container, pod), settings) });
  expect(invocation).toMatchObject({
    args: ["run", "--in=widgets", "--token", null, "$(OWN)", "fast"],
    env: { OWN: "widgets", NODE: "<node>", TOKEN: null, MODE: "fast" },
    openEnv: false,
    files: { "/etc/widget/MODE": "fast" },
  });
});

test.each([
  ["", "serviceAccountName: widget", "widget"],
  ["args: [--kubeconfig=/etc/other]", "serviceAccountName: widget", "<own credentials>"],
  ["", "serviceAccountName: widget\n      automountServiceAccountToken: false", "<own credentials>"],
  ["", "volumes: [{ name: a, hostPath: { path: /var/lib/kubelet/pki } }]", "system:nodes"],
])("with %j in a pod with %j the identity is %s", async (extra, pod, name) => {
  expect((await containerOf(`image: acme/widget\n${extra}`, pod)).subject.name).toBe(name);
});

test("the configuration overrides a link, and one that matches nothing is refused", async () => {
  const config = (container) => ({
    "rbacheck.yaml": `version: 1\nlinks:\n  - { container: ${container}, program: ./cmd/polisher }\n`,
  });
  expect((await containerOf("image: other", undefined, config("manager"))).program.path).toBe("cmd/polisher");
  await expect(containerOf("image: other", undefined, config("nobody"))).rejects.toThrow(
    "rbacheck.yaml:3: this link matches no",
  );
});

test("another project's install is dropped, and ours may be in another folder", async () => {
  const dir = makeProject({ ...code, "ours.yaml": whole(), "theirs.yaml": whole("image: other") });
  expect((await survey({ dir })).installs.map(({ path }) => path)).toEqual(["ours.yaml"]);
  const elsewhere = join(makeProject({ "a.yaml": whole() }), "a.yaml");
  expect((await survey({ dir, installs: [elsewhere] })).workloads).toHaveLength(1);
});

test("an edit is read without being written", async () => {
  const open = await openSurvey({ dir: makeProject({ ...code, "install.yaml": whole() }) });
  const { installs } = await open.reread(new Map([["install.yaml", whole().replace("[get]", "[list]")]]));
  expect(find(installs[0], "ClusterRole").object.rules[0].verbs).toEqual(["list"]);
});

test.each([
  [{ "install.yaml": whole() }, {}, "holds no Go program"],
  [code, {}, "Name one with --install"],
  [{ ...code, "deploy/kustomization.yaml": "resources:\n\t- a.yaml\n" }, {}, "(deploy/kustomization.yaml:2)"],
  [code, { dir: "no/such/folder" }, "is not a folder"],
  [code, { installs: ["absent"] }, "absent does not exist"],
  [{ ...code, "a.yaml": "a: 1" }, { installs: ["a.yaml"] }, "holds no Kubernetes objects"],
  [{ ...code, "install.yaml": whole("image: other") }, {}, "could be linked"],
  [{ ...code, "install.yaml": whole() }, { set: ["a=b"] }, "apply to Helm charts"],
])("nothing to check is an error (%#)", async (files, options, message) => {
  const failure = { name: "InputError", message: expect.stringContaining(message) };
  await expect(survey({ dir: makeProject(files), ...options })).rejects.toMatchObject(failure);
});
