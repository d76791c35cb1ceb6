import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findProgram } from "../support/programs.mjs";
import { makeProject } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { account, binding, crd, deployment, find, names, read, role, stream } from "./support.ts";

const top = "namespace: widgets\nnamePrefix: my-\nresources: [../rbac, ../manager]\npatches:\n  - path: proxy.yaml\n";
const project = {
  "config/default/kustomization.yaml": top,
  "config/default/proxy.yaml": deployment("image: example.com/proxy").replace("name: manager", "name: proxy"),
  "config/manager/kustomization.yaml": "resources: [manager.yaml]\n",
  "config/manager/manager.yaml": deployment(),
  "config/rbac/kustomization.yaml": "resources:\n- rbac.yaml\n#- nodes.yaml\n",
  "config/rbac/rbac.yaml": stream(account, role(), binding("default")),
  "config/rbac/nodes.yaml": role("nodes", "nodes"),
};
const containerPlaces = (install) =>
  [0, 1]
    .map((index) => find(install, "Deployment").locate(["spec", "template", "spec", "containers", index]).file)
    .sort();

afterEach(() => vi.unstubAllEnvs());

for (const tool of ["kustomize", "kubectl"]) {
  describeWith([tool], `with ${tool} alone`, () => {
    test("the overlay is built and traced to its bases and patches", async () => {
      const bin = makeProject({});
      symlinkSync(findProgram(tool), join(bin, tool));
      vi.stubEnv("PATH", bin);
      const { installs, problems } = await read(makeProject(project));
      expect(problems).toEqual([]);
      expect(installs).toMatchObject([{ path: "config/default", namespace: "widgets", raw: false, assumptions: [] }]);
      const [install] = installs;
      expect(find(install, "ClusterRole").locate(["rules", 0, "verbs"])).toEqual({
        file: "config/rbac/rbac.yaml",
        line: 13,
      });
      expect(containerPlaces(install)).toEqual(["config/default/proxy.yaml", "config/manager/manager.yaml"]);
      expect(install.couldGrant({ group: "", resource: "nodes", verb: "get" })?.file).toBe("config/rbac/nodes.yaml");
    });
  });
}

describeWith(["kustomize"], "a kustomization", () => {
  test("builds with patches that reach into a schema, and keeps their other steps", async () => {
    const inSchema = "/spec/versions/0/schema/openAPIV3Schema";
    const patches = `${top.replace("../manager", "../manager, crd.yaml")}  - target: { kind: CustomResourceDefinition }
    path: steps.yaml
  - target: { kind: CustomResourceDefinition }
    patch: '[{ "op": "remove", "path": "${inSchema}/description" }]'\n`;
    const { installs } = await read(
      makeProject({
        ...project,
        "config/default/kustomization.yaml": patches,
        "config/default/crd.yaml": crd(),
        "config/default/steps.yaml": `- { op: remove, path: ${inSchema}/properties/spec }
- { op: add, path: /spec/scope, value: Cluster }\n`,
      }),
    );
    expect(installs).toMatchObject([{ raw: false, assumptions: [] }]);
    expect(find(installs[0], "CustomResourceDefinition").object.spec.scope).toBe("Cluster");
  });

  test("has a rule that an inline patch adds traced to the patch", async () => {
    const patch = `${top}  - target: { kind: ClusterRole }
    patch: |-
      - op: add
        path: /rules/0
        value: { apiGroups: [apps], resources: [deployments], verbs: [list] }\n`;
    const [install] = (await read(makeProject({ ...project, "config/default/kustomization.yaml": patch }))).installs;
    expect([0, 1].map((index) => find(install, "ClusterRole").locate(["rules", index]))).toEqual([
      { file: "config/default/kustomization.yaml", line: 10 },
      { file: "config/rbac/rbac.yaml", line: 11 },
    ]);
  });

  test("that is whole stays an install when another includes it", async () => {
    const { installs } = await read(
      makeProject({ ...project, "config/more/kustomization.yaml": "resources: [../default]" }),
    );
    expect(installs.map(({ path }) => path)).toEqual(["config/default", "config/more"]);
  });

  test("fetches nothing, runs no plugin, reads nothing outside, and says so", async () => {
    const requests = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    const outside = join(makeProject({ "a.yaml": role("pods", "outside") }), "a.yaml");
    const { installs } = await read(
      makeProject({
        ...project,
        "config/default/kustomization.yaml": `Resources: [../rbac, ../manager, ".", "${url}/a.yaml", "${outside}"]
patches: [{ path: "${url}/b.yaml" }]
transformers: [plugin.yaml, remote.yaml]
helmCharts: [{ name: a, repo: "${url}" }]\n`,
        "config/default/plugin.yaml": "apiVersion: example.com/v1\nkind: Plugin\nmetadata: {name: a}\n",
        "config/default/remote.yaml": `apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: ${url}/c\n`,
      }),
    );
    server.close();
    expect(requests).toEqual([]);
    expect(installs).toMatchObject([{ raw: false, partial: true }]);
    expect(names(installs[0])).not.toContain("ClusterRole/outside");
    expect(installs[0].assumptions).toContain(
      `The remote resource ${url}/a.yaml of config/default/kustomization.yaml was left out.`,
    );
  });

  test("that does not build is read as it stands, with its namespace and patches", async () => {
    const rbac = stream(account, role(), role("secrets"), binding("default"));
    const [install] = (await read(makeProject({ ...project, "config/rbac/rbac.yaml": rbac }))).installs;
    expect(install).toMatchObject({ raw: true, namespace: "widgets" });
    expect(find(install, "ClusterRole").locate(["rules", 1, "resources"]).line).toBe(21);
    expect(containerPlaces(install)).toEqual(["config/default/proxy.yaml", "config/manager/manager.yaml"]);
  });
});
