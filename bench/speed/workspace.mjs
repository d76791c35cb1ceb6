// A repository, a cluster and logs that give every command something to find. The package check uses them too.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "../../test/support/control-plane.mjs";

/** The options of a control plane whose audit log holds only the requests of service accounts. */
export const planeOptions = { audit: [{ level: "Metadata", userGroups: ["system:serviceaccounts"] }] };

/**
 * Commits the project in `dir`, installs its deploy/ folder, and leaves `stuckObjects` terminating. The logs hold a
 * real refusal `logLines` times. Returns each command, with its arguments, its exit status and its library call.
 */
export async function prepareCommands(plane, dir, { logLines = 1, stuckObjects = 1 } = {}) {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", ["-C", dir, ...identity, ...args]);
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
  const reset = () => {
    git("reset", "--quiet", "--hard");
    git("clean", "--quiet", "--force");
  };

  plane.kubectl(["create", "--recursive", `--filename=${join(dir, "deploy")}`]);
  await leaveStuck(plane, stuckObjects);
  const { log, auditLog } = await writeLogs(plane, logLines);
  const { kubeconfig } = plane;
  return [
    { args: ["check", dir], status: 1, call: ({ check }) => check({ dir }) },
    { args: ["needs", dir], status: 0, call: ({ needs }) => needs({ dir }) },
    { args: ["diff", "HEAD", dir], status: 0, call: ({ diff }) => diff("HEAD", { dir }) },
    { args: ["fix", dir], status: 0, call: ({ fix }) => fix({ dir }), reset },
    { args: ["accept", dir], status: 0, call: ({ accept }) => accept({ dir }), reset },
    { args: ["explain", log], status: 1, call: ({ explain }) => explain({ logs: [log] }) },
    { args: ["audit", auditLog], status: 1, call: ({ audit }) => audit({ logs: [auditLog] }) },
    {
      args: ["cluster", dir, `--kubeconfig=${kubeconfig}`],
      status: 1,
      call: ({ cluster }) => cluster({ dir, kubeconfig }),
    },
    {
      args: ["stuck", "--older-than=0", `--kubeconfig=${kubeconfig}`],
      status: 1,
      call: ({ stuck }) => stuck({ olderThan: 0, kubeconfig }),
    },
  ];
}

async function leaveStuck(plane, count) {
  const configMaps = "/api/v1/namespaces/default/configmaps";
  for (let index = 0; index < count; index++) {
    const metadata = { name: `held-${index}`, finalizers: ["example.com/cleanup"] };
    await plane.request("POST", configMaps, { body: { metadata } });
  }
  await plane.request("DELETE", configMaps);
}

async function writeLogs(plane, lines) {
  const { body } = await plane.request("GET", "/api/v1/nodes", { token: await plane.tokenFor("default", "reader") });
  const event = await waitFor("the audit event", () => readFileSync(plane.auditLog, "utf8").match(/.*"code":403.*\n/));
  const [log, auditLog] = [join(plane.folder, "controller.log"), join(plane.folder, "repeated-audit.log")];
  writeFileSync(log, `${body.message}\n`.repeat(lines));
  const events = Array.from({ length: lines }, (_, index) => event[0].replace('"auditID":"', `$&${index}-`));
  writeFileSync(auditLog, events.join(""));
  return { log, auditLog };
}
