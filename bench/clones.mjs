// Gives the files of one commit of a clone. The clone is only read.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const unpacked = join(tmpdir(), "rbacheck-bench");

/** The entries of corpus.json or field.json. */
export const readList = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), "utf8"));

/** The folder that holds the commit's files. It is kept in the temporary folder for later runs. */
export function checkout(repository, commit) {
  const [owner, name] = repository.split("/");
  const folder = join(unpacked, commit, name);
  if (existsSync(folder)) return folder;

  const pattern = process.env.CORPUS_GIT ?? "clones/{owner}/{name}";
  const clone = resolve(pattern.replace("{owner}", owner).replace("{name}", name));
  if (!existsSync(clone)) throw new Error(`Clone ${repository} into ${clone}, or set CORPUS_GIT. See bench/README.md.`);

  mkdirSync(join(unpacked, commit), { recursive: true });
  const scratch = mkdtempSync(join(unpacked, "partial-"));
  const files = join(scratch, "files");
  mkdirSync(files);
  // An index of our own leaves the clone's alone. A partial clone must not fetch what it lacks.
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, "index"), GIT_NO_LAZY_FETCH: "1" };
  const git = (...args) => spawnSync("git", ["-C", clone, `--work-tree=${files}`, ...args], { env, encoding: "utf8" });
  try {
    if (git("read-tree", commit).status !== 0) throw new Error(`${clone} does not have commit ${commit}.`);
    const { status, stderr } = git("checkout-index", "--all");
    if (status !== 0) console.error(`Some files of ${repository} are absent: ${stderr.split("\n")[0]}`);
    renameSync(files, folder);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return folder;
}
