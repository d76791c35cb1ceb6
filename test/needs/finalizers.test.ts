import { expect, test } from "vitest";
import { survey } from "../../src/commands/survey.ts";
import { baseProject } from "../rules/pages.ts";
import { makeProject } from "../support/project.ts";

/** The uses that a body of `work` makes, as "add secrets a/x", with a star on a removal in a deletion branch. */
async function usesIn(body: string, declarations = "", files = {}) {
  const work = `package main

import (
	"context"
	_ "embed"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/finalizer"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
)

func work(ctx context.Context, c client.Client) {
	secret, pod := &corev1.Secret{}, &corev1.Pod{}
	c.Get(ctx, client.ObjectKey{}, secret)
	c.Get(ctx, client.ObjectKey{}, pod)
	${body}
}
${declarations}`;
  const { workloads } = await survey({ dir: makeProject({ ...baseProject, "work.go": work, ...files }) });
  const uses = workloads[0].finalizers.map(
    ({ action, resource, finalizer = "?", cleanup }) => `${action} ${resource} ${finalizer}${cleanup ? " *" : ""}`,
  );
  return uses.sort();
}

const REMOVE = 'controllerutil.RemoveFinalizer(secret, "a/x")';

test.each([
  ['secret.Finalizers = append(secret.Finalizers, "a/x")', "add secrets a/x"],
  ['secret.SetFinalizers(append(secret.GetFinalizers(), "a/x"))', "add secrets a/x"],
  ['c.Create(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"a/x"}}})', "add pods a/x"],
  ['c.Create(ctx, &corev1.Pod{Name: "a", Finalizers: []string{"a/x"}})', "add pods a/x"],
  ['corev1ac.Secret("a", "b").WithFinalizers("a/x")', "add secrets a/x"],
  ["secret.SetFinalizers(nil)", "remove secrets ?"],
  [
    'pod.Finalizers = slices.DeleteFunc(pod.Finalizers, func(one string) bool { return one == "a/x" })',
    "remove pods a/x",
  ],
  [
    'i := slices.Index(pod.Finalizers, "a/x")\npod.Finalizers = append(pod.Finalizers[:i], pod.Finalizers[i+1:]...)',
    "remove pods a/x",
  ],
  [
    'c.Patch(ctx, pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))',
    "remove pods ?",
  ],
])("%s", async (body, use) => {
  expect(await usesIn(body)).toEqual([use]);
});

test("a filter of the project's own", async () => {
  const without = `func without(list []string, name string) (rest []string) {
	for _, one := range list {
		if one != name {
			rest = append(rest, one)
		}
	}
	return
}`;
  expect(await usesIn('pod.Finalizers = without(pod.Finalizers, "a/x")', without)).toEqual(["remove pods a/x"]);
});

test("a shared helper keeps each caller's kind with its finalizer", async () => {
  const hold = "func hold(object client.Object, name string) { controllerutil.AddFinalizer(object, name) }";
  expect(await usesIn('hold(secret, "a/x")\nhold(pod, "a/y")', hold)).toEqual(["add pods a/y", "add secrets a/x"]);
});

test("the line that is shown names the finalizer", async () => {
  const work = `package main

import "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

func work(ctx, c any) { hold(nil, "a/x") }

func hold(object controllerutil.Object, finalizer string) { controllerutil.AddFinalizer(object, finalizer) }
`;
  const { workloads } = await survey({ dir: makeProject({ ...baseProject, "work.go": work }) });
  expect(workloads[0].finalizers).toMatchObject([{ finalizer: "a/x", location: { file: "work.go", line: 5 } }]);
});

test("a helper keeps them apart too when it is a generic one that is passed a closure", async () => {
  const change = "func change[T client.Object](object T, edit func(T)) { edit(object) }";
  const body = `change(secret, func(one *corev1.Secret) { controllerutil.AddFinalizer(one, "a/x") })
	change(pod, func(one *corev1.Pod) { controllerutil.AddFinalizer(one, "a/y") })`;
  expect(await usesIn(body, change)).toEqual(["add pods a/y", "add secrets a/x"]);
});

test.each([
  [`if secret.DeletionTimestamp != nil { ${REMOVE} }`, true],
  [`if secret.GetDeletionTimestamp().IsZero() { return }\n${REMOVE}`, true],
  [`if going := isGoing(secret); going { ${REMOVE} }`, true],
  [`if secret.DeletionTimestamp == nil { ${REMOVE} }`, false],
])("whether %s is a deletion branch", async (body, isBranch) => {
  const isGoing = "func isGoing(object client.Object) bool { return !object.GetDeletionTimestamp().IsZero() }";
  expect(await usesIn(body, isGoing)).toEqual([`remove secrets a/x${isBranch ? " *" : ""}`]);
});

test("controller-runtime's registry adds and removes what was registered", async () => {
  const body = `finalizers := finalizer.NewFinalizers()
	finalizers.Register("a/x", nil)
	finalizers.Finalize(ctx, pod)`;
  expect(await usesIn(body)).toEqual(["add pods a/x", "remove pods a/x"]);
});

test("Knative keeps a finalizer for a reconciler that has FinalizeKind", async () => {
  const reconciler = `type Reconciler struct{}

func (r *Reconciler) FinalizeKind(ctx context.Context, set *appsv1.StatefulSet) error { return nil }`;
  const file = `package main\n\nimport (\n"context"\nappsv1 "k8s.io/api/apps/v1"\nset "knative.dev/pkg/client/injection/kube/reconciler/apps/v1/statefulset"\n)\n${reconciler}
func start(ctx context.Context) { set.NewImpl(ctx, &Reconciler{}) }`;
  expect(await usesIn("start(ctx)", "", { "knative.go": file })).toEqual([
    "add statefulsets statefulsets.apps",
    "remove statefulsets statefulsets.apps *",
  ]);
});

test.each([
  ["a block", "  finalizers:\n  # held\n  - a/x\n  {{- if .More }}\n  - 'a/y'\n  {{- end }}\n"],
  ["brackets", '  finalizers: ["a/x", a/y]\n'],
  ["CRLF", "  finalizers:\r\n    - a/x\r\n    - a/y\r\n"],
])("an embedded template's finalizers, in %s", async (_, list) => {
  const template = `apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Name }}\n${list}data: {}\n`;
  const uses = await usesIn("println(held)", "//go:embed held.yaml\nvar held string", { "held.yaml": template });
  expect(uses).toEqual(["add secrets a/x", "add secrets a/y"]);
});

test("the project's own object is made with a finalizer that its literal names directly", async () => {
  const api = `// +groupName=shop.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kubebuilder:object:root=true
type Cart struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}

func NewCart() *Cart { return &Cart{Finalizers: []string{"a/x"}} }`;
  const module = /module (.*)/.exec(baseProject["go.mod"])[1];
  const cart = `package main\n\nimport shop "${module}/shop/v1"\n\nvar newCart = shop.NewCart`;
  const uses = await usesIn("c.Create(ctx, newCart())", "", { "shop/v1/cart.go": api, "cart.go": cart });
  expect(uses).toEqual(["add carts a/x"]);
});
