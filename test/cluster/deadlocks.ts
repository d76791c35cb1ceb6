// For each teardown rule, its failing example gets stuck on a real control plane, and its passing one does not.
import { expect, test } from "vitest";
import { boundInShop, example } from "../rules/teardown/example.ts";
import { Release } from "./release.ts";
import { CRDS, until } from "./stage.ts";

export function deadlockCases(stage) {
  /** Plays the same events on both examples. `play` says what came of them. */
  function both(rule, [stuck, freed], play, filesOf = (passing) => example(rule, passing)) {
    test.for([
      ["gets stuck", false],
      ["is prevented by the remedy", true],
    ])(`${rule} %s`, async ([, passing]) => {
      const release = await new Release(stage, `${rule}-${passing ? "passes" : "fails"}`, filesOf(passing)).install();
      expect(await play(release, passing)).toEqual(passing ? freed : stuck);
    });
  }

  async function deleted(path) {
    await stage.send("DELETE", path);
    return path;
  }

  /** Deletes a namespace, lets the controller try, and gives its answer and the namespace's fate. */
  async function afterDeleting(namespace, release, widget, cleanUp = () => release.release(widget)) {
    await stage.terminate(namespace);
    await until("the widget's deletion", async () => (await release.stateOf(widget)) === "terminating");
    const answer = await cleanUp();
    const path = `/api/v1/namespaces/${namespace}`;
    if ((await release.stateOf(widget)) === "gone") await stage.gone(path);
    return [answer, await release.stateOf(path)];
  }

  both(
    "unremoved-finalizer",
    [
      [200, "terminating"],
      [200, "gone"],
    ],
    async (release) => {
      const widget = await deleted(await release.finalized());
      const misspelt = /"example.com(\/.*)"\)/.exec(release.files["cleanup.go"])?.[1];
      return [await release.release(widget, misspelt && release.group + misspelt), await release.stateOf(widget)];
    },
  );

  both(
    "blocked-cleanup",
    [
      [403, "terminating"],
      [404, "gone"],
    ],
    async (release) => {
      const widget = await deleted(await release.finalized());
      const status = await release.send("DELETE", `/api/v1/namespaces/${release.shop}/secrets/first`);
      if (status === 404) await release.release(widget);
      return [status, await release.stateOf(widget)];
    },
  );

  both("stranded-object", ["terminating", "gone"], async (release, hasHook) => {
    const widget = release.path(release.name);
    await stage.send("PATCH", widget, { metadata: { finalizers: [release.finalizer] } });
    const playHook = async () => {
      const { metadata } = await until("the hook's pod", async () => (await release.pods("job-name=clear"))[0]);
      await release.send("DELETE", widget);
      await release.release(widget);
      const pod = `/api/v1/namespaces/${release.name}/pods/${metadata.name}`;
      await stage.send("PATCH", `${pod}/status`, { status: { phase: "Succeeded" } });
    };
    await Promise.all([release.uninstall(), hasHook && playHook()]);
    return release.stateOf(widget);
  });

  both("stranded-crd", ["terminating", "alive"], async (release) => {
    const widget = await release.finalized();
    await release.uninstall();
    const state = await release.stateOf(`${CRDS}/widgets.${release.group}`);
    await until("the widget to follow its CRD", async () => (await release.stateOf(widget)) === state);
    return state;
  });

  both(
    "namespace-deadlock",
    [
      ["no pod", "terminating"],
      [200, "gone"],
    ],
    async (release) => {
      const namespace = release.files["options.go"].includes('"shop"') ? release.shop : release.name;
      return afterDeleting(namespace, release, await release.finalized(namespace));
    },
  );

  both(
    "namespace-deadlock-grant",
    [
      [403, "terminating"],
      [200, "gone"],
    ],
    async (release, isProtected) => {
      const widget = await release.finalized();
      const binding = `/apis/rbac.authorization.k8s.io/v1/namespaces/${release.shop}/rolebindings/${release.name}`;
      return afterDeleting(release.shop, release, widget, async () => {
        await until("the binding's deletion", async () => (await release.stateOf(binding)) !== "alive");
        const status = await release.release(widget);
        if (isProtected) await stage.send("PATCH", binding, { metadata: { finalizers: null } });
        return status;
      });
    },
    (passing) => boundInShop(passing ? ", finalizers: [other.org/last]" : ""),
  );

  both("early-release", ["terminating", "gone"], async (release) => {
    await until("the CRD", () => stage.exists(`/apis/${release.group}/v1/gadgets`));
    const gadget = await release.finalized(release.shop, "Gadget");
    const widget = await deleted(await release.finalized());
    const waits = release.files["cleanup.go"].includes("c.Get(");
    const cleanUp = async () => {
      await release.send("DELETE", gadget);
      if (!waits || (await release.stateOf(gadget)) === "gone") await release.release(widget);
    };
    // The gadget's own cleanup is the slower, and the uninstall starts as soon as the widget is gone.
    await cleanUp();
    if ((await release.stateOf(widget)) !== "gone") await release.release(gadget).then(cleanUp);
    expect(await release.stateOf(widget)).toBe("gone");
    await release.uninstall();
    return release.stateOf(gadget);
  });

  both(
    "unwatched-finalizer",
    [
      [0, "terminating"],
      [1, "gone"],
    ],
    async (release) => {
      await stage.create(`/api/v1/namespaces/${release.shop}/configmaps`, "first");
      const widget = await release.finalized();
      const watched = [`/api/v1/namespaces/${release.shop}/configmaps`];
      if (release.files["setup.go"].includes("Watches(&api.Widget")) watched.push(widget.replace(/\/first$/, ""));
      // The operator starts again after the deletion, and reconciles what the first list of each watch brings.
      return afterDeleting(release.shop, release, widget, async () => {
        await stage.gone(`${watched[0]}/first`);
        const lists = await Promise.all(watched.map((path) => stage.send("GET", path)));
        const events = lists.flatMap(({ items }) => items).filter(({ metadata }) => metadata.name === "first");
        if (events.length > 0) await release.release(widget);
        return events.length;
      });
    },
  );

  both(
    "orphaned-webhook",
    [
      [500, "terminating"],
      [200, "gone"],
    ],
    async (release) => {
      const widget = await release.finalized();
      await release.uninstall();
      await deleted(widget);
      const { status } = await stage.plane.request("PATCH", widget, { body: { metadata: { finalizers: null } } });
      return [status, await release.stateOf(widget)];
    },
  );
}
