// An application with two pods, a Service and an autoscaler is put to sleep.
import { createNamespace, pod } from "./steps.mjs";

const core = "/api/v1/namespaces/staging";
const hibernations = "/apis/sleep.example.com/v1/namespaces/staging/hibernations";

export const extraArgs = () => [];

export async function prepare(steps, { name }) {
  const labels = { app: name };
  await createNamespace(steps, "staging");
  await steps.empty(hibernations);
  await steps.empty("/apis/coordination.k8s.io/v1/namespaces/hibernator-system/leases");
  await steps.create("/api/v1/namespaces/hibernator-system/configmaps", {
    metadata: { name: "hibernator" },
    data: { placeholder: "asleep" },
  });
  await steps.create("/apis/apps/v1/namespaces/staging/deployments", {
    metadata: { name },
    spec: { replicas: 2, selector: { matchLabels: labels }, template: pod(name, labels) },
  });
  await steps.create("/apis/autoscaling/v2/namespaces/staging/horizontalpodautoscalers", {
    metadata: { name, labels },
    spec: { maxReplicas: 4, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name } },
  });
  await steps.create(`${core}/services`, { metadata: { name }, spec: { selector: labels, ports: [{ port: 80 }] } });
  // Two, so that the events about a pod repeat.
  for (const index of [0, 1]) await steps.create(`${core}/pods`, pod(`${name}-${index}`, labels));
  await steps.create(hibernations, { apiVersion: "sleep.example.com/v1", kind: "Hibernation", metadata: { name } });
}

export async function play(steps, { name }) {
  await steps.reconciled(`${hibernations}/${name}`);
}
