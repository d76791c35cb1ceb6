// Hand-made surveys, for the cases of the severity policy that would each take a chart and a program to set up.
import { judge } from "../../src/commands/check.ts";
import { Catalog } from "../../src/kube/catalog.ts";
import { account, binding, role } from "../kube/objects.ts";

/** `need("watch nodes")`, `need("get deployments.apps", { scope })`. */
export function need(text: string, rest = {}) {
  const [, verb, resource, group = ""] = /^(\S+) ([^.]+)(?:\.(.+))?$/.exec(text);
  const site = { location: { file: "main.go", line: 10 }, chain: [], gate: { state: "on", settings: [] } };
  return { verb, resource, group, scope: { kind: "cluster" }, cause: "call", reason: "", ...site, ...rest };
}

export const inNamespace = (name) => ({ scope: { kind: "namespace", name } });

/** A role with these rules, bound to the account cluster-wide or in a namespace. */
export function granting(rules, namespace?, subject: object = account) {
  const target = role(namespace ?? "operator", rules, namespace);
  return [target, binding(target, [subject], namespace)];
}

/** Each argument is an install with one workload; `objects` are its manifests. */
export function surveyOf(...specs) {
  const workloads = specs.map(({ objects = [], needs = [], args = [], subject = account, workload, ...rest }) => {
    const path = rest.path ?? "chart";
    const manifestOf = (object) => ({
      object,
      locate: (field = []) => ({ file: `${path}/${object.kind}.yaml`, line: 1 + (Number(field[1]) || 0) }),
    });
    const manifest = manifestOf({ apiVersion: "v1", kind: "Pod", metadata: { name: "operator" } });
    const manifests = [manifest, ...objects.map(manifestOf)];
    return {
      install: { kind: "helm", path, namespace: "app", manifests, assumptions: [], ...rest },
      manifest,
      path: [],
      name: "manager",
      image: "operator",
      subject,
      invocation: { args, env: {}, openEnv: false, namespace: "app", files: {} },
      program: { path: ".", importPath: "example.com/operator", modulePath: "." },
      evidence: [],
      needs,
      boundRoles: [],
      unresolved: [],
      calls: [],
      finalizers: [],
      ...workload,
    };
  });
  const installs = workloads.map(({ install }) => install);
  return { catalog: Catalog.builtin(), installs, workloads, sidecars: [], markers: [], problems: [] };
}

export function findingsOf(...specs) {
  return judge(surveyOf(...specs)).findings.filter(({ category }) => category !== "excess");
}

/** Every finding but unused grants, one a line. */
export function linesOf(...specs) {
  return findingsOf(...specs).map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}
