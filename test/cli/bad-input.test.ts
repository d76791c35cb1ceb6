// Input that is broken or out of all proportion, added to the example. Ctrl-C and a closed pipe are in check.test.ts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { makeProject, repositoryRoot } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { addCall, brief, copyOfExample, EVENTS, EXAMPLE, edit, FINALIZERS, read, SECRETS } from "./example.ts";

const GAPS = [EVENTS, SECRETS, FINALIZERS];
const NODES = "error missing-permission delete nodes";
const UNPARSABLE = "warning unparsable-file";

/** Runs the command with a cap on time and memory, and makes sure that it leaves no process and no folder. */
async function runCapped(args: string[], { cwd = repositoryRoot, launcher = [] as string[] } = {}) {
  const temporary = makeProject({});
  const node = [process.execPath, "--max-old-space-size=512", join(repositoryRoot, "dist/cli.cjs")];
  const [program = "", ...rest] = [...launcher, ...node, ...args];
  const env = { ...process.env, TMPDIR: temporary, NO_COLOR: "1" };
  // Detached, it leads a process group, in which any child that it leaves would stay.
  const child = spawn(program, rest, { cwd, env, detached: true, timeout: 100_000, killSignal: "SIGKILL" });
  child.stdin.end();
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect(stderr).not.toMatch(/^\s+at |FATAL/m);
  expect([0, 1, 2]).toContain(status);
  expect(readdirSync(temporary)).toEqual([]);
  expect(() => process.kill(-Number(child.pid), 0)).toThrow("ESRCH");
  return { status, stdout, stderr };
}

async function check(dir: string, options?) {
  const { stdout, stderr } = await runCapped(["check", "--format=json", "--", dir], options);
  expect(stderr).toBe("");
  const { findings, checked } = JSON.parse(stdout);
  const grave = findings.filter(({ severity }) => severity !== "note");
  const said = (rule: string) => findings.flatMap((one) => (one.rule === rule ? one.message : [])).join("\n");
  return { found: brief(grave), findings, checked, said };
}

const sorted = (...found: string[]) => found.toSorted();
const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

const IMPORTS = `import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)
`;

/** The example, whose reconciler also calls `extra`, a function of this code. */
function withGo(code: string, files = {}) {
  const dir = copyOfExample({
    "internal/controller/extra.go": `package controller\n\n${IMPORTS}\n${code}\n`,
    ...files,
  });
  addCall(dir, "extra(ctx, r.Client)");
  return dir;
}
const extra = (body: string) => `func extra(ctx context.Context, c client.Client) {\n${body}\n}\n`;
const DELETE = "c.Delete(ctx, &corev1.Node{})";

describe("Go", () => {
  test.each([
    ["parentheses", `${"(".repeat(100_000)}1${")".repeat(100_000)}`],
    ["literals", `${"[]any{".repeat(100_000)}${"}".repeat(100_000)}`],
    ["closures", `${"func() any { return ".repeat(20_000)}1${" }".repeat(20_000)}`],
  ])("with deeply nested %s loses that function, and says so", async (_, expression) => {
    const { found, said } = await check(withGo(`${extra(`deep()\n${DELETE}`)}\nfunc deep() { _ = ${expression} }`));
    expect(found).toEqual(sorted(...GAPS, NODES, UNPARSABLE));
    expect(said("unparsable-file")).toMatch(/extra\.go .*nest/);
  });

  test("with nesting just under the limit is analysed", async () => {
    const object = `${"same(".repeat(200)}&corev1.Node{}${")".repeat(200)}`;
    const code = `${extra(`c.Delete(ctx, ${object})`)}\nfunc same[T any](value T) T { return value }`;
    expectSeenOrSaid(await check(withGo(code)));
  });

  test("with recursive types is analysed", async () => {
    const types = `
type a struct { *b; client.Client }
type b struct { *a; next []b }
type self self
type left = right
type right = left
type loop interface { loop; other }
type other interface { loop }
type grow[T any] struct { more *grow[grow[T]] }
func (g grow[T]) deeper() { g.more.deeper() }`;
    const body = `
var s self; var l left; var i loop; var g grow[int]
s.x(); l.x(); i.x(); g.deeper(); g.more.more.absent()
holder := &a{Client: c}
holder.b = &b{a: holder}
holder.absent()
holder.b.a.Delete(ctx, &corev1.Node{})`;
    expect((await check(withGo(`${types}\n${extra(body)}`))).found).toEqual(sorted(...GAPS, NODES));
  });

  test("with an import cycle is analysed", async () => {
    const module = /^module (.*)/.exec(read(EXAMPLE, "go.mod"))?.[1];
    const half = (own: string, other: string, body: string) =>
      `package ${own}\nimport "${module}/${other}"\n${IMPORTS}var Value = ${other}.Value\ntype T = ${other}.T\n` +
      `func Run(ctx context.Context, c client.Client) { _ = corev1.Node{}; ${other}.Run(ctx, c); ${body} }`;
    const dir = withGo(`import "${module}/ping"\n${extra("ping.Value.Get(ping.T{})\nping.Run(ctx, c)")}`, {
      "ping/ping.go": half("ping", "pong", ""),
      "pong/pong.go": half("pong", "ping", DELETE),
    });
    expect((await check(dir)).found).toEqual(sorted(...GAPS, NODES));
  });

  test("with mutual recursion is analysed", async () => {
    const ring = repeat(
      30,
      (index) =>
        `func f${index}(o client.Object) client.Object { if o == nil { return f${(index + 1) % 30}(f${(index + 7) % 30}(o)) }; return o }`,
    );
    const code = `${ring}\n${extra("c.Delete(ctx, f0(&corev1.Node{}))")}`;
    expect((await check(withGo(code))).found).toEqual(sorted(...GAPS, NODES));
  });

  /** A bound may cut the analysis short, but then the report has to say so. */
  function expectSeenOrSaid({ found, findings }) {
    const isSaid = findings.some(({ rule, location }) => rule === "unresolved-call" && /extra/.test(location.file));
    expect(found).toEqual(isSaid && !found.includes(NODES) ? GAPS : sorted(...GAPS, NODES));
  }

  const chain = (length: number, calls: (next: string) => string) =>
    repeat(
      length,
      (index) =>
        `func f${index}(ctx context.Context, c client.Client, o client.Object, s string) { ${calls(`f${index + 1}`)} }`,
    ) +
    `\nfunc f${length}(ctx context.Context, c client.Client, o client.Object, s string) { o.SetNamespace(s); c.Delete(ctx, o) }\n` +
    extra('f0(ctx, c, &corev1.Node{}, "")');

  test("with 4^60 paths to a call is analysed", async () => {
    const fanOut = (next: string) => repeat(4, (index) => `${next}(ctx, c, o, s + "${index}")`);
    expectSeenOrSaid(await check(withGo(chain(60, fanOut))));
  });

  test("with a chain of 10,000 calls is analysed", async () => {
    expectSeenOrSaid(await check(withGo(chain(10_000, (next) => `${next}(ctx, c, o, s)`))));
  });

  test("with a name that doubles 60 times is analysed", async () => {
    const doubling = repeat(60, (index) => `const s${index + 1} = s${index} + s${index}`);
    const body =
      "node := &corev1.Node{}\nnode.Name = s60\nc.Delete(ctx, node)\nc.Get(ctx, client.ObjectKey{Namespace: s60, Name: s60}, &corev1.Secret{})";
    expect((await check(withGo(`const s0 = "a"\n${doubling}\n${extra(body)}`))).found).toEqual(sorted(...GAPS, NODES));
  });

  test("with a generated file of 50 MB loses that file, and says so", async () => {
    const generated = `package controller\n\nvar table = []int{\n${"1, 2, 3,\n\t".repeat(5_000_000)}}\n`;
    const { found, said } = await check(copyOfExample({ "internal/controller/table.go": generated }));
    expect(found).toEqual(sorted(...GAPS, UNPARSABLE));
    expect(said("unparsable-file")).toMatch(/table\.go .*20 MB/);
  });

  test("with 12 MB of generated assets is read in full", async () => {
    const assets = `package controller\n\nvar logo = []byte("${"\\x1f".repeat(3_000_000)}")\n`;
    expect((await check(copyOfExample({ "internal/controller/assets.go": assets }))).found).toEqual(sorted(...GAPS));
  });
});

const BOMB = `a0: &a0 [x, x]\n${repeat(60, (index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`)}\n`;

describe("YAML", () => {
  test("with an alias bomb loses that document, and says so", async () => {
    const { found, said } = await check(copyOfExample({ "deploy/bomb.yaml": BOMB }));
    expect(found).toContain(UNPARSABLE);
    expect(said("unparsable-file")).toMatch(/bomb\.yaml .*aliases expand/);
  });

  test("with an alias bomb in the configuration is refused", async () => {
    const dir = copyOfExample({ "rbacheck.yaml": `version: 1\n${BOMB}` });
    expect(await runCapped([dir])).toMatchObject({ status: 2, stderr: expect.stringContaining("rbacheck.yaml:") });
  });

  test.each(["metadata:\n", ""])("with a binding whose metadata is %j has it rejected", async (metadata) => {
    const dir = copyOfExample();
    const kind = "kind: ClusterRoleBinding\n";
    edit(dir, "deploy/operator.yaml", `${kind}metadata:\n  name: website-operator\n`, kind + metadata);
    const { findings } = await check(dir);
    expect(findings[0]).toMatchObject({
      severity: "error",
      rule: "rejected-manifest",
      reason: "an object needs a name",
    });
  });
});

describeWith(["helm"], "a chart", () => {
  const chart = (files) => ({
    "chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
    "chart/templates/operator.yaml": read(EXAMPLE, "deploy/operator.yaml"),
    ...files,
  });
  const template = (code: string) => ({ "chart/templates/bad.yaml": code });
  const cases: [string, object, RegExp][] = [
    ["never ends", template("{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"), /10 seconds/],
    [
      "includes itself",
      template('{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}'),
      /nested reference/,
    ],
    ["has values that do not parse", { "chart/values.yaml": "a:\n\tb: 1\n" }, /values\.yaml.*line 2/],
    ["has an alias bomb in its values", { "chart/values.yaml": BOMB }, /alias/],
  ];
  // Only Linux enforces the limit on memory.
  if (process.platform === "linux")
    cases.push(["asks for 8 GB", template('{{ len (repeat 8000000000 "a") }}'), /2 GB/]);

  test.each(cases)("that %s is an error, and the other install is checked", async (_, files, cause) => {
    const { found, said } = await check(copyOfExample(chart(files)));
    expect(found).toEqual(sorted(...GAPS, "error unreadable-install"));
    expect(said("unreadable-install")).toMatch(cause);
  });
});

describeWith(["kustomize"], "a kustomization", () => {
  const resources = "operator.yaml, role.yaml, web.example.com_websites.yaml";

  test("with a remote base is checked without it, and says so", async () => {
    const remote = "https://127.0.0.1:1/operator//base?ref=v1";
    const dir = copyOfExample({ "deploy/kustomization.yaml": `resources: [${resources}, "${remote}"]\n` });
    const { checked, findings } = await check(dir);
    expect(checked.installs).toMatchObject([{ kind: "kustomize", assumptions: [expect.stringContaining(remote)] }]);
    // The base might grant what is missing.
    expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(["warning unseen-grants"]);
  });

  test("with a plugin is checked without running it, and says so", async () => {
    const dir = copyOfExample({
      "deploy/kustomization.yaml": `resources: [${resources}]\ngenerators: [plugin.yaml]\n`,
      "deploy/plugin.yaml":
        'apiVersion: example.com/v1\nkind: Plugin\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: "exec: { path: ./plugin.sh }"\n',
    });
    const mark = join(dir, "ran");
    writeFileSync(join(dir, "deploy/plugin.sh"), `#!/bin/sh\ntouch "${mark}"\n`, { mode: 0o755 });
    expect((await check(dir)).checked.installs[0].assumptions).toEqual([expect.stringContaining("plugin.yaml")]);
    expect(existsSync(mark)).toBe(false);
  });

  test("that includes itself is checked without that, and says so", async () => {
    const dir = copyOfExample({ "deploy/kustomization.yaml": `resources: [${resources}, ../deploy]\n` });
    expect((await check(dir)).checked.installs[0].assumptions).toEqual([expect.stringContaining("../deploy")]);
  });
});

describe("paths", () => {
  test("a link that loops or leads out of the repository is not followed", async () => {
    const outside = makeProject({
      "more.yaml": read(EXAMPLE, "deploy/role.yaml").replaceAll("- list\n", "- list\n  - watch\n"),
      "broken.go": "package controller\nfunc {",
    });
    const dir = copyOfExample();
    symlinkSync("..", join(dir, "deploy/up"));
    symlinkSync("self.yaml", join(dir, "deploy/self.yaml"));
    symlinkSync("self.go", join(dir, "internal/controller/self.go"));
    symlinkSync(outside, join(dir, "deploy/outside"));
    symlinkSync(join(outside, "more.yaml"), join(dir, "deploy/more.yaml"));
    symlinkSync(join(outside, "broken.go"), join(dir, "internal/controller/broken.go"));
    expect((await check(dir)).found).toEqual(GAPS);
    const { stdout } = await runCapped([dir, "--install=deploy", "--format=json"]);
    expect(brief(JSON.parse(stdout).findings)).toEqual(GAPS);
  });

  describeWith(["helm"], "with spaces and a leading dash", () => {
    test("are checked and fixed", async () => {
      const cwd = makeProject({
        "-my repo/-my chart/Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.0.0\n",
        "-my repo/-my chart/templates/-the operator.yaml": read(EXAMPLE, "deploy/operator.yaml"),
        "-my repo/-my chart/templates/-the role.yaml": read(EXAMPLE, "deploy/role.yaml"),
        "-my values.yaml": "a: 1\n",
      });
      cpSync(join(repositoryRoot, EXAMPLE), join(cwd, "-my repo"), { recursive: true });
      expect((await check("-my repo", { cwd })).found).toEqual(GAPS);
      const args = ["--install=-my chart", "--values=-my values.yaml", "--", "-my repo"];
      expect((await runCapped(["fix", ...args], { cwd })).stdout).toContain("-my chart/templates/-the role.yaml");
      expect((await runCapped(["check", ...args], { cwd })).status).toBe(0);
    });
  });

  // Root reads everything, unless it gives up the right to.
  const launcher = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];

  describeWith(launcher.slice(0, 1), "that cannot be read", () => {
    test.each(["deploy/more.yaml", "internal/controller/more.go", "deploy/more"])("%s is named", async (path) => {
      const dir = copyOfExample({ [path.includes(".") ? path : `${path}/role.yaml`]: "" });
      chmodSync(join(dir, path), 0);
      const { found, said } = await check(dir, { launcher }).finally(() => chmodSync(join(dir, path), 0o700));
      expect(found).toEqual(sorted(...GAPS, UNPARSABLE));
      expect(said("unparsable-file")).toMatch(new RegExp(`${path} .*EACCES`));
    });

    test("a log is refused", async () => {
      const log = join(makeProject({ log: "text" }), "log");
      chmodSync(log, 0);
      const { status, stderr } = await runCapped(["explain", log], { launcher });
      expect([status, stderr]).toEqual([2, expect.stringContaining("permission denied")]);
    });
  });
});

describe("a container without its account's token", () => {
  const ACCOUNT = "      serviceAccountName: website-operator\n";
  const tokenless = () => {
    const dir = copyOfExample();
    edit(dir, "deploy/operator.yaml", ACCOUNT, `${ACCOUNT}      automountServiceAccountToken: false\n`);
    return dir;
  };

  test("is refused when there is no other, with a link that makes the check run", async () => {
    const dir = tokenless();
    const { status, stderr } = await runCapped([dir]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/operator\.yaml:\d+: .*no service account token/)]);
    const config = stderr
      .replace(/.*as in\n/s, "")
      .replace("User, name: NAME", "ServiceAccount, name: website-operator");
    writeFileSync(join(dir, "rbacheck.yaml"), config);
    expect((await check(dir)).found).toEqual(GAPS);
  });

  test("is listed as not checked", async () => {
    const dir = tokenless();
    const second = read(EXAMPLE, "deploy/operator.yaml")
      .replace(/.*---\n/s, "")
      .replace("name: website-operator", "name: second")
      .replace("name: manager", "name: second");
    edit(dir, "deploy/operator.yaml", "---\n", `---\n${second}---\n`);
    const { stdout } = await runCapped([dir]);
    expect(stdout).toContain("1 identity");
    expect(stdout).toContain("manager runs ./cmd, and is not checked: it is given no service account token");
  });
});
