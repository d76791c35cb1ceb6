import { test } from "vitest";
import { baseProject } from "../rules/pages.ts";
import { expectEdits, needing, role } from "./support.ts";

const marked = (markers, ...needs) => ({
  "work.go": needing(...needs)["work.go"].replace(
    "func work",
    `${markers.replace(/^([+~]?)(?=g)/gm, "$1//+kubebuilder:rbac:")}\nfunc work`,
  ),
});

/** A rule as controller-gen writes it. A word may start with "+" or "~", and so may the whole rule. */
function rule(group, resources, verbs, sign = "") {
  const items = (words) => words.split(" ").map((word) => word.replace(/^([+~]?)/, "$1  - "));
  const lines = [
    "- apiGroups:",
    `  - ${group || '""'}`,
    "  resources:",
    ...items(resources),
    "  verbs:",
    ...items(verbs),
  ];
  return lines.map((line) => `${sign}${line}\n`).join("");
}

const markers = `~groups=core,resources=nodes,verbs=get;list
+groups=core,resources=nodes,verbs=get;list;watch
groups=core,resources=pods,verbs=get;list;watch
+groups=core,resources=secrets,verbs=create
groups=apps,resources=deployments,verbs=get
`;

test("the role becomes what a current controller-gen writes, with like rules joined", () =>
  expectEdits({
    ...marked(markers, "create secrets"),
    "deploy/role.yaml": role(
      rule("", "nodes", "get list", "~") +
        rule("", "+nodes pods", "get list watch") +
        rule("", "secrets", "create", "+") +
        rule("apps", "deployments", "get"),
    ),
  }));

test("or what an old one writes, if that wrote the CRDs", () =>
  expectEdits({
    "deploy/crd.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: shops.example.com, annotations: { controller-gen.kubebuilder.io/version: v0.14.0 } }
spec: { group: example.com, scope: Namespaced, names: { kind: Shop, plural: shops }, versions: [{ name: v1 }] }
`,
    ...marked(markers, "create secrets"),
    "deploy/role.yaml": role(
      rule("apps", "deployments", "get") +
        rule("", "nodes", "get list +watch") +
        rule("", "pods", "get list watch") +
        rule("", "secrets", "create", "+"),
    ),
  }));

test("the marker goes in the file that makes the request", () =>
  expectEdits({
    "main.go": baseProject["main.go"].replace(
      "func main",
      '// +kubebuilder:rbac:groups="",resources=nodes,verbs=list\n\nfunc main',
    ),
    ...marked('groups=apps,resources=deployments,verbs=get\n+groups="",resources=nodes,verbs=watch\n'),
    "deploy/role.yaml": role(rule("", "nodes", "list +watch") + rule("apps", "deployments", "get")),
  }));

test("a role with a comment in it is edited in place", () =>
  expectEdits({
    ...marked('~groups="",resources=nodes,verbs=list\n+groups="",resources=nodes,verbs=list;watch\n'),
    "deploy/role.yaml": role(rule("", "nodes", "list +watch").replace("  verbs", "  # for placement\n  verbs")),
  }));

test("a misspelt marker is mended with its role", () =>
  expectEdits({
    ...marked('~groups="",resources=node,verbs=list;watch\n+groups="",resources=nodes,verbs=list;watch\n'),
    "deploy/role.yaml": role(rule("", "~node +nodes", "list watch")),
  }));

test("markers that fall short of their role are made up", () =>
  expectEdits({
    ...marked(
      '~groups="",resources=nodes,verbs=get;list\n+groups="",resources=nodes,verbs=get;list;watch\ngroups=apps,resources=deployments,verbs=get\n',
    ),
    "deploy/role.yaml": role(rule("", "nodes", "get list watch") + rule("apps", "deployments", "get")),
  }));

test("a role that lags behind its markers is generated again", () =>
  expectEdits({
    ...marked('groups="",resources=nodes,verbs=get;list;watch\ngroups=apps,resources=deployments,verbs=get\n'),
    "deploy/role.yaml": role(rule("", "nodes", "get list watch") + rule("apps", "deployments", "get", "+")),
  }));

test("pruning takes a grant out of both", () =>
  expectEdits(
    {
      ...marked(
        '~groups="",resources=nodes,verbs=list;watch;update\n+groups="",resources=nodes,verbs=list;watch\n~groups=apps,resources=deployments,verbs=get\n',
      ),
      "deploy/role.yaml": role(rule("", "nodes", "list ~update watch") + rule("apps", "deployments", "get", "~")),
    },
    { prune: true },
  ));
