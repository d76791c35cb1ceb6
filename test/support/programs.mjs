// Finds the outside programs that tests and scripts run: on PATH first, then among the pinned builds in .tools/.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const toolsFolder = fileURLToPath(new URL("../../.tools", import.meta.url));

/** The conda-forge build that supplies each program. `helm3` is Helm 3, whose file is also called `helm`. */
const builds = {
  helm: "kubernetes-helm=4.2.0",
  helm3: "kubernetes-helm=3.19.0",
  kustomize: "kustomize=5.8.1",
  kubectl: "kubernetes-client=1.34.3",
  // It downloads the later toolchain that a module asks for.
  go: "go-nocgo=1.26.3",
  shellcheck: "shellcheck=0.11.0",
  etcd: "etcd=3.4.16",
  "kube-apiserver": "kubernetes-server=1.34.3",
  "kube-controller-manager": "kubernetes-server=1.34.3",
};

const prefixOf = (program) => join(toolsFolder, builds[program].replace("=", "-"));
const binOf = (program) => join(prefixOf(program), "bin");

// Set on import, so that the library and every child process see the same programs. Helm 4 precedes Helm 3.
const pinnedFolders = Object.keys(builds)
  .filter((program) => program !== "helm3")
  .map(binOf);
process.env.PATH = [...new Set([...process.env.PATH.split(delimiter), ...pinnedFolders])].join(delimiter);

/** The path of a program, or undefined. */
export function findProgram(program) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  if (program === "helm3") candidates.push(join(binOf(program), "helm"));
  return candidates.find((path) => existsSync(path));
}

/** Installs those of the programs that are absent, if a conda client is there. Returns those still absent. */
export function installPrograms(programs = Object.keys(builds).filter((program) => program !== "shellcheck")) {
  const client = ["micromamba", "mamba", "conda"].find(findProgram);
  for (const program of programs) {
    if (client && !findProgram(program)) install(client, program);
  }
  return programs.filter((program) => !findProgram(program));
}

/** For scripts that cannot go on without the programs. */
export function requirePrograms(programs) {
  const absent = installPrograms(programs);
  if (absent.length > 0) throw new Error(`Put ${absent.join(", ")} on PATH, or install micromamba, mamba or conda.`);
}

function install(client, program) {
  console.error(`Installing ${builds[program]} from conda-forge into .tools/`);
  const source = ["--override-channels", "--channel", "conda-forge", builds[program]];
  const result = spawnSync(client, ["create", "--yes", "--quiet", "--prefix", prefixOf(program), ...source], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  if (result.status !== 0) rmSync(prefixOf(program), { recursive: true, force: true });
}
