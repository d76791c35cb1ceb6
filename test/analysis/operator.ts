// Small operators for the Go analysis: a test gives the code and how it is started, and states every need.
import { expect, test } from "vitest";
import { survey } from "../../src/index.ts";
import { Catalog } from "../../src/kube/catalog.ts";
import { compareVerbs } from "../../src/kube/rules-for.ts";
import { makeProject } from "../support/project.ts";

const RUNTIME = "sigs.k8s.io/controller-runtime";
const MACHINERY = "k8s.io/apimachinery/pkg";

/** A file gets the imports whose names it uses. */
const IMPORTS = {
  ...Object.fromEntries(
    [
      ..."context os flag fmt strings strconv slices sync embed bytes errors reflect time net/http encoding/json text/template".split(
        " ",
      ),
      ..."builder cache client cluster controller handler manager reconcile source client/apiutil"
        .split(" ")
        .map((name) => `${RUNTIME}/pkg/${name}`),
      ..."runtime runtime/schema types fields labels util/wait util/sets api/meta"
        .split(" ")
        .map((name) => `${MACHINERY}/${name}`),
      ..."kubernetes informers dynamic metadata rest scale util/retry dynamic/dynamicinformer kubernetes/scheme"
        .split(" ")
        .map((name) => `k8s.io/client-go/${name}`),
      ..."clientcmd record events leaderelection leaderelection/resourcelock remotecommand pager"
        .split(" ")
        .map((name) => `k8s.io/client-go/tools/${name}`),
      `${RUNTIME}/pkg/controller/controllerutil`,
      `${RUNTIME}/pkg/metrics/filters`,
      `${MACHINERY}/apis/meta/v1/unstructured`,
      "k8s.io/component-base/featuregate",
      "k8s.io/utils/ptr",
      "sigs.k8s.io/yaml",
      "github.com/spf13/cobra",
      "github.com/spf13/pflag",
      "github.com/spf13/viper",
      "golang.org/x/sync/errgroup",
    ].map((path) => [path.split("/").at(-1), path]),
  ),
  ctrl: RUNTIME,
  metricsserver: `${RUNTIME}/pkg/metrics/server`,
  metav1: `${MACHINERY}/apis/meta/v1`,
  apierrors: `${MACHINERY}/api/errors`,
  toolscache: "k8s.io/client-go/tools/cache",
  typedcorev1: "k8s.io/client-go/kubernetes/typed/core/v1",
  coreinformers: "k8s.io/client-go/informers/core/v1",
  corev1ac: "k8s.io/client-go/applyconfigurations/core/v1",
  ...Object.fromEntries(
    "core apps batch rbac policy networking authentication authorization"
      .split(" ")
      .map((name) => [`${name}v1`, `k8s.io/api/${name}/v1`]),
  ),
  shopv1: "example.com/operator/api/v1",
};

function goFile(name: string, body: string, imports: Record<string, string>) {
  const used = Object.entries({ ...IMPORTS, ...imports }).filter(([alias]) =>
    new RegExp(`(?<![\\w./"])${alias}\\.[A-Z]`).test(body),
  );
  const [constraint = ""] = /^\/\/go:build .*\n/.exec(body) ?? [];
  return `${constraint}\npackage ${name}\n\nimport (\n${used.map(([alias, path]) => `\t${alias} "${path}"\n`).join("")})\n\n${body.slice(constraint.length)}\n`;
}

const API = `var GroupVersion = schema.GroupVersion{Group: "shop.example.com", Version: "v1"}

// +kubebuilder:object:root=true
type Widget struct {
	metav1.TypeMeta   \`json:",inline"\`
	metav1.ObjectMeta \`json:"metadata,omitempty"\`
	Spec WidgetSpec \`json:"spec"\`
}

type WidgetSpec struct {
	Exposed bool   \`json:"exposed"\`
	Kind    string \`json:"kind"\`
}

// +kubebuilder:object:root=true
type WidgetList struct {
	metav1.TypeMeta \`json:",inline"\`
	metav1.ListMeta \`json:"metadata,omitempty"\`
	Items []Widget \`json:"items"\`
}`;

export interface Operator {
  /** Declarations of package main. */
  go?: string;
  /** The statements of `main`. They have `ctx`, `cfg`, a live client `c`, a clientset `cs` and a dynamic client `dyn`. */
  main?: string;
  /** The statements of a reconciler `r` of Widgets, which embeds the manager's client. They have `widget`. */
  reconcile?: string;
  /** Go files are given without their package clause and imports. */
  files?: Record<string, string>;
  imports?: Record<string, string>;
  runtime?: string;
  args?: string[];
  /** `null` is a value that comes from a Secret. */
  env?: Record<string, string | null>;
  /** All of them, as "get list pods @namespace (off)". "@all" is every namespace, and "?" an unresolved call. */
  needs: string[];
}

const reconciler = (statements: string) => `type Reconciler struct {
	client.Client
	Live     client.Reader
	Recorder record.EventRecorder
}

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	widget := &shopv1.Widget{}
	_ = r.Get(ctx, req.NamespacedName, widget)
	${statements}
	return ctrl.Result{}, nil
}`;

const START = `mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
	r := &Reconciler{Client: mgr.GetClient(), Live: mgr.GetAPIReader(), Recorder: mgr.GetEventRecorderFor("shop")}
	ctrl.NewControllerManagedBy(mgr).For(&shopv1.Widget{}).Complete(r)`;

const entry = (statements: string) => `func main() {
	ctx := context.Background()
	cfg := ctrl.GetConfigOrDie()
	c, _ := client.New(cfg, client.Options{})
	cs := kubernetes.NewForConfigOrDie(cfg)
	dyn := dynamic.NewForConfigOrDie(cfg)
	${statements}
}`;

function operatorFiles({
  go = "",
  main,
  reconcile,
  files = {},
  imports = {},
  runtime = "0.22.0",
  args,
  env = {},
}: Omit<Operator, "needs">) {
  const source = [
    go,
    reconcile ? reconciler(reconcile) : "",
    main || reconcile ? entry(`${main ?? ""}\n\t${reconcile ? START : ""}`) : "",
  ];
  const variables = Object.entries(env).map(([name, value]) =>
    value === null ? { name, valueFrom: { secretKeyRef: { name: "settings", key: name } } } : { name, value },
  );
  const metadata = { name: "operator", namespace: "system" };
  const container = { name: "operator", image: "example.com/operator", args, env: variables };
  const objects = [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { template: { spec: { serviceAccountName: "operator", containers: [container] } } },
    },
  ];
  const sources = { "main.go": source.join("\n\n"), "api/v1/types.go": API, ...files };
  return {
    "go.mod": `module example.com/operator\n\ngo 1.27\n\nrequire (\n\t${RUNTIME} v${runtime}\n\tk8s.io/client-go v0.34.0\n)\n`,
    "deploy/operator.yaml": objects.map((object) => JSON.stringify(object, null, 2)).join("\n---\n"),
    ...Object.fromEntries(
      Object.entries(sources).map(([path, text]) => [
        path,
        path.endsWith(".go") ? goFile(path.split("/").at(-2) ?? "main", text, imports) : text,
      ]),
    ),
  };
}

function describeNeed({ group, resource, scope, gate, doubt }) {
  const isNamespaced = Catalog.builtin().byPlural(group, resource)?.namespaced !== false;
  const place =
    scope.kind === "namespace" ? ` @${scope.name}` : scope.kind === "cluster" && isNamespaced ? " @all" : "";
  const state = gate.state !== "on" ? ` (${gate.state})` : doubt ? " (doubt)" : "";
  const name =
    Catalog.builtin().byPlural(group, resource) && group !== "events.k8s.io" ? resource : `${resource}.${group}`;
  return `${name.replace(".shop.example.com", "")}${place}${state}`;
}

/** An operator's needs in the form of `Operator.needs`, sorted. */
export async function needsOf(operator: Omit<Operator, "needs">) {
  const dir = makeProject(operatorFiles(operator));
  const { workloads, problems } = await survey({ dir, installs: [`${dir}/deploy`] });
  expect(problems).toEqual([]);
  const [{ needs, unresolved }] = workloads;
  const verbs = new Map<string, Set<string>>();
  // What is off and in doubt is no need: it only keeps a grant from being called unused.
  for (const need of needs.filter(({ gate, doubt }) => gate.state !== "off" || !doubt))
    verbs.set(describeNeed(need), (verbs.get(describeNeed(need)) ?? new Set<string>()).add(need.verb));
  const found = [...verbs].map(([name, some]) => `${[...some].sort(compareVerbs).join(" ")} ${name}`);
  const unknown = [...new Set(unresolved.map(({ location }) => location.line))].map(() => "?");
  return [...found, ...unknown].sort();
}

/** One test for each operator. */
export function testOperators(operators: Record<string, Operator>) {
  test.each(Object.entries(operators))("%s", async (_, operator) => {
    const expected = [...operator.needs, ...(operator.reconcile ? ["list watch widgets @all"] : [])];
    expect(await needsOf(operator)).toEqual(expected.sort());
  });
}

/** The same code started twice: as it is, which makes no Pod, and with settings that make one. */
export function switched(name: string, code: Omit<Operator, "needs">, settings: Pick<Operator, "args" | "env">) {
  return {
    [`${name}, off`]: { ...code, needs: ["create pods (off)"] },
    [`${name}, on`]: { ...code, ...settings, needs: ["create pods"] },
  };
}
