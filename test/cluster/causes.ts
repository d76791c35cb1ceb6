// Each case gets something stuck for real, asks why, and pastes the printed steps.
import { expect, test } from "vitest";
import { startServer } from "./proxy.ts";
import { CRDS, causesIn, podSpec, RBAC, risksIn, until, WEBHOOKS } from "./stage.ts";

const SAFE = ["inspect", "repair", "bypass"];
const ALL = [...SAFE, "force"];

/** The report without what changes from run to run. */
function steady(report) {
  return report.replace(/--kubeconfig=\S+ /g, "").replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, "TIME");
}

async function closedPortUrl() {
  const server = await startServer(() => undefined);
  await server.close();
  return server.url.replace("http:", "https:");
}

export function causeCases(stage) {
  test("the controller is gone", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("gone"), stage.widgets("gone")]);
    await widget("gone");
    await widget("gone", "second");
    await stage.terminate("gone");

    const { status, stdout } = await stage.stuck("namespace/gone");
    expect(status).toBe(1);
    expect(steady(stdout)).toBe(`namespaces/gone  terminating since TIME
├─ condition: Some resources are remaining: widgets.gone.test has 2 resource instances
├─ condition: Some content in the namespace has finalizers remaining: gone.test/cleanup in 2 resource instances
└─ finalizer kubernetes  Kubernetes removes it by itself
   └─ widgets.gone.test/first, second  terminating since TIME
      └─ finalizer gone.test/cleanup
         ├─ set by gone-operator
         └─ controller-gone  the controller is gone: no workload in this cluster looks like it

Steps, safest first. Stop as soon as the objects go.

1. repair  Run the controller of gone.test/cleanup again, in a namespace that stays, and let it clean up

2. force  Remove gone.test/cleanup from widgets.gone.test yourself
     kubectl -n gone patch widgets.gone.test/first widgets.gone.test/second --type=json -p '[{"op":"test","path":"/metadata/finalizers/0","value":"gone.test/cleanup"},{"op":"remove","path":"/metadata/finalizers/0"}]'
   The cleanup never runs. What the controller made for these objects stays, without an owner: cloud resources, data, and objects in other namespaces.

namespaces/gone is still terminating.
`);
    await stage.paste(stdout, ALL);
    await stage.gone(namespace);
  });

  test("its binding went first", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("unbound"), stage.widgets("unbound")]);
    await stage.operator("unbound", { boundIn: "unbound" });
    await widget("unbound");
    // The namespace controller deletes the binding and the widget in any order. This is the order that sticks.
    await stage.send("DELETE", `${RBAC}/namespaces/unbound/rolebindings/unbound-operator`);
    await stage.terminate("unbound");

    const { stdout } = await stage.stuck("ns/unbound");
    expect(causesIn(stdout)).toEqual(["binding-gone"]);
    expect(stdout).toContain("controller deployments.apps/unbound-operator in unbound-system, as unbound-operator");
    expect(risksIn(stdout)).toEqual(["repair", "force"]);
    await stage.paste(stdout, SAFE);
    await stage.gone(namespace);

    await stage.paste(stdout, SAFE, { undo: true });
    const { items } = await stage.send("GET", `${RBAC}/clusterrolebindings`);
    expect(JSON.stringify(items)).not.toContain("unbound-operator");
  });

  test("its role went first, in a namespace that stays", async () => {
    const [, widget] = await Promise.all([stage.namespace("roleless"), stage.widgets("roleless")]);
    await stage.operator("roleless", { boundIn: "roleless" });
    const path = await widget("roleless");
    await stage.send("DELETE", `${RBAC}/clusterroles/roleless-operator`);
    await stage.send("DELETE", path);

    const stdout = await stage.explain("widgets.roleless.test/first", { namespace: "roleless" });
    expect(stdout).toContain("RoleBinding roleless-operator names ClusterRole roleless-operator, which is gone");
    expect(stdout).toContain("-n roleless create rolebinding");
    await stage.paste(stdout, SAFE);
    await stage.gone(path);
  });

  test("its service account went first", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("nameless"), stage.widgets("nameless")]);
    const { account } = await stage.operator("nameless");
    await widget("nameless");
    await stage.send("DELETE", account);
    await stage.terminate("nameless");

    const { stdout } = await stage.stuck("Namespace/nameless");
    expect(causesIn(stdout)).toEqual(["account-gone"]);
    await stage.paste(stdout, SAFE);
    await stage.gone(namespace);
  });

  test("a dead webhook blocks the update", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("hooked"), stage.widgets("hooked")]);
    await stage.operator("hooked");
    await widget("hooked");
    await stage.webhook("hooked", "UPDATE", { service: { namespace: "hooked-system", name: "absent" } });
    await stage.terminate("hooked");

    const { stdout } = await stage.stuck("namespace/hooked");
    expect(causesIn(stdout)).toEqual(["dead-webhook"]);
    expect(stdout).toContain("blocks every update: its Service hooked-system/absent does not exist");
    await stage.paste(stdout, SAFE);
    await stage.gone(namespace);

    await stage.paste(stdout, SAFE, { undo: true });
    expect((await stage.send("GET", `${WEBHOOKS}/hooked`)).webhooks[0].failurePolicy).toBe("Fail");
  });

  test("a pod holds everything while the conditions say that all is well", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("podded"), stage.widgets("podded")]);
    await widget("podded");
    await stage.create(`${namespace}/pods`, "web", { metadata: { finalizers: ["drain.test/pod"] }, spec: podSpec() });
    const conditions = await stage.terminate("podded");
    expect(conditions.map(({ status }) => status)).toEqual(Array(5).fill("False"));

    const { stdout } = await stage.stuck("namespace/podded");
    expect(causesIn(stdout)).toEqual(["pod-holds-namespace", "controller-gone", "controller-gone"]);
    expect(stdout).toContain("although the namespace's conditions say that all is well");
    expect(stdout).toContain("widgets.podded.test/first  not yet deleted");
    await stage.paste(stdout, ALL);
    await stage.gone(namespace);
  });

  test("a dead webhook blocks the delete", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("kept"), stage.widgets("kept")]);
    await widget("kept", "first", { finalizers: [] });
    await stage.webhook("kept", "DELETE", { url: await closedPortUrl() });
    await stage.terminate("kept");

    const stdout = await stage.explain("namespace/kept");
    expect(causesIn(stdout)).toEqual(["dead-webhook"]);
    expect(risksIn(stdout)).toEqual(["repair", "bypass"]);
    await stage.paste(stdout, SAFE);
    await stage.gone(namespace);
  });

  test("a dead conversion webhook blocks the list", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("converted"), stage.widgets("converted")]);
    await widget("converted", "first", { finalizers: [] });
    const { spec } = await stage.send("GET", `${CRDS}/widgets.converted.test`);
    const clientConfig = { service: { namespace: "converted", name: "absent" } };
    await stage.send("PATCH", `${CRDS}/widgets.converted.test`, {
      spec: {
        versions: [...spec.versions, { ...spec.versions[0], name: "v2", storage: false }],
        conversion: { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } },
      },
    });
    await stage.terminate("converted");

    const stdout = await stage.explain("namespace/converted");
    expect(causesIn(stdout)).toEqual(["dead-conversion-webhook"]);
    await stage.paste(stdout, ALL);
    await stage.gone(namespace);
  });

  test("a third party's finalizer is in the namespace's spec", async () => {
    await stage.create("/api/v1/namespaces", "claimed", { spec: { finalizers: ["platform.test/origin"] } });
    await stage.terminate("claimed");
    const path = "/api/v1/namespaces/claimed";
    await until("its contents", async () => (await stage.send("GET", path)).spec.finalizers.length === 1);

    const stdout = await stage.explain("namespace/claimed");
    expect(causesIn(stdout)).toEqual(["controller-gone"]);
    await stage.paste(stdout, ALL);
    await stage.gone(path);
  });

  test("a pod's node is lost", async () => {
    const namespace = await stage.namespace("stranded");
    await stage.create("/api/v1/nodes", "lost");
    const spec = podSpec({}, { nodeName: "lost", terminationGracePeriodSeconds: 1 });
    await stage.create(`${namespace}/pods`, "web", { spec });
    await stage.terminate("stranded");

    const stdout = await until("the grace period to end", async () => {
      const stdout = await stage.explain("namespace/stranded");
      return stdout.includes("its node lost is not ready") && stdout;
    });
    expect(causesIn(stdout)).toEqual(["pod-holds-namespace", "pod-not-stopped"]);
    await stage.paste(stdout, ALL);
    await stage.gone(namespace);
  });

  test("a CRD waits for instances whose controller is scaled to zero", async () => {
    const widget = await stage.widgets("paused");
    const { path } = await stage.operator("paused");
    await widget("default");
    await stage.send("PATCH", path, { spec: { replicas: 0 } });
    await until("the pod to go", async () => !(await stage.send("GET", path)).status.replicas);
    await stage.send("DELETE", `${CRDS}/widgets.paused.test`);

    const stdout = await stage.explain("crd/widgets.paused.test");
    expect(causesIn(stdout)).toEqual(["controller-gone"]);
    expect(stdout).toContain("widgets.paused.test/first in default");
    await stage.paste(stdout, SAFE);
    await stage.gone(`${CRDS}/widgets.paused.test`);
  });

  test("a running controller is blamed only while no webhook is known to be dead", async () => {
    const widget = await stage.widgets("idle");
    await stage.operator("idle", { idle: true });
    await stage.send("DELETE", await widget("default"));
    const causes = async () => causesIn(await stage.explain("widget.idle.test/first"));
    const change = async (clientConfig, rest = {}) => {
      await stage.plane.request("DELETE", `${WEBHOOKS}/idle`);
      await stage.webhook("idle", "UPDATE", clientConfig, rest);
    };
    // Headless, so that the API server has no address to call.
    await stage.create("/api/v1/namespaces/idle-system/services", "empty", { spec: { clusterIP: "None" } });
    const service = { namespace: "idle-system", name: "empty" };

    await change({ service }, { namespaceSelector: { matchLabels: { other: "yes" } } });
    expect(await causes()).toEqual(["controller-failing"]);
    await change({ service });
    expect(await causes()).toEqual(["dead-webhook"]);
    await change({ url: await closedPortUrl() });
    const stdout = await stage.explain("widget.idle.test/first");
    expect(causesIn(stdout)).toEqual(["unverified-webhook", "controller-failing"]);
    await expect(stage.paste(stdout, ["inspect"])).rejects.toThrow("failed calling webhook");
  });

  test("an owner waits for a dependent whose name is shell syntax", async () => {
    await stage.namespace("owned");
    const roles = `${RBAC}/namespaces/owned/roles`;
    const { metadata: owner } = await stage.create(roles, "owner");
    const reference = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", name: "owner", uid: owner.uid };
    await stage.create(roles, `--all it's $(false) "x"; *!`, {
      metadata: { finalizers: ["a.test/x", "b.test/y"], ownerReferences: [{ ...reference, blockOwnerDeletion: true }] },
    });
    await stage.create(roles, "bystander");
    await stage.send("DELETE", `${roles}/owner`, { propagationPolicy: "Foreground" });

    const { stdout } = await stage.stuck("-n", "owned", "--older-than", "0");
    expect(stdout).toMatch(/^roles.rbac.authorization.k8s.io\/owner in owned.*\n└─ finalizer foregroundDeletion/);
    expect(stdout).toContain("1 object is stuck.");
    await stage.paste(stdout, ALL);
    await stage.gone(`${roles}/owner`);
    expect(await stage.exists(`${roles}/bystander`)).toBe(true);
  });

  test("the namespace was forced away from under an object", async () => {
    const [namespace, widget] = await Promise.all([stage.namespace("forced"), stage.widgets("forced")]);
    const path = await widget("forced");
    await stage.terminate("forced");
    await stage.send("PUT", `${namespace}/finalize`, { metadata: { name: "forced" }, spec: { finalizers: [] } });
    await stage.gone(namespace);

    const stdout = await stage.explain("widgets.v1.forced.test/first", { namespace: "forced" });
    expect(causesIn(stdout)).toEqual(["namespace-gone", "controller-gone"]);
    await stage.paste(stdout, ALL);
    await stage.gone(path);
  });

  test("a claim is in use", async () => {
    const namespace = await stage.namespace("mounted");
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    await stage.create(`${namespace}/persistentvolumeclaims`, "data", { spec });
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
    await stage.create("/api/v1/nodes", "busy");
    await stage.create(`${namespace}/pods`, "db", { spec: podSpec({}, { volumes, nodeName: "busy" }) });
    await stage.send("DELETE", `${namespace}/persistentvolumeclaims/data`);

    const stdout = await stage.explain("pvc/data", { namespace: "mounted" });
    expect(stdout).toContain("in-use  pod db mounts it");
    expect(risksIn(stdout)).toEqual(["bypass"]);
  });
}

export function discoveryCase(stage) {
  test("an unavailable APIService blocks discovery", async () => {
    const namespace = await stage.namespace("empty");
    const apiServices = "/apis/apiregistration.k8s.io/v1/apiservices";
    const service = { namespace: "default", name: "absent" };
    await stage.create(apiServices, "v1.absent.test", {
      spec: { group: "absent.test", version: "v1", service, groupPriorityMinimum: 100, versionPriority: 1 },
    });
    await stage.terminate("empty");

    const { stdout } = await stage.stuck("namespace/empty");
    expect(causesIn(stdout)).toEqual(["unavailable-apiservice"]);
    expect(stdout).toContain('service/absent in "default" is not present');
    expect(stdout).toContain("absent.test/v1: its server does not answer");
    await stage.paste(stdout, SAFE);
    await stage.gone(namespace);
  });
}
