import { existsSync, readFileSync } from "node:fs";
import { type Agent, validateHeaderValue } from "node:http";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createSecureContext } from "node:tls";
import type { KubeConfig } from "@kubernetes/client-node";
import { load, YAMLException } from "js-yaml";
import { isRecord, listAt, textAt, valueAt } from "../kube/object.ts";
import type { ConnectionOptions } from "../model/connection.ts";
import { InputError, messageOf } from "../model/error.ts";

/** A server, with what it takes to be let in. */
export interface Connection {
  server: string;
  /** The context's namespace. */
  namespace: string;
  /** Credentials, TLS and proxy. */
  request: RequestOptions & { agent: Agent };
}

/** Reads the kubeconfig as kubectl would, and runs its credential plugin, once. */
export async function connect(options: ConnectionOptions): Promise<Connection> {
  const files = kubeconfigFiles(options.kubeconfig);
  const config = await loadConfig(files);
  const source = files.join(", ") || "the pod's service account";

  const name = options.context ?? config.currentContext;
  if (!name) throw new InputError(`${source}: there is no current context. Choose one with --context.`);
  config.setCurrentContext(name);
  const context = config.getContextObject(name);
  if (!context) throw new InputError(`${source}: there is no context "${name}".`);
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new InputError(`${source}: there is no cluster "${context.cluster}".`);
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new InputError(`${source}: the server of cluster "${cluster.name}" is not an http or https URL.`);
  }
  // The client wants this set for plain HTTP, which `kubectl proxy` serves, and applies no TLS setting without a user.
  if (cluster.server.startsWith("http:")) Object.assign(cluster, { skipTLSVerify: true });
  if (!config.getCurrentUser()) config.addUser({ name: context.user });

  const request: RequestOptions = {};
  try {
    await config.applyToHTTPSOptions(request);
    // A broken key or token would otherwise surface in the first request, far from its cause.
    createSecureContext({ cert: request.cert, key: request.key });
    for (const [header, value] of Object.entries(request.headers ?? {})) validateHeaderValue(header, String(value));
  } catch (error) {
    // A parser's message would quote the plugin's output, which may be a token.
    const cause = error instanceof SyntaxError ? "its plugin did not print JSON" : messageOf(error).trim();
    throw new InputError(`${source}: cannot get the credentials of context "${name}": ${cause || "its plugin failed"}`);
  }
  const agent = Object.assign(request.agent as Agent, { keepAlive: true });
  return { server: cluster.server, namespace: context.namespace ?? "default", request: { ...request, agent } };
}

/** None means that we run in a pod, and use its account. */
function kubeconfigFiles(given: string | undefined): string[] {
  if (given !== undefined) return [given];
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const wanted = KUBECONFIG ? KUBECONFIG.split(delimiter) : [join(homedir(), ".kube", "config")];
  const present = wanted.filter((file) => existsSync(file));
  if (present.length > 0 || (KUBERNETES_SERVICE_HOST && !KUBECONFIG)) return present;
  throw new InputError(`there is no kubeconfig at ${wanted.join(" or ")}. Name one with --kubeconfig or KUBECONFIG.`);
}

/** The first file to define a name, or the current context, wins. The client's own merge refuses a repeated name. */
async function loadConfig(files: string[]): Promise<KubeConfig> {
  const { KubeConfig } = await import("@kubernetes/client-node/dist/config.js");
  const merged = new KubeConfig();
  if (files.length === 0) merged.loadFromCluster();
  for (const file of files) {
    const config = new KubeConfig();
    try {
      config.loadFromString(JSON.stringify(readKubeconfig(file)));
    } catch (error) {
      // A YAML error's full message quotes the lines around it, which may hold a key.
      const cause = error instanceof YAMLException ? `not valid YAML at line ${(error.mark?.line ?? 0) + 1}` : error;
      throw new InputError(`${file}: cannot read this kubeconfig: ${messageOf(cause)}`);
    }
    config.makePathsAbsolute(dirname(file));
    merged.clusters.push(...config.clusters);
    merged.users.push(...config.users);
    merged.contexts.push(...config.contexts);
    merged.currentContext ||= config.currentContext;
  }
  return merged;
}

function readKubeconfig(file: string): unknown {
  const text = new TextDecoder().decode(readFileSync(file));
  const document = text.trim() === "" ? {} : load(text);
  if (!isRecord(document)) throw new Error("it is not a YAML mapping");
  for (const entry of listAt(document, "users")) {
    const user = valueAt(entry, "user");
    if (isRecord(user)) completeUser(user, dirname(file));
  }
  return document;
}

/** Adds what kubectl does and the client does not: `tokenFile`, a plugin's relative path, and its greeting. */
function completeUser(user: Record<string, unknown>, folder: string): void {
  const tokenFile = textAt(user, "tokenFile");
  const tokenPath = tokenFile && resolve(folder, tokenFile);
  if (tokenPath && existsSync(tokenPath)) user.token = readFileSync(tokenPath, "utf8").trim();

  const { exec } = user;
  if (!isRecord(exec)) return;
  const command = textAt(exec, "command");
  if (command && /[\\/]/.test(command)) exec.command = resolve(folder, command);
  const info = { kind: "ExecCredential", apiVersion: exec.apiVersion, spec: { interactive: false } };
  exec.env = [...listAt(exec, "env"), { name: "KUBERNETES_EXEC_INFO", value: JSON.stringify(info) }];
}
