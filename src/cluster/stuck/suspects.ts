// A cluster does not record which workload removes a finalizer. Several weak signs together point at it.
import { posix } from "node:path";
import { Catalog } from "../../kube/catalog.ts";
import { textAt } from "../../kube/object.ts";
import type { Policy } from "../../kube/policy.ts";
import type { PolicyRule } from "../../kube/rule.ts";
import type { RbacSubject } from "../../kube/subject.ts";
import type { ServedResource } from "../discovery.ts";
import { accountOf, COMMON_NAME, containersOf, imagePath, type LiveWorkload } from "../workloads.ts";

/** A finalizer on some resource. */
export interface Clue {
  type: ServedResource;
  finalizer: string;
  /** The field managers that set it. A client's default manager is the name of its program's file. */
  managers: string[];
  statusManagers: string[];
}

export interface Suspect {
  workload: LiveWorkload;
  evidence: string[];
}

type Sign = [weight: number, phrase: string];

const ENOUGH = 2;
/** Tools that apply other people's YAML, finalizers included. */
const DEPLOY_TOOL = /^(kubectl.*|helm|(argocd|helm|kustomize)-controller|terraform.*|pulumi.*)$/i;
const EMPTY_WORD = /^(finalizers?|kubernetes|k8s|x-k8s|operator|controller|github|apps|com|org|net|dev)$/;

/** The workloads with the most signs, if any has enough. Several releases of one operator tie. */
export function likeliest(clue: Clue, workloads: LiveWorkload[], policy: Policy): Suspect[] {
  const weighed = workloads.map((workload) => {
    const signs = [
      managerSign(clue, workload, policy),
      grantSign(clue, accountOf(workload), policy),
      nameSign(clue, workload),
    ].filter((sign) => sign !== undefined);
    const strong = signs.filter(([weight]) => weight >= ENOUGH);
    const evidence = (strong.length > 0 ? strong : signs).map(([, phrase]) => phrase);
    return { workload, evidence, weight: signs.reduce((sum, [weight]) => sum + weight, 0) };
  });
  const most = weighed.reduce((best, { weight }) => Math.max(best, weight), ENOUGH);
  return weighed.filter(({ weight }) => weight === most);
}

/** An account whose roles are those of the controller. It tells what was uninstalled. */
export function formerAccount(clue: Clue, policy: Policy): RbacSubject | undefined {
  return policy.bindings
    .flatMap(({ subjects }) => subjects)
    .find((subject) => subject.kind === "ServiceAccount" && (grantSign(clue, subject, policy)?.[0] ?? 0) >= ENOUGH);
}

function isCustom({ group, plural }: ServedResource): boolean {
  return !Catalog.builtin().byPlural(group, plural);
}

/** Whether the finalizer is that of the resource's own controller, and not a third party's. */
function isOwn({ type, finalizer, managers, statusManagers }: Clue): boolean {
  const site = type.group.split(".").slice(-2).join(".");
  const writesStatus = managers.some((manager) => statusManagers.includes(manager) && !COMMON_NAME.test(manager));
  return isCustom(type) && (finalizer.includes(site) || !finalizer.includes(".") || writesStatus);
}

function managerSign(clue: Clue, workload: LiveWorkload, policy: Policy): Sign | undefined {
  const programs = containersOf(workload).flatMap((container) => [
    posix.basename(textAt(container, "command", 0) ?? ""),
    ...imagePath(textAt(container, "image") ?? "").slice(-1),
    textAt(container, "name") ?? "",
  ]);
  const managers = [...clue.managers, ...(isOwn(clue) ? clue.statusManagers : [])].filter(
    (manager) => !DEPLOY_TOOL.test(manager),
  );
  const named = managers.find(
    (manager) =>
      !COMMON_NAME.test(manager) && (programs.includes(manager) || `-${workload.ref.name}`.endsWith(`-${manager}`)),
  );
  if (named) return [3, `it is named like the field manager ${named}`];

  const common = managers.find((manager) => programs.includes(manager));
  if (!common) return undefined;
  // Of the many programs with this name, one that has lost its roles stands out.
  const bindings = policy
    .bindingsOf(accountOf(workload))
    .filter(({ subjects }) => subjects.some(({ kind }) => kind !== "Group"));
  const isStripped = bindings.length === 0 || bindings.some(({ roleRef }) => !policy.roleRules(roleRef));
  return isStripped ? [2, `it runs ${common}, and lacks a role`] : [1, `it runs ${common}`];
}

/** A resource's controller writes its status. Those that merely use the resource do not. */
function grantSign(clue: Clue, account: RbacSubject, policy: Policy): Sign | undefined {
  const { group, plural } = clue.type;
  const writes = policy
    .rulesOf(account)
    .map(({ rule }) => rule)
    .filter(({ verbs }) => verbs.some((verb) => ["update", "patch", "*"].includes(verb)));
  const controls = ({ resources }: PolicyRule, prefix: string): boolean =>
    resources.some((name) => name === "*" || (name.startsWith(prefix) && /\/(status|finalizers)$/.test(name)));

  if (isOwn(clue)) {
    const rules = writes.filter(({ apiGroups }) => apiGroups.includes(group));
    if (rules.some((rule) => controls(rule, `${plural}/`))) return [2, `its roles let it control ${plural}`];
    return rules.some(({ resources }) => resources.includes(plural)) ? [1, `it may update ${plural}`] : undefined;
  }
  const domain = `.${clue.finalizer.split("/", 1)[0]}`;
  const home = writes
    .filter((rule) => controls(rule, ""))
    .flatMap(({ apiGroups }) => apiGroups)
    .find((name) => name.includes(".") && !/(^|\.)k8s\.io$/.test(name) && sameSite(domain, `.${name}`));
  return home ? [2, `its roles let it control ${home}`] : undefined;
}

function sameSite(a: string, b: string): boolean {
  return a.endsWith(b) || b.endsWith(a);
}

function nameSign(clue: Clue, { ref }: LiveWorkload): Sign | undefined {
  const words = [...(clue.finalizer.split("/", 1)[0] ?? "").split("."), ...(isOwn(clue) ? [clue.type.kind] : [])];
  const word = words
    .map((each) => each.toLowerCase())
    .find((each) => each.length > 2 && !EMPTY_WORD.test(each) && `-${ref.name}-`.includes(`-${each}-`));
  return word ? [1, `its name holds "${word}"`] : undefined;
}
