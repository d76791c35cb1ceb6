import { expect, test } from "vitest";
import { describeWith } from "../../support/suite.ts";
import { teardownProject } from "../pages.ts";
import { edited, example, findingsOn, placesOf, ROLE, summariesOf } from "./example.ts";

const failing = example("early-release");

const binding = `apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "{{ .Name }}"
  finalizers:
    - example.com/cleanup
`;

/** The widget's cleanup deletes this one of two embedded bindings, of which only held.yaml has a finalizer. */
function deleting(file: string) {
  const setup = failing["setup.go"]
    .replaceAll("api.Gadget", "rbacv1.RoleBinding")
    .replace('"example.com/operator/api"', 'rbacv1 "k8s.io/api/rbac/v1"');
  const rule =
    "  - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch, update, delete] }\n";
  return {
    ...teardownProject,
    [ROLE]: teardownProject[ROLE] + rule,
    "assets/held.yaml": binding,
    "assets/plain.yaml": binding.replace(/ {2}finalizers.*/s, ""),
    "setup.go": setup.replace(/\t\tcontrollerutil.Add.*/, ""),
    "cleanup.go": `package main

import (
	"context"
	"embed"

	"example.com/operator/api"
	"github.com/openshift/library-go/pkg/operator/resource/resourceapply"
	"k8s.io/client-go/kubernetes"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

//go:embed assets
var assets embed.FS

func cleanUp(ctx context.Context, c client.Client, widget *api.Widget) error {
	clients := resourceapply.NewKubeClientHolder(kubernetes.NewForConfigOrDie(ctrl.GetConfigOrDie()))
	resourceapply.DeleteAll(ctx, clients, nil, assets.ReadFile, "assets/${file}")
	controllerutil.RemoveFinalizer(widget, finalizer)
	return c.Update(ctx, widget)
}
`,
  };
}

describeWith(["helm"], "early-release", () => {
  test("a deleted custom resource that is not awaited is a race", async () => {
    const findings = await findingsOn(failing);
    expect(findings).toMatchObject([
      { severity: "warning", message: "a Widget is released while its Gadget may still be terminating" },
    ]);
    expect(findings[0].condition).toMatch(/^a race/);
    expect(placesOf(findings[0])).toEqual(["cleanup.go:17", "cleanup.go:14", "setup.go:20", "setup.go:22"]);
  });

  test("clearing the child's finalizer is as good as waiting", async () => {
    const clearing = "\tcontrollerutil.RemoveFinalizer(gadget, finalizer)\n\tc.Update(ctx, gadget)\n$&";
    expect(await findingsOn(edited(failing, "cleanup.go", "\tcontrollerutil.Remove", clearing))).toEqual([]);
  });

  test("a child with no finalizer just goes", async () => {
    expect(await findingsOn(edited(failing, "setup.go", /\t\tcontrollerutil.Add.*/, ""))).toEqual([]);
  });

  test("a look through a lister is a wait", async () => {
    const wait = `\tlister := informers.NewSharedInformerFactory(clients, 0).Rbac().V1().RoleBindings().Lister()
\tif _, err := lister.RoleBindings("shop").Get("held"); err == nil {\n\t\treturn nil\n\t}\n$&`;
    const files = edited(deleting("held.yaml"), "cleanup.go", "\tcontrollerutil.Remove", wait);
    expect(
      await summariesOf(edited(files, "cleanup.go", '"embed"', '"embed"\n\t"k8s.io/client-go/informers"')),
    ).toEqual([]);
  });

  test("of embedded manifests, only the one with the finalizer counts", async () => {
    expect(await summariesOf(deleting("held.yaml"))).toEqual([
      "warning: a Widget is released while its RoleBinding may still be terminating",
    ]);
    expect(await summariesOf(deleting("plain.yaml"))).toEqual([]);
  });
});
