// How `stuck` reads: what it asks for, what it keeps to itself, and what it says of the unread.
import { expect, test } from "vitest";
import { stuck } from "../../src/commands/stuck.ts";
import { InputError } from "../../src/model/error.ts";
import { run } from "../support/project.ts";
import { startProxy } from "./proxy.ts";
import { causesIn } from "./stage.ts";

const held = { metadata: { finalizers: ["held.test/cleanup"] } };

async function through(stage, intercept, job) {
  const proxy = await startProxy(stage.plane, intercept);
  const result = await job(proxy.kubeconfig).finally(proxy.close);
  return { result, ...proxy };
}

async function heldConfigMaps(stage, namespace, names) {
  const path = `${await stage.namespace(namespace)}/configmaps`;
  for (const name of names) {
    await stage.create(path, name, held);
    await stage.send("DELETE", `${path}/${name}`);
  }
  return path;
}

export function readingCases(stage) {
  test("Secrets are read as metadata, and a value that kubectl applied is in no output", async () => {
    const namespace = await stage.namespace("private");
    const metadata = { ...held.metadata, name: "login", namespace: "private" };
    const secret = { apiVersion: "v1", kind: "Secret", metadata, stringData: { password: "planted-value" } };
    stage.plane.kubectl(["apply", "-f", "-"], JSON.stringify(secret));
    await stage.send("DELETE", `${namespace}/secrets/login`);

    for (const args of [[], ["--format=json", "-n", "private", "secret/login"]]) {
      const { result, requests, load } = await through(stage, undefined, (kubeconfig) =>
        run(["stuck", "--kubeconfig", kubeconfig, "--older-than=0s", ...args]),
      );
      const { stdout, stderr } = result;
      expect(stdout).toContain("secrets/login");
      expect(stdout + stderr).not.toMatch(new RegExp(`planted-value|${btoa("planted-value").slice(0, 16)}`));

      const forSecrets = requests.filter(({ url }) => url.pathname.includes("/secrets"));
      expect(forSecrets).toHaveLength(1);
      expect(forSecrets[0].headers.accept).toMatch(/^application\/json;as=PartialObjectMetadata(List)?;[^,]*$/);
      // The value did arrive, in the annotation, so the check above could have failed.
      expect(JSON.stringify(forSecrets[0].answer.body)).toContain("planted-value");
      expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
      expect(load.peak).toBeLessThanOrEqual(8);
      expect(load.connections).toBeLessThan(requests.length);
    }
  });

  test.for([
    ["a token to go on with", (token) => ({ continue: token })],
    ["no token", () => ({})],
  ])("pages, waits out a 429, and gets past an expired list with %s", async ([name, metadataFor]) => {
    const namespace = name.replaceAll(" ", "-");
    const path = await heldConfigMaps(stage, namespace, ["a", "b", "c"]);
    let asked = 0;
    const intercept = ({ url }, forward) => {
      if (url.pathname !== path) return forward();
      asked++;
      if (asked === 1) return { status: 429, headers: { "retry-after": "2" }, body: "Too many requests" };
      if (asked === 3) return { status: 410, body: { metadata: metadataFor(url.searchParams.get("continue")) } };
      expect(url.searchParams.get("limit")).toBe("500");
      url.searchParams.set("limit", "2");
      return forward();
    };
    const { result, requests } = await through(stage, intercept, (kubeconfig) =>
      stuck({ kubeconfig, namespace, olderThan: 0 }),
    );
    expect(result.stuck.map((object) => object.name)).toEqual(["a", "b", "c"]);
    expect(result.unseen.filter((unseen) => unseen.resource === "configmaps")).toEqual([]);
    const [refused, retried] = requests.filter(({ url }) => url.pathname === path);
    expect(retried.at - refused.at).toBeGreaterThanOrEqual(1990);
  });

  test("a server without aggregated discovery gives the same result", async () => {
    await heldConfigMaps(stage, "legacy", ["a"]);
    const intercept = ({ url }, forward) => forward(/^\/apis?$/.test(url.pathname) ? "application/json" : undefined);
    const { result, requests } = await through(stage, intercept, (kubeconfig) =>
      stage.explain("cm/a", { kubeconfig, namespace: "legacy" }),
    );
    expect(requests.map(({ url }) => url.pathname)).toContain("/apis/apps/v1");
    expect(causesIn(result)).toEqual(["controller-gone"]);
  });

  test("what the caller may not list is unseen, never clear", async () => {
    await heldConfigMaps(stage, "limited", ["a"]);
    const kubeconfig = stage.plane.kubeconfigFor(await stage.plane.tokenFor("limited", "viewer"), "limited");

    const blind = await run(["stuck", "--kubeconfig", kubeconfig, "-n", "limited"]);
    expect(blind.status).toBe(2);
    expect(blind.stdout).toMatch(/^Unseen, and so not known to be clear:\n {2}configmaps, .* in limited: forbidden/);

    const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["get"] }];
    await stage.grant("viewer", { name: "viewer", namespace: "limited" }, rules, "limited");
    const partial = await stage.explain("configmap/a", { kubeconfig });
    expect(causesIn(partial)).toEqual(["unknown"]);
    expect(partial).toContain("not all workloads and roles could be read");
  });

  test("what has only just been deleted is counted, not called stuck", async () => {
    await heldConfigMaps(stage, "young", ["a"]);
    const { status, stdout } = await stage.stuck("-n", "young", "--older-than", "1h");
    expect(stdout).toMatch(/^Nothing is stuck\. Read \d+ objects of \d+ resources\. Left out 1 recent deletion/);
    expect(status).toBe(0);
  });

  test("an object that is not being deleted is said to be so", async () => {
    expect(await stage.explain("namespace/default")).toBe("namespaces/default is not being deleted.\n");
  });

  test.for([
    ["there is no namespaces/typo.", "namespace/typo", undefined],
    ["there is no configmaps/typo in default. Name its namespace with -n.", "cm/typo", undefined],
    ['there is no namespace "typo".', undefined, "typo"],
    ['the cluster serves no resource called "gizmo".', "gizmo/x", undefined],
  ])("%s", async ([message, target, namespace]) => {
    await expect(stage.explain(target, { namespace })).rejects.toThrow(new InputError(message));
  });

  test("refused credentials exit 2", async () => {
    const { status, stderr } = await run(["stuck", "--kubeconfig", stage.plane.kubeconfigFor("wrong")]);
    expect(stderr).toBe(`rbacheck: ${stage.plane.server} refused the credentials (401 Unauthorized). Log in again.\n`);
    expect(status).toBe(2);
  });
}
