import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../model/error.ts";

/** A commit of the repository that holds a folder. */
export interface Revision {
  commit: string;
  /** The root of the work tree. */
  root: string;
}

interface Blob {
  path: string;
  id: string;
  size: number;
  isLink: boolean;
}

/** Blobs are read in batches of about this many bytes, which bounds memory. */
const BATCH_BYTES = 32 * 1024 * 1024;
const LINK_MODE = "120000";

export async function findRevision(dir: string, ref: string, signal?: AbortSignal): Promise<Revision> {
  const root = await git(dir, ["rev-parse", "--show-toplevel"], signal);
  const verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`];
  const commit = await git(dir, verify, signal).catch(() => {
    throw new InputError(`git knows no commit "${ref}" here. In a shallow clone, fetch it first.`);
  });
  return { root: root.toString().trimEnd(), commit: commit.toString().trim() };
}

/**
 * Writes a commit's files into `target`. It reads the objects themselves: a checkout would
 * run the repository's filters, and `git archive` leaves out what `export-ignore` names.
 */
export async function unpack({ root, commit }: Revision, target: string, signal?: AbortSignal): Promise<void> {
  const listing = await git(root, ["ls-tree", "-r", "-l", "-z", commit], signal);
  const links: [path: string, content: Buffer][] = [];
  for (const batch of batches(blobsOf(listing.toString()))) {
    const input = batch.map(({ id }) => `${id}\n`).join("");
    const output = await git(root, ["cat-file", "--batch=", "--buffer"], signal, input);
    let offset = 0;
    for (const { path, size, isLink } of batch) {
      // Each blob stands between two line breaks.
      const content = output.subarray(offset + 1, offset + 1 + size);
      offset += size + 2;
      mkdirSync(dirname(join(target, path)), { recursive: true });
      if (isLink) links.push([join(target, path), Buffer.from(content)]);
      else writeFileSync(join(target, path), content);
    }
  }
  // Links come last, so that no file is written through one.
  for (const [path, content] of links) symlinkSync(content, path);
}

function blobsOf(listing: string): Blob[] {
  return listing.split("\0").flatMap((entry) => {
    const [, mode, id = "", size, path] = /^(\d+) blob (\w+) +(\S+)\t(.*)/s.exec(entry) ?? [];
    if (path === undefined || path.split(/[\\/]/).includes("..")) return [];
    if (Number.isNaN(Number(size)))
      throw new InputError(`this clone lacks ${path} at that commit; fetch it without a filter`);
    return [{ path, id, size: Number(size), isLink: mode === LINK_MODE }];
  });
}

function* batches(blobs: Blob[]): Generator<Blob[]> {
  let batch: Blob[] = [];
  let bytes = 0;
  for (const blob of blobs) {
    batch.push(blob);
    bytes += blob.size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function git(dir: string, args: string[], signal?: AbortSignal, input = ""): Promise<Buffer> {
  const env = { ...process.env, GIT_NO_LAZY_FETCH: "1" };
  const options = { encoding: "buffer", maxBuffer: Number.POSITIVE_INFINITY, env, signal } as const;
  return new Promise((resolve, reject) => {
    const child = execFile("git", ["-C", dir, ...args], options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") reject(new InputError("diff needs git on PATH"));
      else
        reject(
          signal?.aborted
            ? error
            : new InputError(
                `git: ${stderr
                  .toString()
                  .trim()
                  .replace(/^fatal: /, "")}`,
              ),
        );
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}
