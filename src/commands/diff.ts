import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import type { DiffReport } from "../model/change.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { withTemporaryFolder } from "../model/temporary.ts";
import { compareSides, type Side } from "../project/compare.ts";
import { findRevision, unpack } from "../project/revision.ts";
import { type Examination, examine } from "./check.ts";

const NOTHING: Side = { findings: [], matrices: [] };

/** Compares the work tree with a commit: what it needs, what it is granted, and what is wrong with it. */
export async function diff(ref: string, options: RepositoryOptions = {}): Promise<DiffReport> {
  if (options.installs?.includes("-")) {
    throw new InputError("diff cannot take an install from standard input, since it renders each side itself");
  }
  const dir = options.dir ?? ".";
  const revision = await findRevision(dir, ref, options.signal);
  const after = await examine(options);
  const head = { ref, commit: revision.commit };

  return withTemporaryFolder(async (copy) => {
    options.onProgress?.(`reading ${ref}`);
    // All of it, since installs, local modules and go.work may lie outside the checked folder.
    await unpack(revision, copy, options.signal);
    const before = await examine(movedOptions(options, realpathSync(dir), revision.root, copy)).catch(
      (error: unknown) => {
        if (error instanceof InputError) return error;
        throw error;
      },
    );
    if (before instanceof InputError) {
      const unreadable = before.message.replaceAll(copy, ref);
      return { ...head, unreadable, ...compareSides(NOTHING, sideOf(after)) };
    }
    return { ...head, ...compareSides(sideOf(before), sideOf(after)) };
  });
}

function sideOf({ report, matrices }: Examination): Side {
  return { findings: report.findings, matrices: matrices() };
}

/** The same options, with each path into the work tree turned into one into the copy. */
function movedOptions(options: RepositoryOptions, dir: string, root: string, copy: string): RepositoryOptions {
  const moved = (path: string): string => {
    const real = realpathSync([resolve(dir, path), resolve(path)].find(existsSync) ?? path);
    const below = relative(root, real);
    return below.startsWith("..") || isAbsolute(below) ? real : join(copy, below);
  };
  const installs = options.installs?.map(moved);
  return {
    ...options,
    dir: moved(dir),
    // An install that the change adds is left out. If all are new, they stay, so that none is discovered instead.
    installs: installs?.some(existsSync) ? installs.filter(existsSync) : installs,
    // A values file that git does not track, such as one made for this run, serves both sides.
    values: options.values?.map((path) => [moved(path), resolve(dir, path)].find(existsSync) ?? path),
    config: options.config && [moved(resolve(options.config)), options.config].find(existsSync),
  };
}
