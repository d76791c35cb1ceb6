import { posix } from "node:path";
import { findEmbedded, isTemplate } from "./embedded.ts";
import { isChartFile } from "./helm/chart.ts";
import { findKustomizations } from "./kustomize/discover.ts";
import { isKustomizationFile } from "./kustomize/tree.ts";
import { isReleaseCopy, isSideMaterial, newestOfEach } from "./layout.ts";
import { findBundles, isCsvFile } from "./olm.ts";
import { findPlainInstalls } from "./plain.ts";
import { foldersAbove, isYaml, type Repository } from "./repository.ts";
import type { InstallSource } from "./source.ts";

/** Every way that the repository offers to install something. Whether that is one of its programs is decided later. */
export function discoverInstalls(repository: Repository): InstallSource[] {
  const relevant = repository.paths.filter((path) => isYaml(path) || isChartFile(path) || isKustomizationFile(path));
  const shipped = relevant.filter((path) => !isSideMaterial(path));
  const found = discoverAmong(
    repository,
    shipped,
    shipped.filter((path) => !isReleaseCopy(path)),
  );
  if (found.length > 0) return found;
  // Some projects keep their only manifests in docs/ or hack/.
  const rest = relevant.filter((path) => !isReleaseCopy(path) && !/(^|\/)(tests?|testdata|e2e)\//.test(path));
  return discoverAmong(repository, rest, rest);
}

function discoverAmong(repository: Repository, paths: string[], current: string[]): InstallSource[] {
  const chartFolders = new Set(paths.filter(isChartFile).map(posix.dirname));
  const bundleFolders = new Set(paths.filter(isCsvFile).map(posix.dirname));
  const isLoose = (path: string): boolean =>
    !bundleFolders.has(posix.dirname(path)) &&
    !foldersAbove(path).some(
      (folder) => chartFolders.has(folder) && (folder !== "." || /^(templates|charts|crds)\//.test(path)),
    );

  const loose = current.filter(isLoose);
  const { folders, used } = findKustomizations(repository, loose);
  const unused = loose.filter((path) => isYaml(path) && !used.has(path) && !isKustomizationFile(path));
  const embedded = findEmbedded(repository, unused);
  const claimed = new Set(embedded.flatMap(({ files }) => files));
  const plain = unused.filter((path) => !claimed.has(path) && !isTemplate(repository.read(path) ?? ""));
  return [
    ...findCharts(repository, chartFolders),
    ...folders.map((path): InstallSource => ({ kind: "kustomize", path, files: [] })),
    ...findBundles(repository, paths),
    ...findPlainInstalls(repository, plain, new Set(loose.filter(isKustomizationFile).map(posix.dirname))),
    ...embedded,
  ];
}

/** Charts that are neither sub-charts, nor empty, nor libraries, nor older copies. */
function findCharts(repository: Repository, folders: Set<string>): InstallSource[] {
  const charts = [...folders]
    .filter((path) => !(posix.basename(posix.dirname(path)) === "charts" && folders.has(posix.join(path, "../.."))))
    .filter((path) => ["templates", "charts"].some((name) => repository.typeOf(posix.join(path, name))))
    .filter((path) => !/^type: *["']?library/m.test(repository.read(posix.join(path, "Chart.yaml")) ?? ""))
    .map((path) => ({ path, name: path.replace(/v?\d+\.\d+[^/]*/g, ""), version: path }));
  return newestOfEach(charts).map(({ path }) => ({ kind: "helm", path, files: [] }));
}

/** Tells what kind of install the user has named. */
export function sourceAt(repository: Repository, named: string): InstallSource {
  const given = repository.admit(named);
  const isEntry = isChartFile(given) || isKustomizationFile(given);
  const path = isEntry ? posix.dirname(given) : given;
  const under = repository.typeOf(path) === "folder" ? repository.filesUnder(path) : [path];
  const direct = under.filter((file) => posix.dirname(file) === path);
  if (direct.some(isChartFile)) return { kind: "helm", path, files: [] };
  if (direct.some(isKustomizationFile)) return { kind: "kustomize", path, files: [] };

  const [bundle] = findBundles(repository, under);
  if (bundle) return { ...bundle, path };
  const files = under.filter((file) => file === path || isYaml(file) || file.endsWith(".json"));
  return { kind: files.some((file) => isTemplate(repository.read(file) ?? "")) ? "embedded" : "yaml", path, files };
}
