/** How a caller follows and stops a long job. */
export interface JobOptions {
  /** When it aborts, the job ends its children, removes its temporary files and rejects. */
  signal?: AbortSignal;
  /** Called as each step starts, with a phrase such as "rendering charts/operator". */
  onProgress?: (step: string) => void;
}

/** How to render an install. */
export interface RenderOptions {
  /** Helm values files. With these or `set`, exactly that configuration is checked. */
  values?: string[];
  /** Helm values, each as `key=value`. */
  set?: string[];
  release?: string;
  namespace?: string;
  kubeVersion?: string;
  apiVersions?: string[];
}

/** The options of every command that reads a repository. */
export interface RepositoryOptions extends RenderOptions, JobOptions {
  /** The repository's folder. The working folder by default. */
  dir?: string;
  /** Charts, kustomizations, OLM bundles, YAML files or folders, or "-". Absent or empty: find them. */
  installs?: string[];
  /** The rendered YAML that the install "-" stands for. */
  stdin?: string;
  /** The configuration file. By default `rbacheck.yaml` in `dir`, if there is one. */
  config?: string;
}
