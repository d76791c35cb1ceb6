import { Catalog } from "../kube/catalog.ts";
import { groupOf, type KubeObject, listAt, textAt } from "../kube/object.ts";
import type { Install } from "../model/install.ts";
import type { Container } from "../model/workload.ts";
import { usesInstallsRbac } from "./containers.ts";

/** The paths of the installs that run one of our programs or, running nothing, serve our accounts or kinds. */
export function relevantPaths(installs: Install[], containers: Container[], catalog: Catalog): Set<string> {
  const ours = containers.filter((container) => container.program && usesInstallsRbac(container));
  const accounts = new Set(ours.map(({ subject }) => subject.name).filter((name) => name !== "default"));
  const running = new Set(containers.map(({ install }) => install));
  const servesUs = ({ object }: { object: KubeObject }): boolean => {
    const group = groupOf(object.apiVersion);
    const isCustom = catalog.byKind(group, object.kind) && !Catalog.builtin().byKind(group, object.kind);
    return isCustom || listAt(object, "subjects").some((subject) => accounts.has(textAt(subject, "name") ?? ""));
  };
  // Loose YAML that runs only other projects' programs is a sample, whatever else it holds.
  const serving = installs.filter(
    (install) => (install.kind === "helm" || !running.has(install)) && install.manifests.some(servesUs),
  );
  return new Set([...ours.map(({ install }) => install), ...serving].map(({ path }) => path));
}
