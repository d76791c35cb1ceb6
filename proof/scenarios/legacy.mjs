// The life of a Report: created, changed, one of its runs failing, and deleted.
import { createNamespace, pod } from "./steps.mjs";

const core = "/api/v1/namespaces/analytics";
const reports = "/apis/reports.example.com/v1/namespaces/analytics/reports";

export const extraArgs = () => [];

export async function prepare(steps, { name }) {
  await createNamespace(steps, "analytics");
  await steps.empty(reports);
  await steps.empty(`${core}/pods`);
  await steps.empty("/apis/coordination.k8s.io/v1/namespaces/report-system/leases");
  await steps.empty("/api/v1/namespaces/report-system/configmaps");
  await steps.create(`${core}/serviceaccounts`, { metadata: { name: "report-runner" } });
  await steps.create(`${core}/secrets`, { metadata: { name: "warehouse" } });
  await steps.create(`${core}/persistentvolumeclaims`, {
    metadata: { name },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  });
  await steps.create(reports, {
    apiVersion: "reports.example.com/v1",
    kind: "Report",
    metadata: { name },
    spec: { schedule: "0 6 * * *", query: "select 1", credentials: "warehouse" },
  });
}

export async function play(steps, { name }) {
  const report = `${reports}/${name}`;
  await steps.reconciled(report);
  await steps.patch(report, { spec: { query: "select 2" } });
  await steps.reconciled(report);

  await steps.create(`${core}/pods`, pod(name, { "reports.example.com/report": name }));
  await steps.patch(`${core}/pods/${name}/status`, { status: { phase: "Failed" } });
  await steps.gone(`${core}/pods/${name}`);

  await steps.remove(report);
  await steps.gone(report);
}
