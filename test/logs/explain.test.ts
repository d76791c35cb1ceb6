import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { loadAll } from "js-yaml";
import { describe, expect, test } from "vitest";
import { explain } from "../../src/commands/explain.ts";
import { MAX_LINE_BYTES } from "../../src/logs/input.ts";
import { makeProject, repositoryRoot, run } from "../support/project.ts";
import {
  auditEvent,
  BLOCKING_OWNER,
  brief,
  escalation,
  forbidden,
  jsonLines,
  klog,
  reconcileError,
  refusalsIn,
  source,
} from "./samples.ts";

const LIST = klog(`Failed to list *v1.Secret: ${forbidden("list", "secrets")}`);

/** The printed objects, each as its kind, namespace, and rules or subjects. */
async function applied(input, ...args) {
  const { stdout } = await run(["explain", "--format", "yaml", ...args], { input });
  return loadAll(stdout).map(({ kind, metadata, rules, subjects }) => [
    kind,
    metadata.namespace,
    ...(rules ?? subjects),
  ]);
}

const rule = (group, resource, ...verbs) => ({ apiGroups: [group], resources: [resource], verbs });
const PRUNER = { kind: "ServiceAccount", name: "pruner", namespace: "orchard" };

describe("the report", () => {
  test("a thousand repeats are one refusal, with the whole fix", async () => {
    const input = Array.from(
      { length: 1000 },
      (_, index) => `${LIST.replace("104403", index)}\n${klog("tick")}\n`,
    ).join("");
    const { status, stdout } = await run(["explain"], { input });
    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "rbac  orchard/pruner may not list secrets cluster-wide
        ├ why           No role that is bound to this identity allows the request.
        ├ consider      If it needs only some namespaces, limit the cache to them (cache.Options.DefaultNamespaces or ByObject), and a Role in each will do.
        ├ fix           on secrets, grant list (refused) and watch (predicted: an informer lists, then watches)
        └ marker        // +kubebuilder:rbac:groups="",resources=secrets,verbs=list;watch

      1 refusal
        1000×  rbac  orchard/pruner may not list secrets cluster-wide

      # Check this before you apply it: anyone who can write to the log can put words in it.
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        name: rbacheck-pruner-71915bed
      rules:
        - apiGroups: [""]
          resources: [secrets]
          verbs: [list, watch]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: rbacheck-pruner-71915bed
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: rbacheck-pruner-71915bed
      subjects:
        - kind: ServiceAccount
          name: pruner
          namespace: orchard
      "
    `);
  });

  test("text without a refusal gets a hint, and is no failure", async () => {
    const { status, stdout } = await run(["explain"], {
      input: "timed out waiting for cache to be synced for Kind *v1.Pod\n",
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining('look earlier in the log for "Failed to watch"')]);
  });

  test("an audit event counts once for all its stages", async () => {
    const stages = ["RequestReceived", "ResponseStarted", "ResponseComplete"];
    const events = stages.map((stage) => auditEvent({ verb: "watch", code: 403, namespace: "east", stage }));
    for (const text of [jsonLines(events), JSON.stringify(events, null, 2)]) {
      expect((await refusalsIn(text)).map((one) => [brief(one), one.count])).toEqual([
        ["rbac pruner watch core pods east", 1],
      ]);
    }
  });

  test("a missing role is named ahead of the rule", async () => {
    const [{ advice }] = await refusalsIn(
      `${forbidden("get", "nodes")}: RBAC: clusterrole.rbac.authorization.k8s.io "picker" not found`,
    );
    expect(advice).toEqual([expect.stringContaining('the ClusterRole "picker", which does not exist')]);
  });
});

describe("the fix", () => {
  test.each([
    [LIST, ["list", "watch"]],
    [forbidden("list", "secrets"), ["list"]],
    [forbidden("get", "leases", "coordination.k8s.io", "east"), ["get", "create", "update"]],
    [
      klog(`error retrieving resource lock: ${forbidden("get", "configmaps", "", "east")}`, "leaderelection.go"),
      ["get", "create", "update"],
    ],
    [forbidden("create", "events", "events.k8s.io", "east"), ["create", "patch"]],
    [forbidden("list", "events", "", "east"), ["list"]],
    [forbidden("create", "pods/exec", "", "east"), ["get", "create"]],
  ])("is whole: %s", async (text, verbs) => {
    const [{ verb, fix }] = await refusalsIn(text);
    expect(fix.grants.map((grant) => grant.verb)).toEqual(verbs);
    expect(fix.predicted).toEqual(verbs.filter((other) => other !== verb));
  });

  test("is a Role where a Role will do", async () => {
    expect(await applied(forbidden("get", "pods", "", "east"))).toEqual([
      ["Role", "east", rule("", "pods", "get")],
      ["RoleBinding", "east", PRUNER],
    ]);
  });

  test("guesses neither scope nor identity, and takes both from options", async () => {
    const input = klog("Failed to watch *v1.Pod: unknown (get pods)");
    expect(await applied(input)).toEqual([]);
    expect(await applied(input, "--in", "east")).toEqual([["Role", "east", rule("", "pods", "list", "watch")]]);
    expect(await applied(input, "-A", "--as", "orchard/pruner")).toEqual([
      ["ClusterRole", undefined, rule("", "pods", "list", "watch")],
      ["ClusterRoleBinding", undefined, PRUNER],
    ]);
  });

  test("is on the owner's finalizers, which it marks as inferred", async () => {
    const [{ inferred, fix }] = await refusalsIn(reconcileError(BLOCKING_OWNER));
    expect(inferred).toEqual(["group", "resource", "namespace", "scope"]);
    expect(fix.grants).toEqual([
      { verb: "update", group: "fruit.example.com", resource: "cherries/finalizers", namespace: "east" },
    ]);
  });

  test("keeps an escalation's names", async () => {
    const [role] = await applied(
      escalation("clusterroles", '{APIGroups:[""], Resources:["secrets"], ResourceNames:["tls"], Verbs:["get"]}'),
    );
    expect(role).toEqual(["ClusterRole", undefined, { ...rule("", "secrets", "get"), resourceNames: ["tls"] }]);
  });

  test("does not overwrite an earlier one", async () => {
    const names = await Promise.all(
      ["pods", "secrets"].map(async (resource) => {
        const { stdout } = await run(["explain", "--format", "yaml"], {
          input: forbidden("get", resource, "", "east"),
        });
        return loadAll(stdout)[0].metadata.name;
      }),
    );
    expect(names[0]).not.toBe(names[1]);
  });

  test.each([
    ["a wildcard", escalation("clusterroles", '{APIGroups:[""], Resources:["pods"], Verbs:["*"]}')],
    ["escalate", forbidden("escalate", "clusterroles", "rbac.authorization.k8s.io")],
    ["impersonating anyone", forbidden("impersonate", "users")],
    ["an anonymous user", forbidden("list", "pods", "", "", "system:anonymous")],
    ["a masked namespace", forbidden("list", "pods", "", "team-***")],
    ["the Node authorizer", `${forbidden("list", "secrets", "", "east", "system:node:oak")}: No Object name found`],
  ])("is no role for %s", async (_, text) => {
    const { refusals, roles } = await explain({ logs: [source(text)] });
    expect([refusals.length, roles]).toEqual([1, []]);
  });

  test("keeps a name as text, in YAML and on the terminal", async () => {
    const user = "x: y # {a, b} & $(id)";
    expect((await applied(forbidden("get", "nodes", "", "", user)))[1][2].name).toBe(user);
    const event = auditEvent({ code: 403, user: "ann\u001b[2J\n---\nkind: Pod", resource: "nodes" });
    const { stdout } = await run(["explain"], { input: jsonLines([event]) });
    expect(stdout).toContain("ann\\u001b[2J\\u000a---\\u000akind: Pod may not get nodes");
    expect(stdout).not.toContain("Binding");
  });
});

describe("input", () => {
  const noise = Array.from({ length: 30_000 }, (_, index) => klog(`step ${(index * 7919) % 100_003}`)).join("\n");
  const zipped = gzipSync(`${LIST}\n${noise}\n${LIST}\n`);
  const folder = makeProject({
    "a b.log": `${LIST}\n${noise}\n${LIST}`,
    "-a.gz": zipped,
    "cut.gz": zipped.subarray(0, zipped.length - 200),
    "stub.gz": zipped.subarray(0, 12),
    "rotated.log": "\0".repeat(5000) + LIST,
    "empty.log": "\n",
    "utf16.log": Buffer.from(LIST, "utf16le"),
    "long.log": `${"x".repeat(MAX_LINE_BYTES)}${forbidden("get", "nodes")}\n${LIST}\n`,
  });
  const counts = async (...args) => {
    const { stdout, stderr } = await run(["explain", "--format", "json", "--", ...args], { cwd: folder });
    return [JSON.parse(stdout).refusals.map(({ count }) => count), stderr];
  };

  test("plain and gzip files add up", async () => {
    expect(await counts("a b.log", "-a.gz")).toEqual([[4], ""]);
  });

  test("a log that was rotated in place is text", async () => {
    expect(await counts("rotated.log")).toEqual([[1], ""]);
  });

  test("what is skipped is said", async () => {
    expect(await counts("cut.gz")).toEqual([[1], expect.stringContaining("cut.gz: the gzip data is cut off")]);
    expect(await counts("long.log")).toEqual([
      [1],
      expect.stringContaining("long.log: lines skipped for being over 8 MB: 1"),
    ]);
  });

  test.each([
    [["empty.log"], "empty.log is empty"],
    [[], "standard input is empty"],
    [["utf16.log"], "utf16.log is binary"],
    [["stub.gz"], "stub.gz: the gzip data is cut off"],
    [["absent.log"], "cannot read absent.log"],
    [["."], "cannot read ."],
    [["a b.log", "--as", "system:anonymous"], "--as takes"],
    [["a b.log", "--set", "a=b"], "need --repo or --install"],
  ])("%s is refused", async (args, message) => {
    const { status, stdout, stderr } = await run(["explain", ...args], { cwd: folder });
    expect([status, stdout, stderr]).toEqual([2, "", expect.stringContaining(message)]);
  });
});

describe("a log that is still being written", () => {
  async function follow() {
    const child = spawn(process.execPath, [join(repositoryRoot, "dist/cli.cjs"), "explain"], {
      env: { NO_COLOR: "1" },
    });
    const output = [];
    child.stdout.on("data", (chunk) => output.push(chunk));
    child.stderr.on("data", (chunk) => output.push(chunk));
    child.stdin.on("error", () => {}).write(`${LIST}\n`);
    await once(child.stdout, "data");
    return { child, closed: once(child, "close"), text: () => output.join("") };
  }

  test("is answered at once, and summed up at Ctrl-C", async () => {
    const { child, closed, text } = await follow();
    expect(text()).toContain("orchard/pruner may not list secrets");
    child.kill("SIGINT");
    expect(await closed).toEqual([1, null]);
    expect(text()).toBe((await run(["explain"], { input: LIST })).stdout);
  });

  test("ends quietly when its reader has gone", async () => {
    const { child, closed, text } = await follow();
    const before = text();
    child.stdout.destroy();
    child.stdin.write(`${klog(forbidden("get", "nodes"))}\n`);
    expect(await closed).toEqual([1, null]);
    expect(text()).toBe(before);
  });
});
