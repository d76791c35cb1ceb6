import type { Catalog } from "../../kube/catalog.ts";
import { permissionName } from "../../kube/request.ts";
import { compareText } from "../../kube/rules-for.ts";
import { userName } from "../../kube/subject.ts";
import { removedResources } from "../../kube/unserved.ts";
import { groupBy, uniqueBy } from "../../model/collections.ts";
import type { Grant, Severity } from "../../model/finding.ts";
import { ASSUMED_NAMESPACE } from "../../model/install.ts";
import type { Need, NeedCause } from "../../model/need.ts";
import { SEVERITIES } from "../../model/severity.ts";
import type { Workload } from "../../model/workload.ts";
import { settingNames } from "../findings/words.ts";
import type { Access } from "./access.ts";
import { needGroups } from "./needs.ts";
import { type Shortfall, shortfallOf } from "./shortfall.ts";

/** One permission that one program lacks under one identity of one install. */
export interface Gap {
  access: Access;
  workload: Workload;
  /** The most certain and direct of the needs. */
  need: Need;
  /** All that want this permission and are refused, `need` first. */
  needs: Need[];
  grants: Grant[];
  severity: Severity;
  /** Why it is not an error, or which setting brings it out. */
  condition?: string;
  /** Gaps that one setting accounts for are reported together. */
  setting?: { name: string; effect: "enables" | "grants" | "drops" };
}

/** A need that is not met, before those with the same permission are joined. */
interface Refusal extends Shortfall, Pick<Gap, "workload" | "need" | "severity" | "condition"> {}

/** The gaps of one install, taken by itself. */
export function gapsIn(access: Access, catalog: Catalog): Gap[] {
  const refusals: Refusal[] = [];
  for (const workload of access.workloads) {
    for (const needs of needGroups(workload, access)) {
      const shortfall = shortfallOf(needs[0], workload, access, catalog);
      if (!shortfall) continue;
      for (const need of reconsidered(needs, workload)) {
        // A live cluster is held to the settings that it has.
        if (need.gate.state === "off" && access.install.kind === "cluster") continue;
        // Where a setting is off, what it would do to the scope is not known either.
        if (need.gate.state === "off" && (need.doubt || access.rulesGiving(workload.subject, need).length > 0))
          continue;
        refusals.push({ ...shortfall, workload, need, ...certainty(need, shortfall, workload, access) });
      }
    }
  }
  const groups = groupBy(refusals, ({ workload, need }) => `${identityKey(workload)} ${permissionName(need)}`);
  return [...groups.values()].map((group) => joined(group.sort(compareRefusals), access));
}

/** One line that surely makes the request settles it. Otherwise each is worth a closer look. */
function reconsidered(needs: Need[], { reconsider }: Workload): Need[] {
  const isSure = needs.some(({ conditional, doubt, gate }) => !conditional && !doubt && gate.state === "on");
  return isSure || !reconsider ? needs : needs.map(reconsider);
}

/** Tells apart the pairs of identity and program within an install. */
export function identityKey({ subject, program }: Workload): string {
  return `${userName(subject)} ${program.path}`;
}

export function isOff({ need }: Gap): boolean {
  return need.gate.state === "off";
}

/** Whether each line that makes the request stands behind a test that a chart's value may decide in some unseen way. */
export function isConditional({ needs }: Gap): boolean {
  return needs.every(({ conditional, doubt, gate }) => conditional || doubt || gate.state !== "on");
}

function certainty(
  need: Need,
  { hangsOn }: Shortfall,
  workload: Workload,
  access: Access,
): Pick<Gap, "severity" | "condition"> {
  const warning = (condition: string): Pick<Gap, "severity" | "condition"> => ({ severity: "warning", condition });

  if (hangsOn === "name") {
    return { severity: "note", condition: "only some names are granted, and this request's name is not known" };
  }
  if (need.gate.state === "off") return { severity: "warning" };
  if (need.doubt) return warning(need.doubt);
  if (need.gate.state === "unsure")
    return warning(`it depends on ${settingNames(need.gate.settings)}, which could not be worked out`);
  if (hangsOn) return warning("it is granted in some namespaces only, and the objects may be in any");
  const home = expectedNamespace(need, workload, access);
  if (home) return warning(`the program expects namespace ${home}, so all is well if that is where it is installed`);
  if (removedResources.some(({ group, plural }) => group === need.group && plural === need.resource)) {
    return warning("current clusters no longer serve this resource");
  }
  if (access.install.partial) return warning("part of this install could not be read, and may grant it");
  return { severity: "error" };
}

/** A fixed namespace that the project may mean to be installed in, where the install itself leaves that to the user. */
function expectedNamespace(need: Need, { subject }: Workload, access: Access): string | undefined {
  const { namespace, variant } = access.install;
  if (namespace !== ASSUMED_NAMESPACE || variant !== undefined || need.scope.kind !== "namespace") return undefined;
  const isGrantedAtHome = access.rulesGiving(subject, need).some(({ binding }) => binding.namespace === namespace);
  return isGrantedAtHome && need.scope.name !== namespace && need.scope.name !== "default"
    ? need.scope.name
    : undefined;
}

/** A line that makes the request itself is the easiest to recognize. */
const directness: NeedCause[] = ["call", "cached-read", "watch", "leader-election", "event"];

export function compareNeeds(a: Need, b: Need): number {
  const rank = ({ cause }: Need): number =>
    directness.includes(cause) ? directness.indexOf(cause) : directness.length;
  return (
    Number(a.conditional ?? false) - Number(b.conditional ?? false) ||
    rank(a) - rank(b) ||
    a.chain.length - b.chain.length ||
    compareText(a.location.file, b.location.file) ||
    a.location.line - b.location.line
  );
}

function rankOf({ severity, need }: Refusal): number {
  return SEVERITIES.indexOf(severity) * 2 + Number(need.gate.state === "off");
}

function compareRefusals(a: Refusal, b: Refusal): number {
  return rankOf(a) - rankOf(b) || compareNeeds(a.need, b.need);
}

function joined(refusals: [Refusal, ...Refusal[]], access: Access): Gap {
  const [first] = refusals;
  const { workload, need, severity, condition } = first;
  // A doubtful need must not widen the fix for a certain one.
  const grants = refusals.filter((refusal) => rankOf(refusal) === rankOf(first)).flatMap(grantsFor);
  return {
    access,
    workload,
    need,
    needs: refusals.map((refusal) => refusal.need),
    grants: widest(grants),
    severity,
    ...(condition && { condition }),
  };
}

/** Names the setting that keeps a switched-off request from being made. */
export function withSwitch(gap: Gap): Gap {
  const { settings, deciding } = gap.need.gate;
  const switches = deciding?.() ?? settings;
  const name = switches.length > 0 ? settingNames(switches, "or") : "more than one setting";
  const condition =
    switches.length > 0
      ? `as installed, ${switches[0]} keeps this request from being made`
      : `as installed, this request is not made; it depends on ${settingNames(settings)}`;
  // Nobody gets there by changing one thing, and the install has chosen against it in so many words.
  const { args, env } = gap.workload.invocation;
  const isChosen = (setting: string): boolean =>
    setting.slice(1) in env || args.some((arg) => arg?.split("=")[0] === setting);
  const severity = switches.length === 0 && settings.some(isChosen) ? "note" : gap.severity;
  return { ...gap, severity, condition, setting: { name, effect: "enables" } };
}

function grantsFor({ need: { group, resource, verb, name }, namespaces }: Refusal): Grant[] {
  return namespaces.map((namespace) => ({
    group,
    resource,
    verb,
    ...(namespace !== "" && { namespace }),
    ...(typeof name === "string" && { name }),
  }));
}

/** Of the grants of one permission, those that no other includes. */
function widest(all: Grant[]): Grant[] {
  const grants = uniqueBy(all, ({ namespace, name }) => `${namespace}/${name}`);
  const includes = (wide: Grant, narrow: Grant): boolean =>
    (wide.namespace ?? narrow.namespace) === narrow.namespace && (wide.name ?? narrow.name) === narrow.name;
  return grants.filter((grant) => !grants.some((other) => other !== grant && includes(other, grant)));
}
