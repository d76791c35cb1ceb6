/** What to read, for every command that looks at a repository. */
export interface SurveyOptions {
  /** The repository's folder. */
  dir: string;
  /**
   * Charts, kustomizations, OLM bundles, YAML files or folders, or "-" for `stdin`. A relative path is looked for
   * under `dir`, then under the working folder. With none, every install is discovered.
   */
  installs?: string[];
  /** Helm values files. With these or `set`, exactly that configuration is checked. */
  values?: string[];
  /** Helm's `KEY=VALUE` settings. */
  set?: string[];
  release?: string;
  /** A chart's release namespace. For other installs, the namespace of objects that name none. */
  namespace?: string;
  kubeVersion?: string;
  apiVersions?: string[];
  /** The rendered YAML that the install "-" stands for. */
  stdin?: string;
  /** Whether to try a chart's other settings too. True unless `values` or `set` is given. */
  variants?: boolean;
  signal?: AbortSignal;
  /** Called with a short phrase as each step starts. */
  onProgress?: (step: string) => void;
}
