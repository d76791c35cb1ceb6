// What a scenario does to the cluster, as its administrator.
import { waitFor } from "../../test/support/control-plane.mjs";

/** The steps of one trial. Each throws once `signal` aborts, which ends the scenario. */
export function stepsFor(plane, signal) {
  async function send(method, path, body, tolerated) {
    signal.throwIfAborted();
    const response = await plane.request(method, path, { body });
    if (response.status === tolerated) return undefined;
    if (response.status >= 300) throw new Error(`${method} ${path}: ${response.body.message}`);
    return response.body;
  }
  const read = (path) => send("GET", path, undefined, 404);
  const until = (what, probe) =>
    waitFor(
      what,
      () => {
        signal.throwIfAborted();
        return probe();
      },
      60,
    );

  return {
    until,
    /** Creates the object, unless an earlier trial did. */
    create: (collection, object) => send("POST", collection, object, 409),
    patch: (path, changes) => send("PATCH", path, changes),
    remove: (path) => send("DELETE", path, undefined, 404),
    gone: (path) => until(`${path} to go`, async () => !(await read(path))),
    reconciled: (path) =>
      until(`${path} to be reconciled`, async () => {
        const object = await read(path);
        return object.status?.observedGeneration === object.metadata.generation;
      }),
    /** Deletes every object of a collection, whatever its finalizers. */
    async empty(collection) {
      for (const { metadata } of (await read(collection)).items) {
        await send("PATCH", `${collection}/${metadata.name}`, { metadata: { finalizers: null } }, 404);
        await send("DELETE", `${collection}/${metadata.name}`, undefined, 404);
      }
    },
  };
}

/** A pod that is never scheduled, so the API server has no kubelet to call. */
export function pod(name, labels, image = "example.com/app:1") {
  return { metadata: { name, labels }, spec: { containers: [{ name: "main", image }] } };
}

export async function createNamespace({ create }, name) {
  await create("/api/v1/namespaces", { metadata: { name } });
  await create(`/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: "default" } });
}
