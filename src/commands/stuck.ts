import { readCluster } from "../cluster/reader.ts";
import { findStuck } from "../cluster/stuck/find.ts";
import type { ConnectionOptions } from "../model/connection.ts";
import { InputError } from "../model/error.ts";
import type { StuckReport } from "../model/stuck.ts";
import { kubectlFor } from "../report/stuck-force.ts";
import { stepsFor } from "../report/stuck-steps.ts";

export interface StuckOptions extends ConnectionOptions {
  /** One object, as `KIND/NAME`. By default, everything that has been terminating for a while. */
  target?: string;
  /** How many seconds make a while. 60 by default. A `target` is explained however recent. */
  olderThan?: number;
  /** The controller's repository, in which to find the code that removes each finalizer. */
  repo?: string;
}

/** Says why objects will not go away, and how to free them. It only reads. */
export async function stuck(options: StuckOptions = {}): Promise<StuckReport> {
  const { target, namespace, olderThan = 60, repo, signal, onProgress } = options;
  if (target !== undefined && !/^[^/]+\/(?!\.\.?$)[^/]+$/.test(target)) {
    throw new InputError(`"${target}" is not KIND/NAME, such as namespace/shop or crd/widgets.example.com.`);
  }
  // Reading Go is most of the package, and is loaded only for this.
  const source = repo === undefined ? undefined : await import("./live.ts");
  const opened = await source?.openCode({ dir: repo, signal, onProgress });
  return readCluster(options, async (reader) => {
    const removals = source && opened ? await source.removalsIn(opened, reader) : [];
    onProgress?.("reading the cluster's objects");
    const found = await findStuck(reader, { target, namespace, olderThan, removals });
    return { ...found, steps: stepsFor(found.stuck, kubectlFor(options)) };
  });
}
