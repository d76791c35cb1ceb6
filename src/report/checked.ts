import type { Checked, CheckReport } from "../model/finding.ts";
import { installName, shortList } from "./details.ts";
import { count } from "./terminal.ts";

const KIND_NAMES: Record<string, string> = {
  helm: "Helm chart",
  kustomize: "kustomization",
  olm: "OLM bundle",
  yaml: "YAML",
  embedded: "YAML that a program applies",
  cluster: "live cluster",
};

/** One install as a heading, and what there is to say of it. */
export interface CheckedInstall {
  path: string;
  summary: string;
  lines: string[];
}

/** "Checked 2 installs (and 5 variants), 1 identity and 1 program; 209 of 212 calls resolved". */
export function checkedSummary({ checked, coverage }: CheckReport): string {
  const variants = checked.installs.reduce((sum, install) => sum + install.variants.length, 0);
  const ours = checked.links.filter((link) => link.program !== undefined && !link.unchecked);
  const identities = new Set(ours.map(({ install, subject }) => `${install} ${subject.kind} ${subject.name}`)).size;
  return (
    `Checked ${count(checked.installs.length, "install")}${variants > 0 ? ` (and ${count(variants, "variant")})` : ""}, ` +
    `${count(identities, "identity", "identities")} and ${count(checked.programs.length, "program")}; ` +
    `${coverage.resolved} of ${count(coverage.calls, "API call")} resolved`
  );
}

export function checkedInstalls({ installs, links }: Checked, full: boolean): CheckedInstall[] {
  return installs.map(({ path, kind, namespace, variants, assumptions }) => {
    const own = links.filter((link) => link.install === path);
    const sidecars = [...new Set(own.filter((link) => link.program === undefined).map((link) => link.container))];
    const lines = [
      ...own.flatMap((link) => linkLine(link, full)),
      ...(sidecars.length > 0 ? [`not from this repository, so not checked: ${shortList(sidecars, full)}`] : []),
      ...(own.length === 0 ? ["it runs no container"] : []),
      ...(full ? variants.map((variant) => `tried ${variant}`) : []),
      ...assumptions,
    ];
    const tried = variants.length > 0 ? `, ${count(variants.length, "variant")}` : "";
    const where = namespace === "" ? "" : `, namespace ${namespace}`;
    return {
      path: installName(path),
      summary: `${KIND_NAMES[kind] ?? kind}${where}${tried}`,
      lines: [...new Set(lines)],
    };
  });
}

function linkLine(link: Checked["links"][number], full: boolean): string[] {
  const { container, program, subject, evidence, unchecked } = link;
  if (program === undefined) return [];
  if (unchecked) return [`${container} runs ${programName(program)}, and is not checked: ${unchecked}`];
  const why = full && evidence.length > 0 ? ` (${evidence.join("; ")})` : "";
  return [`${container} runs ${programName(program)} as ${subject.name}${why}`];
}

/** A program as `go build` takes it, which reads better than a bare ".". */
export function programName(path: string): string {
  return path === "." ? "the root package" : `./${path}`;
}
