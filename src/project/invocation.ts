import { posix } from "node:path";
import { type FieldPath, isRecord, type KubeObject, listAt, textAt, valueAt } from "../kube/object.ts";
import type { Install } from "../model/install.ts";
import { accountOf, podPathOf } from "../model/pods.ts";
import type { Invocation } from "../model/program.ts";

type Env = Invocation["env"];

/** What a script or a program fills in before the YAML is applied. */
export const PLACEHOLDER = /__\w+__/;
/** Stands inside a word for a part that is not known. */
export const UNKNOWN = "__unknown__";

/** A container's `command` and `args`, and all of its invocation but the arguments. */
export interface Launch extends Omit<Invocation, "args"> {
  command: string[];
  args: string[];
}

export function launchOf(install: Install, workload: KubeObject, path: FieldPath): Launch {
  const pod = new Pod(install, workload);
  const container = valueAt(workload, ...path);
  const { env, openEnv } = pod.environmentOf(container);
  const words = (field: string): string[] => listAt(container, field).map((word) => expand(String(word ?? ""), env));
  const files = pod.filesOf(container);
  return { command: words("command"), args: words("args"), env, openEnv, namespace: pod.namespace, files };
}

/** Expands `$(VAR)` as the kubelet does: `$$` is a dollar sign, and a variable that is not set stays as written. */
function expand(text: string, env: Env): string {
  return text.replace(/\$\$|\$\(([^)]+)\)/g, (whole, name?: string) => {
    if (name === undefined) return "$";
    return Object.hasOwn(env, name) ? (env[name] ?? UNKNOWN) : whole;
  });
}

/** What a workload's containers can refer to. */
class Pod {
  readonly namespace: string;
  private readonly template: unknown;

  constructor(
    private readonly install: Install,
    private readonly workload: KubeObject,
  ) {
    this.namespace = workload.metadata.namespace ?? install.namespace;
    this.template = valueAt(workload, ...(podPathOf(workload) ?? []));
  }

  environmentOf(container: unknown): { env: Env; openEnv: boolean } {
    // Every pod gets these, and code reads them to tell that it is in a cluster.
    const env: Env = { KUBERNETES_SERVICE_HOST: "<api-server>", KUBERNETES_SERVICE_PORT: "443" };
    let openEnv = false;
    for (const source of listAt(container, "envFrom")) {
      const data = this.configMap(textAt(source, "configMapRef", "name"));
      openEnv ||= data === undefined;
      for (const [key, value] of data ?? []) env[(textAt(source, "prefix") ?? "") + key] = value;
    }
    for (const variable of listAt(container, "env")) {
      const from = valueAt(variable, "valueFrom");
      const written = expand(String(valueAt(variable, "value") ?? ""), env);
      const literal = PLACEHOLDER.test(written) && written !== this.namespace ? null : written;
      env[textAt(variable, "name") ?? ""] = from ? this.valueFrom(from) : literal;
    }
    return { env, openEnv };
  }

  filesOf(container: unknown): Record<string, string> {
    const volumes = listAt(this.template, "spec", "volumes");
    const files: Record<string, string> = {};
    for (const mount of listAt(container, "volumeMounts")) {
      const volume = volumes.find((each) => textAt(each, "name") === textAt(mount, "name"));
      const [mountPath, subPath] = [textAt(mount, "mountPath") ?? "/", textAt(mount, "subPath")];
      for (const holder of [volume, ...listAt(volume, "projected", "sources")]) {
        const items = listAt(holder, "configMap", "items");
        for (const [key, text] of this.configMap(textAt(holder, "configMap", "name")) ?? []) {
          const item = items.find((each) => textAt(each, "key") === key);
          const name = items.length > 0 ? textAt(item, "path") : key;
          if (name && !subPath) files[posix.join(mountPath, name)] = text;
          else if (name && name === subPath) files[mountPath] = text;
        }
      }
    }
    return files;
  }

  private valueFrom(source: unknown): string | null {
    const field = textAt(source, "fieldRef", "fieldPath") ?? "";
    const [, holder, key] = /^metadata\.(labels|annotations)\[["'](.*)["']\]$/.exec(field) ?? [];
    if (holder && key) return textAt(this.template, "metadata", holder, key) ?? "";
    if (field === "metadata.namespace") return this.namespace;
    if (field === "metadata.name") return "<pod>";
    if (field === "spec.nodeName") return "<node>";
    if (field === "spec.serviceAccountName") return accountOf(this.workload);
    const reference = valueAt(source, "configMapKeyRef");
    return this.configMap(textAt(reference, "name"))?.get(textAt(reference, "key") ?? "") ?? null;
  }

  private configMap(name: string | undefined): Map<string, string> | undefined {
    if (name === undefined) return undefined;
    const found = this.install.manifests.find(
      ({ object: { kind, metadata } }) =>
        kind === "ConfigMap" && metadata.name === name && metadata.namespace === this.namespace,
    );
    const data = found?.object.data;
    return (
      found && new Map(Object.entries(isRecord(data) ? data : {}).map(([key, value]) => [key, String(value ?? "")]))
    );
  }
}
