// A throwaway Kubernetes control plane on loopback: real etcd and kube-apiserver, with no kubelet or scheduler.
import { execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request as httpsRequest } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import semver from "semver";
import "./programs.mjs";

/** What `startControlPlane` and `kubectl` run. Add "kube-controller-manager" when asking for it. */
export const controlPlanePrograms = ["etcd", "kube-apiserver", "kubectl"];

/** Polls until `probe` returns something truthy, and returns that. */
export async function waitFor(what, probe, seconds = 120) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(100);
  }
}

/**
 * Starts a control plane. Call `stop()` when done.
 * - `controllerManager`: also run role aggregation, garbage collection, namespace deletion and the rest.
 * - `admissionPlugins`: added to the server's defaults.
 * - `flags`: more flags for kube-apiserver.
 * - `audit`: true to log every request's metadata to `auditLog`, or a list of audit policy rules.
 */
export async function startControlPlane({
  controllerManager = false,
  admissionPlugins = ["OwnerReferencesPermissionEnforcement", "NodeRestriction"],
  flags = [],
  audit = false,
} = {}) {
  const plane = new ControlPlane();
  try {
    await plane.startApiServer(admissionPlugins, audit, flags);
    if (controllerManager) await plane.startControllerManager();
  } catch (error) {
    await plane.stop();
    throw error;
  }
  return plane;
}

class ControlPlane {
  folder = mkdtempSync(join(tmpdir(), "control-plane-"));
  /** kube-apiserver makes its own certificate, and writes the authority into the same file. */
  caFile = join(this.folder, "apiserver.crt");
  auditLog = join(this.folder, "audit.log");
  adminToken = randomUUID();
  /** The server's URL. */
  server = "";
  /** The path of the administrator's kubeconfig. */
  kubeconfig = "";

  #managerToken = randomUUID();
  #signingKey = join(this.folder, "service-account.key");
  #agent = new Agent({ keepAlive: true });
  #children = [];
  #killAll = () => {
    for (const child of this.#children) child.kill("SIGKILL");
  };

  /** One request, as the administrator unless `token` says otherwise. A JSON answer's `body` is parsed. */
  async request(method, path, { body, token = this.adminToken, headers } = {}) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const payload = typeof body === "object" ? JSON.stringify(body) : (body ?? "");
    const outgoing = httpsRequest(this.server + path, {
      method,
      agent: this.#agent,
      ca: readFileSync(this.caFile),
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": type,
        "content-length": Buffer.byteLength(payload),
        ...headers,
      },
    });
    const [response] = await once(outgoing.end(payload), "response").catch((error) => {
      if (outgoing.reusedSocket && ["ECONNRESET", "EPIPE"].includes(error.code)) return [];
      throw error;
    });
    // The server closes idle connections, which goes unnoticed while this process waits for a compiler.
    if (!response) return this.request(method, path, { body, token, headers });
    const answer = await text(response);
    const isJson = answer !== "" && response.headers["content-type"]?.startsWith("application/json");
    return { status: response.statusCode, body: isJson ? JSON.parse(answer) : answer };
  }

  /** Runs kubectl as the administrator and returns its output. Throws if it fails. */
  kubectl(args, input = "") {
    const settings = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${join(this.folder, "kubectl-cache")}`];
    return execFileSync("kubectl", [...settings, ...args], { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1e9 });
  }

  /** A token for a service account, which is created if it is absent. Its namespace must exist. */
  async tokenFor(namespace, name) {
    const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
    await this.request("POST", accounts, { body: { metadata: { name } } });
    const { status, body } = await this.request("POST", `${accounts}/${name}/token`, { body: { spec: {} } });
    if (status !== 201) throw new Error(`No token for ${namespace}/${name}: ${body.message}`);
    return body.status.token;
  }

  /** Writes a kubeconfig that presents the token, and returns its path. */
  kubeconfigFor(token, namespace = undefined) {
    return this.#write(`${randomUUID()}.kubeconfig`, {
      apiVersion: "v1",
      kind: "Config",
      clusters: [{ name: "local", cluster: { server: this.server, "certificate-authority": this.caFile } }],
      users: [{ name: "local", user: { token } }],
      contexts: [{ name: "local", context: { cluster: "local", user: "local", namespace } }],
      "current-context": "local",
    });
  }

  async stop() {
    const running = this.#children.filter(isRunning);
    this.#agent.destroy();
    this.#killAll();
    process.off("exit", this.#killAll);
    await Promise.all(running.map((child) => once(child, "exit")));
    rmSync(this.folder, { recursive: true, force: true });
  }

  async startApiServer(admissionPlugins, audit, flags) {
    process.on("exit", this.#killAll);
    const [clientPort, peerPort, apiPort] = await freePorts(3);
    const [etcd, peer] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
    this.server = `https://127.0.0.1:${apiPort}`;
    this.kubeconfig = this.kubeconfigFor(this.adminToken);

    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(this.#signingKey, privateKey.export({ type: "sec1", format: "pem" }));
    const users = [
      `${this.adminToken},admin,admin,system:masters`,
      `${this.#managerToken},system:kube-controller-manager,controller-manager`,
    ];

    this.#spawn("etcd", [
      `--data-dir=${join(this.folder, "etcd")}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
    ]);
    this.#spawn("kube-apiserver", [
      `--etcd-servers=${etcd}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      // The default reconciler rejects a loopback address.
      "--endpoint-reconciler-type=none",
      `--secure-port=${apiPort}`,
      `--cert-dir=${this.folder}`,
      `--token-auth-file=${this.#write("tokens.csv", users.join("\n"))}`,
      `--service-account-issuer=${this.server}`,
      `--service-account-key-file=${this.#signingKey}`,
      `--service-account-signing-key-file=${this.#signingKey}`,
      "--service-cluster-ip-range=10.0.0.0/16",
      "--kubelet-preferred-address-types=InternalIP",
      "--allow-privileged",
      "--authorization-mode=Node,RBAC",
      `--enable-admission-plugins=${admissionPlugins.join(",")}`,
      ...(etcdReportsProgress() ? [] : ["--feature-gates=WatchList=false"]),
      ...(audit ? this.#auditFlags(audit === true ? [{ level: "Metadata" }] : audit) : []),
      ...flags,
    ]);
    await this.#waitForPaths(["/readyz", "/api/v1/namespaces/default"]);
  }

  async startControllerManager() {
    this.#spawn("kube-controller-manager", [
      `--kubeconfig=${this.kubeconfigFor(this.#managerToken)}`,
      "--bind-address=127.0.0.1",
      "--secure-port=0",
      "--leader-elect=false",
      "--use-service-account-credentials",
      `--service-account-private-key-file=${this.#signingKey}`,
      `--root-ca-file=${this.caFile}`,
      `--flex-volume-plugin-dir=${join(this.folder, "flexvolume")}`,
    ]);
    // Each controller's account appears when the controller starts.
    const controllers = ["namespace-controller", "generic-garbage-collector", "clusterrole-aggregation-controller"];
    await this.#waitForPaths([
      "/api/v1/namespaces/default/serviceaccounts/default",
      ...controllers.map((name) => `/api/v1/namespaces/kube-system/serviceaccounts/${name}`),
    ]);
  }

  #auditFlags(rules) {
    const policy = this.#write("audit-policy.json", { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules });
    return [`--audit-policy-file=${policy}`, `--audit-log-path=${this.auditLog}`, "--audit-log-maxsize=1000"];
  }

  #write(name, content) {
    const path = join(this.folder, name);
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  #spawn(program, args) {
    const log = openSync(join(this.folder, `${program}.log`), "w");
    // A bare environment, so that no proxy, KUBECONFIG or ETCD_ setting of the user's reaches the servers.
    const child = spawn(program, args, { env: { PATH: process.env.PATH }, stdio: ["ignore", log, log] });
    // A failure to start shows in #waitForPaths.
    this.#children.push(child.on("error", () => {}));
    closeSync(log);
  }

  async #waitForPaths(paths) {
    for (const path of paths) {
      await waitFor(path, async () => {
        const ended = this.#children.find((child) => !isRunning(child));
        if (ended) {
          const log = readFileSync(join(this.folder, `${ended.spawnfile}.log`), "utf8");
          throw new Error(`${ended.spawnfile} is not running.\n${log.slice(-2000)}`);
        }
        const response = await this.request("GET", path).catch(() => undefined);
        return response?.status === 200;
      });
    }
  }
}

const isRunning = (child) => child.pid !== undefined && child.exitCode === null && child.signalCode === null;

/** Holds all the ports at once, so that they differ. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Streaming lists fail on an etcd that cannot report a watch's progress. */
function etcdReportsProgress() {
  const version = semver.coerce(execFileSync("etcd", ["--version"], { encoding: "utf8" }));
  return semver.satisfies(version, "~3.4.31 || >=3.5.13");
}
