import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { stuck } from "../../src/commands/stuck.ts";
import { InputError } from "../../src/model/error.ts";
import { makeProject, run } from "../support/project.ts";
import { kubeconfigOf, startServer, writeKubeconfig } from "./proxy.ts";

/** Runs `stuck` against a server that refuses everyone, and tells who knocked. */
async function knock(setUp) {
  const server = await startServer(() => ({ status: 401, body: {} }));
  const { args = [], env } = setUp(server.url);
  const result = await run(["stuck", ...args], { env });
  await server.close();
  return { ...result, authorization: server.requests[0]?.headers.authorization };
}

const config = (...args) => JSON.stringify(kubeconfigOf(...args));

describe.concurrent("the kubeconfig", () => {
  test("is merged from KUBECONFIG: the first file wins, and absent or empty ones are skipped", async () => {
    const { authorization } = await knock((url) => {
      const folder = makeProject({ empty: "", a: config(url, { token: "a" }), b: config(url, { token: "b" }) });
      return { env: { KUBECONFIG: ["absent", "empty", "a", "b"].map((name) => join(folder, name)).join(delimiter) } };
    });
    expect(authorization).toBe("Bearer a");
  });

  test("yields the context that --context names", async () => {
    const { authorization } = await knock((url) => {
      const folder = makeProject({ a: config(url, { token: "a" }, "a"), b: config(url, { token: "b" }, "b") });
      return { args: ["--context", "b"], env: { KUBECONFIG: join(folder, "a") + delimiter + join(folder, "b") } };
    });
    expect(authorization).toBe("Bearer b");
  });

  test("may have a byte-order mark, CRLF and a relative tokenFile", async () => {
    const { authorization } = await knock((url) => {
      const lines = Object.entries(kubeconfigOf(url, { tokenFile: "token" })).map(
        ([key, value]) => `${key}: ${JSON.stringify(value)}\r\n`,
      );
      const folder = makeProject({ config: `\uFEFF${lines.join("")}`, token: "from-file\r\n" });
      return { args: ["--kubeconfig", join(folder, "config")] };
    });
    expect(authorization).toBe("Bearer from-file");
  });

  const withPlugin = (script) => (url) => {
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "./login" };
    const folder = makeProject({ config: config(url, { exec }), login: `#!/bin/sh\n${script}\n` });
    chmodSync(join(folder, "login"), 0o755);
    return { args: ["--kubeconfig", join(folder, "config")] };
  };

  test("may name a credential plugin", async () => {
    const script = `test -n "$KUBERNETES_EXEC_INFO" && echo '{"status":{"token":"from-plugin"}}'`;
    expect((await knock(withPlugin(script))).authorization).toBe("Bearer from-plugin");
  });

  test.for([
    ["echo 'session expired' >&2; exit 1", "session expired"],
    ["echo bare-token", "its plugin did not print JSON"],
  ])("whose plugin runs `%s` exits 2 with the cause", async ([script, cause]) => {
    const { status, stderr } = await knock(withPlugin(script));
    expect(stderr).toMatch(new RegExp(`config: cannot get the credentials of context "local": ${cause}\n$`));
    expect(status).toBe(2);
  });

  test.for([
    ["users:\n- user: {token: hidden\n  name: [", "cannot read this kubeconfig: not valid YAML at line 3"],
    ["just text", "cannot read this kubeconfig: it is not a YAML mapping"],
    ["clusters: []", "there is no current context. Choose one with --context."],
    ["current-context: prod", 'there is no context "prod".'],
    [config("no-scheme"), 'the server of cluster "local" is not an http or https URL.'],
  ])("%j is refused", async ([text, message]) => {
    const file = join(makeProject({ config: text }), "config");
    await expect(stuck({ kubeconfig: file })).rejects.toThrow(new InputError(`${file}: ${message}`));
  });

  test.for([
    [{ token: "two\nlines" }, "Invalid character in header"],
    [{ "client-certificate-data": "YWJj", "client-key-data": "YWJj" }, "PEM"],
  ])("with the credentials %j is refused", async ([user, cause]) => {
    const server = await startServer(() => ({ status: 401, body: {} }));
    const attempt = stuck({ kubeconfig: writeKubeconfig(server.url, user) }).finally(server.close);
    await expect(attempt).rejects.toThrow(new RegExp(`cannot get the credentials of context "local": .*${cause}`));
  });

  test("must exist", async () => {
    const { status, stderr } = await run(["stuck"], { env: { KUBECONFIG: join(makeProject({}), "absent") } });
    expect(stderr).toMatch(/there is no kubeconfig at .*absent/);
    expect(status).toBe(2);
  });
});

describe.concurrent("the error names the cause when the server", () => {
  test("is not listening", async () => {
    const server = await startServer(() => undefined);
    await server.close();
    const { status, stderr } = await run(["stuck", "--kubeconfig", writeKubeconfig(server.url)]);
    expect(stderr).toContain(`cannot reach ${server.url}: connect ECONNREFUSED`);
    expect(status).toBe(2);
  });

  test.for([
    ["stays silent", undefined, "no answer in 10 s"],
    ["is not Kubernetes", { body: "<html>" }, "the answer is not what the Kubernetes API gives"],
    ["forbids discovery", { status: 403, body: { message: "anonymous cannot get path" } }, "anonymous cannot get path"],
  ])("%s", async ([, answer, message]) => {
    const server = await startServer(() => answer);
    const error = await stuck({ kubeconfig: server.kubeconfig }).catch((thrown) => thrown);
    await server.close();
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  });
});

test.concurrent.for([
  [["shop"], "is not KIND/NAME"],
  [["-n", "../x"], "cannot be the name of a namespace"],
  [["-A", "-n", "shop"], "cannot be used with"],
  [["--older-than", "soon"], "Write it like 30s"],
])("stuck %s is refused before any request", async ([args, message]) => {
  const result = await knock((url) => ({ args: ["--kubeconfig", writeKubeconfig(url, { token: "t" }), ...args] }));
  expect(result).toMatchObject({ status: 2, authorization: undefined, stderr: expect.stringContaining(message) });
});
