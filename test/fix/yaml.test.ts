import { describe, expect, test } from "vitest";
import { baseProject, filesUnder, readPage } from "../rules/pages.ts";
import { describeWith } from "../support/suite.ts";
import { added, binding, expectEdits, fixed, needing, role } from "./support.ts";

const nodes = `- apiGroups: [""]\n  resources: [nodes]\n  verbs: [list, watch]\n`;
const withRules = (rules, ...needs) => ({ ...needing(...needs), "deploy/role.yaml": role(rules) });

describe("a verb joins the rule that names only that resource", () => {
  test.each([
    [
      "block",
      `- apiGroups:\n  - ""\n  resources:\n  - nodes # why\n  verbs:\n  - list # cached\n+  - watch\n  - update\n`,
    ],
    [
      "sorted",
      `  - apiGroups: [""]\n    resources: [nodes]\n    verbs:\n      - 'create'\n+      - 'list'\n      - 'watch'\n`,
    ],
    [
      "first",
      `- apiGroups: [""]\n  resources: [nodes]\n~  verbs: ["watch","patch"]\n+  verbs: ["list","watch","patch"]\n`,
    ],
    [
      "flow",
      `~- { apiGroups: [""], resources: [nodes], verbs: [list] } # all\n+- { apiGroups: [""], resources: [nodes], verbs: [list, watch] } # all\n`,
    ],
    ["lone dash", `-\n  verbs:\n  - list\n+  - watch\n  apiGroups: [""]\n  resources: [nodes]\n`],
  ])("%s", (_, rules) => expectEdits(withRules(rules)));

  test("line ends, a byte-order mark and a missing last line break are kept", async () => {
    const saved = (verbs) =>
      `\uFEFF${role(`- apiGroups: [""]\n  resources: [nodes]\n  verbs:\n${verbs}`).replaceAll("\n", "\r\n")}`;
    const { changed } = await fixed({ "deploy/role.yaml": saved("  - list") });
    expect(changed).toEqual({ "deploy/role.yaml": saved("  - list\n  - watch") });
  });
});

describe("no other permission is widened", () => {
  test("a rule of several resources gets a neighbour", () =>
    expectEdits(
      withRules(`  - verbs: ["list"]
    apiGroups: [""]
    resources: ["nodes", "secrets"]
+  - verbs: ["watch"]
+    apiGroups: [""]
+    resources: ["nodes"]
  # Scaling
  - { apiGroups: [apps], resources: [deployments], verbs: [patch] }
`),
    ));

  test("a resource joins a rule with just its verbs", () =>
    expectEdits(
      withRules(`- apiGroups: [""]\n  resources:\n  - configmaps\n+  - nodes\n  - pods\n  verbs: [list, watch]\n`),
    ));

  test("a list that is shared through an anchor stays", () =>
    expectEdits(
      withRules(`- apiGroups: [""]
  resources: [nodes]
  verbs: &read [list]
+- apiGroups: [""]
+  resources: [nodes]
+  verbs: [watch]
- apiGroups: [""]
  resources: [secrets]
  verbs: *read
`),
    ));

  test("a request for one name gets that name", () =>
    expectEdits(
      withRules(
        `${nodes}${added(`- apiGroups: [""]\n  resources: [secrets]\n  resourceNames: ["yes"]\n  verbs: [get]\n`)}`,
        "get secrets name=yes",
      ),
    ));

  test("a need in one namespace gets a Role there", () =>
    expectEdits({
      ...withRules(nodes, "get secrets namespace=operators"),
      "deploy/binding.yaml": `${binding()}${added(
        `---\n${role(`- apiGroups: [""]\n  resources: [secrets]\n  verbs: [get]\n`, "Role", "operator-secrets")}---\n${binding("Role", "operator-secrets")}`,
      )}`,
    }));

  test("a static pod's role goes in a file that is applied to the cluster", async () => {
    const { changed, left } = await fixed({
      "work.go": baseProject["work.go"].replace("NodeList", "NamespaceList"),
      "deploy/operator.yaml": `apiVersion: v1
kind: Pod
metadata:
  name: operator
  namespace: operators
spec:
  containers: [{ name: operator, image: example.com/operator }]
  volumes: [{ name: pki, hostPath: { path: /var/lib/kubelet/pki } }]
`,
    });
    expect([Object.keys(changed), left]).toEqual([["deploy/binding.yaml"], []]);
    expect(changed["deploy/binding.yaml"]).toContain("name: system:nodes");
  });

  test("a role that another account holds too is left alone", () =>
    expectEdits({
      ...withRules(nodes.replace(", watch", "")),
      "deploy/binding.yaml": `${binding("ClusterRole", "operator", ["operator", "dashboard"])}${added(
        `---\n${role(nodes.replace("list, ", ""), "ClusterRole", "operator-nodes")}---\n${binding("ClusterRole", "operator-nodes")}`,
      )}`,
    }));

  test("JSON stays JSON", async () => {
    const json = (rules) =>
      JSON.stringify(
        { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "operator" }, rules },
        null,
        2,
      );
    const rule = (resources, verbs) => ({ apiGroups: [""], resources, verbs });
    const { changed } = await fixed({ "deploy/role.yaml": json([rule(["nodes", "pods"], ["list"])]) });
    expect(changed).toEqual({
      "deploy/role.yaml": json([rule(["nodes", "pods"], ["list"]), rule(["nodes"], ["watch"])]),
    });
  });
});

describe("what was plainly meant is mended", () => {
  test.each(["absent-account", "absent-role", "rejected-manifest", "misspelt-rule"])("%s", async (rule) => {
    const broken = filesUnder(readPage(`rules/${rule}.md`), "Fails");
    const mended = Object.keys(broken).map((file) => [file, baseProject[file]]);
    expect(await fixed(broken)).toEqual({ changed: Object.fromEntries(mended), left: [] });
  });

  test("unbound-role", () =>
    expectEdits({
      ...filesUnder(readPage("rules/unbound-role.md"), "Fails"),
      "deploy/role.yaml": role(nodes) + added(`---\n${binding()}`),
    }));

  test("but not a binding to another account that exists", async () => {
    const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: manager, namespace: operators }\n---\n";
    const files = { "deploy/binding.yaml": account + binding("ClusterRole", "operator", ["manager"]) };
    expect(await fixed(files, { installs: ["deploy"] })).toEqual({
      changed: {},
      left: ["what was meant is not plain enough to write it down"],
    });
  });
});

describe("pruning", () => {
  const rules = `${nodes}~- apiGroups: [""]
~  resources: [secrets]
~  verbs: [get]
- apiGroups: [apps]
  resources:
~  - daemonsets
  - deployments
~  verbs: [deletecollection, update, create]
+  verbs: [update]
`;
  test("takes out rules, resources and verbs", () =>
    expectEdits(withRules(rules, "update deployments.apps"), { prune: true }));

  test("splits a rule whose resources need different verbs", () =>
    expectEdits(
      withRules(
        `- apiGroups: [""]
~  resources: [nodes, pods]
~  verbs: [list, watch, update]
+  resources: [nodes]
+  verbs: [list, watch]
+- apiGroups: [""]
+  resources: [pods]
+  verbs: [update]
`,
        "update pods",
      ),
      { prune: true },
    ));

  test("happens only when asked for", () => expectEdits(withRules(nodes + nodes.replace("nodes", "secrets"))));
});

test("an accepted finding is left as it is", () =>
  expectEdits({
    ...withRules(nodes.replace(", watch", "")),
    "rbacheck.yaml": "version: 1\naccepted:\n  - rule: missing-permission\n    reason: polling will do\n",
  }));

test("a file that says it is generated is not edited", async () => {
  const header = "# Code generated by jsonnet. DO NOT EDIT.\n";
  const text = `${header}${baseProject["deploy/operator.yaml"]}---\n${role(nodes.replace(", watch", ""))}---\n${binding()}`;
  expect(await fixed({ "all.yaml": text }, { installs: ["all.yaml"] })).toEqual({
    changed: {},
    left: ["all.yaml says that it is generated, so change its source"],
  });
});

test("a ClusterServiceVersion gets each grant in the section for its scope", () =>
  expectEdits(
    {
      ...needing("create leases.coordination.k8s.io namespace=operators"),
      "bundle/manifests/operator.clusterserviceversion.yaml": `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: operator.v1.0.0
spec:
  installModes:
  - { type: OwnNamespace, supported: true }
  install:
    spec:
+      clusterPermissions:
+      - rules:
+        - apiGroups: [""]
+          resources: [nodes]
+          verbs: [list, watch]
+        serviceAccountName: operator
      deployments:
      - name: operator
        spec:
          template:
            spec:
              serviceAccountName: operator
              containers:
              - { name: operator, image: example.com/operator }
      permissions:
      - rules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
~          verbs: [get, update]
+          verbs: [get, create, update]
        serviceAccountName: operator
`,
    },
    { installs: ["bundle"], namespace: "operators" },
  ));

describeWith(["kustomize"], "a kustomization", () => {
  const kustomization = "namePrefix: shop-\nnamespace: shop\nresources: [operator.yaml, role.yaml, binding.yaml]\n";

  test("gets names from before the prefix", () =>
    expectEdits({
      ...withRules(nodes, "get secrets namespace=shop"),
      "deploy/kustomization.yaml": kustomization,
      "deploy/binding.yaml": `${binding()}${added(
        `---\n${role(`- apiGroups: [""]\n  resources: [secrets]\n  verbs: [get]\n`, "Role", "operator-secrets")}---\n${binding("Role", "operator-secrets")}`,
      )}`,
    }));

  test("is left alone, with the reason, where the build would move the new Role", async () => {
    const files = {
      ...withRules(nodes, "get secrets namespace=vault"),
      "deploy/binding.yaml": binding(),
      "deploy/kustomization.yaml": kustomization,
    };
    expect(await fixed(files)).toEqual({
      changed: {},
      left: ["the edit to deploy/binding.yaml would also let shop-operator get secrets in namespace shop in deploy"],
    });
  });

  test("has its patch edited where that replaces the rules", () =>
    expectEdits({
      ...withRules(nodes.replace("list, watch", "get")),
      "deploy/kustomization.yaml": `${kustomization}patches:\n- path: patch.yaml\n`,
      "deploy/patch.yaml": role(`- apiGroups: [""]\n  resources: [nodes]\n  verbs:\n  - list\n+  - watch\n`),
    }));
});
