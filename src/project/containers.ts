import { type KubeObject, listAt, textAt, valueAt } from "../kube/object.ts";
import { writtenRules } from "../kube/rule.ts";
import { isRole } from "../kube/validation.ts";
import { InputError } from "../model/error.ts";
import type { Install, Manifest } from "../model/install.ts";
import { accountOf, podPathOf, runsAsNode } from "../model/pods.ts";
import type { Invocation } from "../model/program.ts";
import type { Container, Subject } from "../model/workload.ts";
import { commandLinesOf, knownArguments } from "./command-line.ts";
import type { Config, LinkSetting } from "./config.ts";
import { launchOf } from "./invocation.ts";
import type { Linker } from "./linker.ts";

/** Whom a container is taken for when it does not use its pod's account. Nothing is known of what it is granted. */
const OUTSIDER: Subject = { kind: "User", name: "<own credentials>" };

/** The containers of an install, each with its identity and, where there is a linker, its program. */
export function containersOf(
  install: Install,
  linker?: Linker,
  overrides: LinkSetting[] = [],
  isLastResort = false,
): Container[] {
  return install.manifests.flatMap((manifest) => {
    const pod = podPathOf(manifest.object);
    if (!pod) return [];
    return ["containers", "initContainers"].flatMap((field) =>
      listAt(manifest.object, ...pod, "spec", field).map((_, index) => {
        const isMain = field === "containers" && index === 0 && accountOf(manifest.object) !== "default";
        const container = containerAt(
          install,
          manifest,
          [...pod, "spec", field, index],
          linker,
          isLastResort && isMain,
        );
        const override = overrides.findLast((setting) => isAbout(setting, container));
        return override ? overridden(container, override, linker) : container;
      }),
    );
  });
}

/**
 * The containers of all installs. If none looks like ours, the one workload with an account of its own is taken to be,
 * provided that the user named its install, or that its roles speak of an API group which the program spells.
 */
export function linkedContainers(
  installs: Install[],
  linker: Linker,
  overrides: LinkSetting[],
  areNamed: boolean,
): Container[] {
  const all = (isLastResort: boolean): Container[] =>
    installs.flatMap((install) => containersOf(install, linker, overrides, isLastResort));
  const containers = all(false);
  if (containers.some(({ program }) => program)) return containers;
  const guessed = all(true);
  const linked = guessed.filter(({ program }) => program);
  const images = new Set(linked.map(({ image }) => image.replace(/[:@][^/]*$/, "")));
  const sharesGroup = ({ install, program }: Container): boolean =>
    customGroupsOf(install).some((group) => program && linker.traits.mentions(program, group));
  return images.size === 1 && (areNamed || linked.some(sharesGroup)) ? guessed : containers;
}

function customGroupsOf({ manifests }: Install): string[] {
  const groups = manifests
    .flatMap(({ object }) => (isRole(object) ? writtenRules(object) : []))
    .flatMap(({ apiGroups }) => apiGroups);
  return groups.filter((group) => group.includes(".") && !group.endsWith(".k8s.io"));
}

/** Whether the install's RBAC decides what a container may do. */
export function usesInstallsRbac({ unchecked }: Container): boolean {
  return unchecked === undefined;
}

/** Refuses a link of the configuration that names no program, and, if given all containers, one that names none. */
export function checkLinks(config: Config, { programs }: Linker, all?: Container[]): void {
  for (const [index, setting] of config.links.entries()) {
    const { file, line } = config.locate(["links", index]);
    if (setting.program && !programs.some(({ path }) => path === folderOf(setting.program))) {
      const known = programs.map(({ path }) => path).join(", ");
      throw new InputError(`${file}:${line}: ${setting.program} holds no main package. These do: ${known}`);
    }
    if (all && !all.some((container) => isAbout(setting, container))) {
      const known = [...new Set(all.map(({ name }) => name))].join(", ");
      throw new InputError(`${file}:${line}: this link matches no container. The installs have: ${known}`);
    }
  }
}

function containerAt(
  install: Install,
  manifest: Manifest,
  path: Container["path"],
  linker: Linker | undefined,
  isLastResort: boolean,
): Container {
  const { command, args, ...surroundings } = launchOf(install, manifest.object, path);
  const image = textAt(manifest.object, ...path, "image") ?? "";
  const lines = commandLinesOf({ command, args, env: surroundings.env });
  const name = textAt(manifest.object, ...path, "name") ?? "";
  const variables = Object.keys(surroundings.env).filter((variable) => !variable.startsWith("KUBERNETES_SERVICE_"));
  const link = linker?.link(image, lines, { variables, names: [name, manifest.object.metadata.name], isLastResort });
  const invocation = {
    ...surroundings,
    args: knownArguments(link?.args ?? lines.at(-1)?.args ?? [], surroundings.namespace),
  };
  const isNode = runsAsNode(manifest.object);
  const unchecked = isNode ? undefined : whyNotTheAccount(manifest.object, install, invocation);
  const account: Subject = {
    kind: "ServiceAccount",
    name: accountOf(manifest.object),
    namespace: invocation.namespace,
  };
  const ordinary = unchecked ? OUTSIDER : account;
  return {
    install,
    manifest,
    path,
    name,
    image,
    subject: isNode ? { kind: "Group", name: "system:nodes" } : ordinary,
    invocation,
    ...(link && { program: link.program }),
    evidence: link?.evidence ?? [],
    ...(unchecked && { unchecked }),
  };
}

function whyNotTheAccount(
  workload: KubeObject,
  install: Install,
  { args, env, files }: Invocation,
): string | undefined {
  const flag = args.findIndex((word) => /^--?kubeconfig(=|$)/.test(word ?? ""));
  const [, inline] = args[flag]?.split("=") ?? [];
  const kubeconfig = flag < 0 ? env.KUBECONFIG : (inline ?? args[flag + 1]);
  // A kubeconfig may just point at the account's token.
  if (kubeconfig && !files[kubeconfig]?.includes("serviceaccount/token")) return "it is given its own kubeconfig";

  const spec = valueAt(workload, ...(podPathOf(workload) ?? []), "spec");
  const account = install.manifests.find(
    ({ object }) => object.kind === "ServiceAccount" && object.metadata.name === accountOf(workload),
  );
  const mounts = valueAt(spec, "automountServiceAccountToken") ?? account?.object.automountServiceAccountToken;
  const mountsByHand = /serviceAccountToken|kubernetes\.io\/serviceaccount/.test(JSON.stringify(spec));
  return mounts === false && !mountsByHand ? "it is given no service account token" : undefined;
}

function isAbout({ container, workload, install }: LinkSetting, found: Container): boolean {
  return (
    container === found.name &&
    (workload === undefined || workload === found.manifest.object.metadata.name) &&
    (install === undefined || folderOf(install) === found.install.path)
  );
}

function overridden(container: Container, { program, subject }: LinkSetting, linker?: Linker): Container {
  const namespace = subject?.kind === "ServiceAccount" ? { namespace: container.invocation.namespace } : {};
  const linked = linker?.programs.find(({ path }) => path === folderOf(program));
  return {
    ...container,
    ...(program !== undefined && { program: linked, evidence: ["the configuration says so"] }),
    ...(subject && { subject: { ...namespace, ...subject }, unchecked: undefined }),
  };
}

function folderOf(written?: string | null): string | undefined {
  return written?.replace(/^\.\/(?=.)|\/$/g, "").replace(/^$/, ".");
}
