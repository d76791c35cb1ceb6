// Puts operators and their objects on a real control plane. There is no kubelet, so a loop here plays each pod.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { stuck } from "../../src/commands/stuck.ts";
import { formatStuck } from "../../src/report/stuck.ts";
import { waitFor } from "../support/control-plane.mjs";
import { run } from "../support/project.ts";

export const RBAC = "/apis/rbac.authorization.k8s.io/v1";
export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
export const WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";

/** Many cases wait at once, so each asks seldom. */
export function until(what, probe) {
  return waitFor(what, async () => (await probe()) || sleep(400), 240);
}

export function podSpec(container = {}, rest = {}) {
  return { containers: [{ name: "main", image: "example.com/app:1", ...container }], ...rest };
}

export class Stage {
  running = true;

  constructor(plane) {
    this.plane = plane;
  }

  async send(method, path, body = undefined) {
    const answer = await this.plane.request(method, path, { body });
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.body.message}`);
    return answer.body;
  }

  create(path, name, rest = {}) {
    return this.send("POST", path, { ...rest, metadata: { name, ...rest.metadata } });
  }

  async exists(path) {
    return (await this.plane.request("GET", path)).status !== 404;
  }

  gone(path) {
    return until(`${path} to go`, async () => !(await this.exists(path)));
  }

  async namespace(name) {
    await this.create("/api/v1/namespaces", name);
    await until("the default account", () => this.exists(`/api/v1/namespaces/${name}/serviceaccounts/default`));
    return `/api/v1/namespaces/${name}`;
  }

  /** Deletes a namespace, and waits until its controller has had a go at it. */
  async terminate(name) {
    const path = `/api/v1/namespaces/${name}`;
    await this.send("DELETE", path);
    return until("conditions", async () => (await this.send("GET", path)).status.conditions);
  }

  /** Defines `widgets.NAME.test`, and returns how to make one that has the finalizer `NAME.test/cleanup`. */
  async widgets(name, spec = {}) {
    const group = `${name}.test`;
    const schema = { openAPIV3Schema: { type: "object" } };
    const versions = [{ name: "v1", served: true, storage: true, schema }];
    const names = { kind: "Widget", plural: "widgets" };
    await this.create(CRDS, `widgets.${group}`, { spec: { group, names, scope: "Namespaced", versions, ...spec } });
    await until("the CRD", () => this.exists(`/apis/${group}/v1/widgets`));
    return async (namespace, widget = "first", metadata = {}) => {
      const path = `/apis/${group}/v1/namespaces/${namespace}/widgets`;
      await this.create(`${path}?fieldManager=${name}-operator`, widget, {
        apiVersion: `${group}/v1`,
        kind: "Widget",
        metadata: { finalizers: [`${group}/cleanup`], ...metadata },
      });
      return `${path}/${widget}`;
    };
  }

  deployment(namespace, name, spec, replicas = 1) {
    const labels = { app: name };
    return this.create(`/apis/apps/v1/namespaces/${namespace}/deployments`, name, {
      spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    });
  }

  /** Binds a new ClusterRole to an account: within `namespace` if that is given, else everywhere. */
  async grant(name, account, rules, namespace = undefined) {
    await this.create(`${RBAC}/clusterroles`, name, { rules });
    await this.create(
      namespace ? `${RBAC}/namespaces/${namespace}/rolebindings` : `${RBAC}/clusterrolebindings`,
      name,
      {
        roleRef: { kind: "ClusterRole", name },
        subjects: [{ kind: "ServiceAccount", ...account }],
      },
    );
  }

  /** Runs `NAME-operator` in `NAME-system`. It removes its finalizer with its own token, unless it is `idle`. */
  async operator(name, { boundIn = undefined, idle = false } = {}) {
    const [namespace, app] = [`${name}-system`, `${name}-operator`];
    const home = await this.namespace(namespace);
    await this.create(`${home}/serviceaccounts`, app);
    const rules = [{ apiGroups: [`${name}.test`], resources: ["widgets"], verbs: ["get", "list", "watch", "patch"] }];
    await this.grant(app, { name: app, namespace }, rules, boundIn);
    await this.deployment(namespace, app, podSpec({}, { serviceAccountName: app }));

    const path = `/apis/apps/v1/namespaces/${namespace}/deployments/${app}`;
    const tokens = new Map();
    const playPods = async () => {
      const pods = (await this.send("GET", `${home}/pods`)).items;
      for (const { metadata } of pods.filter((pod) => !tokens.has(pod.metadata.uid))) {
        tokens.set(metadata.uid, await this.plane.tokenFor(namespace, app));
        const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
        await this.send("PATCH", `${home}/pods/${metadata.name}/status`, { status });
      }
      for (const pod of idle ? [] : pods) await this.finalizeWidgets(name, tokens.get(pod.metadata.uid));
    };
    (async () => {
      // A pod may go while it is being played.
      for (; this.running; await sleep(1000)) await playPods().catch(() => {});
    })();
    await until(app, async () => (await this.send("GET", path)).status.readyReplicas);
    return { path, account: `${home}/serviceaccounts/${app}` };
  }

  async finalizeWidgets(name, token) {
    const { items } = await this.send("GET", `/apis/${name}.test/v1/widgets`);
    for (const { metadata } of items.filter((widget) => widget.metadata.deletionTimestamp)) {
      const path = `/apis/${name}.test/v1/namespaces/${metadata.namespace}/widgets/${metadata.name}`;
      await this.plane.request("PATCH", path, { token, body: { metadata: { finalizers: null } } });
    }
  }

  /** A fail-closed webhook for one group's widgets. */
  webhook(name, operation, clientConfig, rest = {}) {
    const rules = [
      { apiGroups: [`${name}.test`], apiVersions: ["*"], resources: ["widgets"], operations: [operation] },
    ];
    const webhook = { name: `check.${name}.test`, rules, clientConfig, sideEffects: "None", ...rest };
    return this.create(WEBHOOKS, name, { webhooks: [{ ...webhook, admissionReviewVersions: ["v1"] }] });
  }

  stuck(...args) {
    return run(["stuck", "--kubeconfig", this.plane.kubeconfig, ...args]);
  }

  /** The same report through the library, which saves a start of the command. */
  async explain(target, options = {}) {
    return formatStuck(await stuck({ kubeconfig: this.plane.kubeconfig, target, ...options }));
  }

  /** Pastes into a shell what the report printed under its steps of these risks, or what undoes them. */
  async paste(report, risks, { undo = false } = {}) {
    const steps = report.split("\n\n").filter((section) => risks.includes(/^\d+\. (\w+)/.exec(section)?.[1]));
    const commands = steps.flatMap((step) => step.split("Undo this")[undo ? 1 : 0]?.match(/^ {5}kubectl .*/gm) ?? []);
    if (commands.length === 0) throw new Error(`There is nothing to paste in:\n${report}`);
    const env = { ...process.env, KUBECONFIG: this.plane.kubeconfig, KUBECACHEDIR: join(this.plane.folder, "cache") };
    await promisify(execFile)("sh", ["-ec", commands.join("\n")], { env, cwd: this.plane.folder });
  }
}

/** The causes that a text report names, in order. */
export function causesIn(report) {
  return [...report.matchAll(/─ ([a-z-]+) {2}/g)].map(([, kind]) => kind);
}

export function risksIn(report) {
  return [...report.matchAll(/^\d+\. (\w+)/gm)].map(([, risk]) => risk);
}
