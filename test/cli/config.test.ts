import { cpSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import schema from "../../schema.json" with { type: "json" };
import { configSchema } from "../../src/project/config-schema.ts";
import { makeProject, run } from "../support/project.ts";
import {
  addCall,
  CONTROLLER,
  check,
  copyOfExample,
  EVENTS,
  EXAMPLE,
  edit,
  FINALIZERS,
  READS_SECRET,
  SECRETS,
} from "./example.ts";

const configured = (yaml: string) => copyOfExample({ "rbacheck.yaml": `version: 1\n${yaml}\n` });

test("schema.json is current (node scripts/generate-schema.mjs), and admits the documented example", () => {
  expect(schema).toEqual(configSchema.toJSONSchema({ target: "draft-7" }));
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync("docs/configuration.md", "utf8"));
  const isValid = new Ajv().compile(schema);
  expect(isValid(load(example))).toBe(true);
  expect(isValid({ version: 1, rule: {} })).toBe(false);
});

test.each([
  ["acepted: []", 'rbacheck.yaml:2: unknown key "acepted"; the keys are version, installs'],
  [
    "links:\n  - container: a\n  - container: b\n    programme: c",
    'rbacheck.yaml:4: unknown key "programme" in links[1]',
  ],
  ["accepted:\n  - rule: missing-permission", "rbacheck.yaml:3: accepted[0].reason is required"],
  ["rules:\n  unused-grant: loud", "rbacheck.yaml:3: rules.unused-grant must be one of error, warning, note, off"],
  ["rules:\n  unused-grants: off", 'rbacheck.yaml:3: there is no rule "unused-grants"'],
  ["installs:\n  - path: deploy\n    kubeVersion: 1.30", "put it in quotes"],
  [
    "needs:\n  - {program: cmd/x, groups: [a], resources: [b], verbs: [c], reason: d}",
    "rbacheck.yaml:3: no program in cmd/x",
  ],
  ["links:\n  - {container: nobody, program: cmd}", "rbacheck.yaml:3:"],
  ["rules: [", "not valid YAML"],
  ["---\nversion: 1", "holds 2 YAML documents"],
])("refuses %j", async (yaml, message) => {
  expect(await run([configured(yaml)])).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([
  ["rules: {}", 'add the line "version: 1"'],
  ["version: 2", "only version 1"],
])("refuses the file %j", async (yaml, message) => {
  expect((await run([copyOfExample({ "rbacheck.yaml": yaml })])).stderr).toContain(message);
});

test("sets the severity of rules, in a file with CRLF and a byte-order mark", async () => {
  const yaml = "\ufeffversion: 1\r\nrules:\r\n  missing-permission: off\r\n  owner-finalizers: warning\r\n";
  const { status, found } = await check(copyOfExample({ "rbacheck.yaml": yaml }));
  expect({ status, found }).toEqual({ status: 0, found: [FINALIZERS.replace("error", "warning")] });
});

test("checks an install in another folder", async () => {
  const root = makeProject({ "code/rbacheck.yaml": "version: 1\ninstalls:\n  - path: ../manifests\n" });
  cpSync(EXAMPLE, join(root, "code"), { recursive: true });
  renameSync(join(root, "code/deploy"), join(root, "manifests"));
  const { found, report } = await check(join(root, "code"));
  expect(found).toEqual([EVENTS, SECRETS, FINALIZERS]);
  expect(report.checked.installs.map(({ path }) => path)).toEqual(["../manifests"]);
});

test("links a container to another identity", async () => {
  const { report } = await check(configured("links:\n  - container: manager\n    subject: {kind: User, name: robot}"));
  expect(report.checked.links).toMatchObject([{ program: "cmd", subject: { kind: "User", name: "robot" } }]);
});

test("checks declared needs, each in its scope", async () => {
  const need = (rest) => `  - {groups: [coordination.k8s.io], resources: [leases], ${rest}, reason: a script}\n`;
  const { found, report } = await check(
    configured(`needs:\n${need("verbs: [get], namespace: .")}${need("verbs: [update]")}`),
  );
  expect(found).toEqual([EVENTS, "error missing-permission update leases", SECRETS, FINALIZERS]);
  const finding = report.findings.find(({ reason }) => reason === "a script");
  expect(finding.location).toEqual({ file: "rbacheck.yaml", line: 4 });
});

test("a comment accepts the finding below it, and is reported once it matches nothing", async () => {
  const dir = copyOfExample();
  const comment = "\t// rbacheck:accept missing-permission -- granted by the platform\n";
  edit(dir, CONTROLLER, READS_SECRET, comment + READS_SECRET);
  expect(await check(dir)).toMatchObject({ found: [EVENTS, FINALIZERS], report: { accepted: 1 } });
  edit(dir, CONTROLLER, comment, `${comment}\t_ = key\n`);
  expect((await check(dir)).found).toEqual([EVENTS, SECRETS, FINALIZERS, "warning stale-acceptance"]);
});

test("a comment declares what an unresolved call needs", async () => {
  const dir = copyOfExample();
  const call = "_ = r.Delete(ctx, ctx.Value(key).(client.Object).DeepCopyObject().(client.Object))";
  addCall(dir, call);
  const { coverage } = (await check(dir)).report;
  expect(coverage.resolved).toBe(coverage.calls - 1);
  edit(dir, CONTROLLER, call, `${call} // rbacheck:need delete jobs.batch -- only jobs are passed`);
  expect(await check(dir)).toMatchObject({
    found: [EVENTS, "error missing-permission delete jobs", SECRETS, FINALIZERS],
    report: { coverage: { calls: coverage.calls, resolved: coverage.calls } },
  });
});
