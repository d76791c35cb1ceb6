import { describe, expect, test } from "vitest";
import { type ApiResource, Catalog } from "../../src/kube/catalog.ts";
import { Kinds, type Resource } from "../../src/needs/kinds/kinds.ts";
import { repositoryOf } from "../go/support.ts";

const object = (name: string) =>
  `type ${name} struct {\n\tmetav1.TypeMeta\n\tmetav1.ObjectMeta \`json:"metadata"\`\n}\n`;
const meta = 'import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n';
const own = "example.com/app";

const files = {
  "go.mod": `module ${own}`,
  "apis/zoo/group.go": 'package zoo\nconst domain = "example.com"\nconst Name = "zoo." + domain',
  "apis/zoo/v1/register.go": `// +groupName=stale.example.com
package v1
import "${own}/apis/zoo"
var SchemeGroupVersion = schema.GroupVersion{Version: "v1", Group: zoo.Name}`,
  "apis/zoo/v1/types.go": `package v1
${meta}
// +kubebuilder:resource:shortName={m,ms},path=mice,scope="Cluster"

// Mouse squeaks.
${object("Mouse")}
type MouseList struct { Items []Mouse }
type MouseSpec struct {
	metav1.ObjectMeta
}
// +kubebuilder:object:root=true
${object("Pony")}
// +genclient
// +genclient:nonNamespaced
// +resourceName=geese
type Goose Pony
// +genclient
${object("Ox")}
${object("Cactus")}
type Pet = Pony
type Loop = Loop
type Circle Circle`,
  "apis/duck/v1/types.go": `// +groupName=duck.example.com\npackage v1\n${meta}${object("Shape")}`,
  "apply/zoo/v1/pony.go":
    'package v1\nfunc Pony() {\n\tb.WithKind("Pony")\n\tb.WithAPIVersion("zoo.example.com/v1")\n}',
  "clientset/clientset.go": `package clientset
import zoov1 "${own}/clientset/typed/zoo/v1"
type Interface interface {
	AnimalsV1() zoov1.AnimalsV1Interface
}`,
  "clientset/typed/zoo/v1/ox.go": `package v1
import api "${own}/apis/zoo/v1"
type OxesGetter interface { Oxes(namespace string) OxInterface }
type OxInterface interface { Get() *api.Ox }
var c = gentype.NewClientWithList[*api.Ox, *api.OxList](
	"oxen", nil)`,
  "install/crd.go": `package install
const crd = \`
kind: CustomResourceDefinition
metadata:
  name: {{ .name }}
spec:
  group: apps.acme.io
  names:${" "}
    kind: Pool
    plural: pools
  scope: Cluster
\``,
  "vendor/dep.io/api/v1/types.go": `// +groupName=dep.io\npackage v1\n${meta}// +genclient\n${object("Gadget")}`,
};

const crds: ApiResource[] = [
  { group: "zoo.example.com", kind: "Cactus", plural: "cacti", namespaced: false, subresources: [] },
];
const rules = [
  [["db.alpha.io", "store.beta.io"], ["clusters"]],
  [["lone.org"], ["widgets"]],
  [
    ["", "monitoring.coreos.com", "queue.gamma.io"],
    ["pods", "topics"],
  ],
  [["networking.istio.io"], ["gateways"]],
  [["scheduling.k8s.io"], ["novelties"]],
];
const mentioned = rules.flatMap(([groups, resources]) =>
  groups.flatMap((group) => resources.map((resource) => ({ group, resource }))),
);

const repository = repositoryOf(files);
const [from] = repository.modules;
const kinds = new Kinds(repository, {
  catalog: Catalog.builtin().with(crds),
  mayMention: () => true,
  mentioned: () => mentioned,
});

function show(resource: Resource | undefined) {
  if (!resource) return undefined;
  const scope = resource.namespaced === undefined ? "unknown" : resource.namespaced ? "namespaced" : "cluster";
  return `${resource.group}/${resource.plural} ${scope}`;
}

describe("a type", () => {
  test.each([
    [`${own}/apis/zoo/v1`, "Mouse", "zoo.example.com/mice cluster"],
    [`${own}/apis/zoo/v1`, "MouseList", "zoo.example.com/mice cluster"],
    [`${own}/apis/zoo/v1`, "Pony", "zoo.example.com/ponies namespaced"],
    [`${own}/apis/zoo/v1`, "Pet", "zoo.example.com/ponies namespaced"],
    [`${own}/apis/zoo/v1`, "Goose", "zoo.example.com/geese cluster"],
    [`${own}/apis/zoo/v1`, "Cactus", "zoo.example.com/cacti cluster"],
    [`${own}/apply/zoo/v1`, "PonyApplyConfiguration", "zoo.example.com/ponies unknown"],
    ["dep.io/api/v1", "Gadget", "dep.io/gadgets namespaced"],
    ["k8s.io/api/core/v1", "NodeList", "/nodes cluster"],
    ["k8s.io/api/events/v1", "Event", "events.k8s.io/events namespaced"],
    ["k8s.io/api/rbac/v1", "Role", "rbac.authorization.k8s.io/roles namespaced"],
    ["k8s.io/api/scheduling/v1alpha9", "Novelty", "scheduling.k8s.io/novelties unknown"],
    ["k8s.io/client-go/applyconfigurations/core/v1", "PodApplyConfiguration", "/pods namespaced"],
    ["github.com/openshift/api/config/v1", "Ingress", "config.openshift.io/ingresses cluster"],
    ["github.com/cert-manager/cert-manager/pkg/apis/acme/v1", "Order", "acme.cert-manager.io/orders namespaced"],
    ["sigs.k8s.io/gateway-api/apis/v1", "Gateway", "gateway.networking.k8s.io/gateways namespaced"],
    ["sigs.k8s.io/cluster-api/api/core/v1beta2", "Cluster", "cluster.x-k8s.io/clusters namespaced"],
    ["github.com/x/y/api/v1", "WidgetList", "lone.org/widgets unknown"],
    ["github.com/betalabs/operator/api/v1", "Cluster", "store.beta.io/clusters unknown"],
    ["github.com/x/y/api/v1", "Topic", "queue.gamma.io/topics unknown"],
  ])("%s.%s is %s", (path, name, expected) => {
    expect(show(kinds.ofType(path, name, from))).toBe(expected);
  });

  test.each([
    [`${own}/apis/zoo/v1`, "MouseSpec"],
    [`${own}/apis/zoo/v1`, "Loop"],
    [`${own}/apis/zoo/v1`, "Circle"],
    [`${own}/apis/duck/v1`, "Shape"],
    ["k8s.io/api/core/v1", "PodSpec"],
    ["k8s.io/api/core/v1", "ResourceList"],
    ["k8s.io/client-go/tools/clientcmd/api", "Cluster"],
    ["github.com/x/y/api/v1", "Cluster"],
    ["github.com/x/y/api/v1", "Cactus"],
    ["github.com/x/y/apis/apps/v1", "Deployment"],
    ["github.com/x/y/apis/networking/v1", "Gateway"],
    ["github.com/x/toolkit", "Widget"],
  ])("%s.%s is no known resource", (path, name) => {
    expect(kinds.ofType(path, name, from)).toBeUndefined();
  });
});

test.each([
  ["AppsV1", "Deployments", "k8s.io/client-go/kubernetes", "apps/deployments namespaced"],
  ["Core", "Endpoints", "k8s.io/client-go/informers", "/endpoints namespaced"],
  [undefined, "Leases", "k8s.io/client-go/kubernetes/typed/coordination/v1", "coordination.k8s.io/leases namespaced"],
  ["StorageV1", "CSINodes", undefined, "storage.k8s.io/csinodes cluster"],
  ["AnimalsV1", "Oxes", `${own}/clientset`, "zoo.example.com/oxen namespaced"],
  [undefined, "Oxes", `${own}/clientset/typed/zoo/v1`, "zoo.example.com/oxen namespaced"],
  ["Apps", "Pools", "github.com/acmeio/api/informers", "apps.acme.io/pools cluster"],
  ["AppsV1", "Deployments", "github.com/acmeio/api/clientset", "apps.acme.io/deployments unknown"],
  ["AppsV1", "Deployments", "github.com/other/api/clientset", undefined],
  ["MetricsV1beta1", "NodeMetricses", "k8s.io/metrics/pkg/client/clientset/versioned", "metrics.k8s.io/nodes cluster"],
  ["ServingV1", "Services", "knative.dev/serving/pkg/client/clientset", "serving.knative.dev/services namespaced"],
  ["CoreV1", "RESTClient", "k8s.io/client-go/kubernetes", undefined],
])("the clientset chain %s().%s of %s", (group, plural, hint, expected) => {
  expect(show(kinds.ofClientset(group, plural, hint, from))).toBe(expected);
});

test("kinds and plurals", () => {
  expect(show(kinds.ofKind(undefined, "Deployment"))).toBe("apps/deployments namespaced");
  expect(show(kinds.ofKind("", "SecretList"))).toBe("/secrets namespaced");
  expect(show(kinds.ofKind("new.io", "PolicyList"))).toBe("new.io/policies unknown");
  expect(show(kinds.ofPlural(undefined, "widgets"))).toBe("lone.org/widgets unknown");
  expect(show(kinds.ofPlural("kueue.x-k8s.io", "clusterqueues"))).toBe("kueue.x-k8s.io/clusterqueues cluster");
  expect(kinds.ofKind("new.io", "Redis")).toBeUndefined();
  expect(kinds.ofKind("apps", "Pod")).toBeUndefined();
  expect(kinds.ofKind(undefined, "Event")).toBeUndefined();
  expect(kinds.ofPlural(undefined, "clusters")).toBeUndefined();
});

test("packages", () => {
  const paths = ["k8s.io/api/core/v1", "github.com/openshift/api/route/v1", "gamma.io/x/apis/queue/v1", "fmt"];
  expect(paths.map((path) => kinds.ofPackage(path, from))).toEqual([
    "",
    "route.openshift.io",
    "queue.gamma.io",
    undefined,
  ]);
  const apiPackages = repository.packages().filter((pkg) => kinds.isApiPackage(pkg));
  expect(apiPackages.map(({ path }) => path)).toEqual(["apis/duck/v1", "apis/zoo/v1"]);
});
