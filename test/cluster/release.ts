// Installs a teardown rule's example with the real Helm. There is no kubelet, so the test plays the controller.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { teardownProject } from "../rules/pages.ts";
import { makeProject } from "../support/project.ts";
import { until } from "./stage.ts";

export class Release {
  /** Each release has its own API group, namespaces and cluster-wide names, so that all can run at once. */
  constructor(stage, name, files) {
    Object.assign(this, { stage, name, files, group: `${name}.test`, shop: `${name}-shop` });
    this.finalizer = `${this.group}/cleanup`;
  }

  async install() {
    await Promise.all([this.stage.namespace(this.name), this.stage.namespace(this.shop)]);
    const isCrd = ([, text]) => text.includes("CustomResourceDefinition");
    // Helm cannot make an object in the same step as its CRD.
    const crds = Object.fromEntries(Object.entries(this.files).filter(isCrd));
    await this.helm(
      "install",
      this.name,
      this.chart({ "chart/Chart.yaml": teardownProject["chart/Chart.yaml"], ...crds }),
    );
    await until("the CRD", () => this.stage.exists(`/apis/${this.group}/v1/widgets`));
    await this.helm("upgrade", this.name, this.chart(this.files));
    this.token = await this.stage.plane.tokenFor(this.name, this.name);
    await until("the controller's pod", () => this.isRunning());
    return this;
  }

  chart(files) {
    const renamed = (text) =>
      text
        .replaceAll("example.com", this.group)
        .replace(/\boperator\b/g, this.name)
        .replace(/\bshop\b/g, this.shop)
        .replace("post-install", "post-upgrade");
    return join(
      makeProject(Object.fromEntries(Object.entries(files).map(([file, text]) => [file, renamed(text)]))),
      "chart",
    );
  }

  helm(...args) {
    const { kubeconfig, folder } = this.stage.plane;
    const env = { PATH: process.env.PATH, HOME: join(folder, this.name) };
    return promisify(execFile)("helm", [...args, "--kubeconfig", kubeconfig, "-n", this.name], { env });
  }

  async uninstall() {
    await this.helm("uninstall", this.name);
    await until("the controller's pod to go", async () => !(await this.isRunning()));
  }

  async pods(selector) {
    return (await this.stage.send("GET", `/api/v1/namespaces/${this.name}/pods?labelSelector=${selector}`)).items;
  }

  async isRunning() {
    return (await this.pods(`app=${this.name}`)).length > 0;
  }

  path(namespace = this.shop, plural = "widgets") {
    return `/apis/${this.group}/v1/namespaces/${namespace}/${plural}/first`;
  }

  /** Makes an object as it is once the controller has seen it. */
  async finalized(namespace = this.shop, kind = "Widget") {
    const path = this.path(namespace, `${kind.toLowerCase()}s`);
    const metadata = { finalizers: [this.finalizer] };
    await this.stage.create(path.replace(/\/first$/, ""), "first", { apiVersion: `${this.group}/v1`, kind, metadata });
    return path;
  }

  /** A request by the controller, with its own token. Gives the status, or "no pod". */
  async send(method, path, body = undefined) {
    if (!(await this.isRunning())) return "no pod";
    return (await this.stage.plane.request(method, path, { token: this.token, body })).status;
  }

  /** Saves the object without this finalizer, as `cleanUp` does. */
  async release(path, finalizer = this.finalizer) {
    const object = await this.stage.send("GET", path);
    object.metadata.finalizers = object.metadata.finalizers.filter((one) => one !== finalizer);
    return this.send("PUT", path, object);
  }

  async stateOf(path) {
    const { status, body } = await this.stage.plane.request("GET", path);
    return status === 404 ? "gone" : body.metadata.deletionTimestamp ? "terminating" : "alive";
  }
}
