// The life of a Queue: created over outdated pods, changed, its Secret replaced by the user's, and deleted.
import { createNamespace, pod } from "./steps.mjs";

const core = "/api/v1/namespaces/shop";
const queues = "/apis/queues.example.com/v1/namespaces/shop/queues";

export const extraArgs = ({ metricsAddress }) => [`--metrics-bind-address=${metricsAddress}`];

export async function prepare(steps, { name }) {
  await createNamespace(steps, "shop");
  await steps.empty(queues);
  await steps.empty("/apis/coordination.k8s.io/v1/namespaces/queue-system/leases");
  await steps.create("/apis/storage.k8s.io/v1/storageclasses", {
    metadata: { name: "fast" },
    provisioner: "example.com/disks",
  });
  // Two, so that the event about an eviction repeats.
  for (const index of [0, 1]) {
    await steps.create(`${core}/pods`, pod(`${name}-${index}`, { "queues.example.com/queue": name }));
  }
  await steps.create(queues, {
    apiVersion: "queues.example.com/v1",
    kind: "Queue",
    metadata: { name },
    spec: { image: "example.com/broker:2", replicas: 3, storageClass: "fast" },
  });
}

export async function play(steps, { name, metricsAddress, adminToken }) {
  const queue = `${queues}/${name}`;
  await steps.reconciled(queue);
  await steps.until("the metrics", async () => {
    const headers = { authorization: `Bearer ${adminToken}` };
    const response = await fetch(`http://${metricsAddress}/metrics`, { headers }).catch(() => undefined);
    return response?.ok;
  });

  await steps.patch(`${core}/secrets/${name}`, { metadata: { ownerReferences: null } });
  await steps.patch(queue, { spec: { image: "example.com/broker:3", replicas: 5 } });
  await steps.reconciled(queue);

  await steps.remove(queue);
  await steps.gone(queue);
}
