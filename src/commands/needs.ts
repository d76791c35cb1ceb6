import { posix } from "node:path";
import type { Catalog } from "../kube/catalog.ts";
import { permissionName, resourceName } from "../kube/request.ts";
import { compareText } from "../kube/rules-for.ts";
import { userName } from "../kube/subject.ts";
import { groupBy, uniqueBy } from "../model/collections.ts";
import { InputError } from "../model/error.ts";
import type { Grant } from "../model/finding.ts";
import type { Need } from "../model/need.ts";
import type { IdentityNeeds, NeedsReport } from "../model/needs-report.ts";
import type { RepositoryOptions } from "../model/options.ts";
import { isRemote } from "../model/scope-words.ts";
import type { Survey } from "../model/survey.ts";
import { accessesOf } from "../rules/access/access.ts";
import { compareNeeds } from "../rules/access/gaps.ts";
import { needGroups } from "../rules/access/needs.ts";
import { isClusterScoped } from "../rules/access/shortfall.ts";
import { type OpenSurvey, openSurvey, requireSubstance } from "./survey.ts";

export interface NeedsOptions extends RepositoryOptions {
  /** Only these, each a plural or a kind, with or without its group: `secrets`, `Secret`, `deployments.apps`. */
  resources?: string[];
  verbs?: string[];
}

type Found = Omit<IdentityNeeds, "grants">;

/** What each identity needs, and which line needs it. */
export async function needs(options: NeedsOptions = {}): Promise<NeedsReport> {
  const open = await openSurvey({ ...options, variants: false });
  const { catalog, problems, workloads } = open.survey;
  // Manifests that run nothing, such as CRDs alone, are as good as none. Those that the user named must be used.
  const isBare = workloads.length === 0 && !options.installs?.length && open.config.installs.length === 0;
  const found = isBare ? uninstalled(open, options.namespace) : installed(requireSubstance(open));
  const identities = found.map((identity) => {
    const wanted = identity.needs
      .filter((need) => !isRemote(need) && isWanted(need, options, catalog))
      .map((need): Need => (isClusterScoped(need, catalog) ? { ...need, scope: { kind: "cluster" } } : need))
      .sort((a, b) => compareText(resourceName(a), resourceName(b)) || isOff(a) - isOff(b) || compareNeeds(a, b));
    const unresolved = identity.unresolved.filter(
      ({ verbs }) => !verbs || !options.verbs || verbs.some((verb) => options.verbs?.includes(verb)),
    );
    return { ...identity, needs: wanted, grants: grantsFor(wanted), unresolved };
  });
  return {
    identities: [...groupBy(identities, likeness).values()].map((group) => ({
      ...group[0],
      installs: group.flatMap(({ installs }) => installs),
    })),
    problems: problems.map(({ message }) => message),
  };
}

function installed(survey: Survey): Found[] {
  return accessesOf(survey).flatMap((access) =>
    [...groupBy(access.workloads, ({ subject }) => userName(subject)).values()].map((workloads) => {
      const [{ subject, install, invocation }] = workloads;
      return {
        installs: [{ path: install.path, subject }],
        subject,
        namespace: invocation.namespace,
        programs: [...new Set(workloads.map(({ program }) => program.path))],
        needs: [...new Set(workloads.flatMap((workload) => needGroups(workload, access).flat()))],
        unresolved: [...new Set(workloads.flatMap(({ unresolved }) => unresolved))],
      };
    }),
  );
}

/** Each program that uses a client, under any settings. */
function uninstalled({ code, declarations }: OpenSurvey, namespace = "system"): Found[] {
  const programs = code.programs.filter(code.traits.usesKubernetes);
  if (programs.length === 0) {
    throw new InputError("Found no Go program that uses a Kubernetes client. Pass the folder that holds its go.mod.");
  }
  return programs.map((program) => {
    // With no pod to go by, a lock is taken to be where it is by default.
    const placed = (need: Need): Need =>
      need.cause === "leader-election" && need.scope.kind === "unknown"
        ? { ...need, scope: { kind: "namespace", name: namespace } }
        : need;
    const { needs, unresolved } = declarations.addTo(code.analyzer.needsOf(program), program, namespace);
    const name = posix
      .basename(program.importPath.replace(/(\/(cmd|v\d+))+$/, ""))
      .toLowerCase()
      .replaceAll("_", "-");
    const subject = { kind: "ServiceAccount", name, namespace } as const;
    return { installs: [], subject, namespace, programs: [program.path], needs: needs.map(placed), unresolved };
  });
}

function isOff({ gate }: Need): number {
  return Number(gate.state === "off");
}

function isWanted(need: Need, { resources, verbs }: NeedsOptions, catalog: Catalog): boolean {
  const { group, resource } = need;
  const plural = resource.replace(/\/.*/, "");
  const kind = catalog.byPlural(group, resource)?.kind.toLowerCase() ?? plural;
  const names = [resource, plural, kind].flatMap((name) => [name, resourceName({ group, resource: name })]);
  return (
    (verbs?.includes(need.verb) ?? true) && (resources?.some((name) => names.includes(name.toLowerCase())) ?? true)
  );
}

function grantsFor(wanted: Need[]): Grant[] {
  const grants = wanted
    .filter((need) => !isOff(need))
    .flatMap(({ group, resource, verb, scope, name }) => {
      const listed =
        scope.kind === "namespace" ? [scope.name] : scope.kind === "watched" ? scope.namespaces : undefined;
      return (listed ?? [undefined]).map((namespace) => ({
        group,
        resource,
        verb,
        namespace,
        name: name === true ? undefined : name,
      }));
    });
  return uniqueBy(grants, (grant) => JSON.stringify(grant));
}

/** Equal for identities that need the same, apart from the name of their own namespace. */
function likeness({ programs, namespace, needs, grants }: IdentityNeeds): string {
  const granted = grants.map(
    (grant) => `${permissionName(grant)} ${grant.name} ${grant.namespace === namespace || grant.namespace}`,
  );
  return JSON.stringify([programs, [...new Set(needs.map(permissionName))].sort(), granted.sort()]);
}
