import { textAt, valueAt } from "../../kube/object.ts";
import { Policy } from "../../kube/policy.ts";
import { uniqueBy } from "../../model/collections.ts";
import type { Location } from "../../model/location.ts";
import { type Cause, describeRef, type ObjectRef, type Remover } from "../../model/stuck.ts";
import type { Listing, Reader } from "../reader.ts";
import { accountOf, type LiveWorkload, liveRbac, liveWorkloads } from "../workloads.ts";
import type { Entry } from "./inventory.ts";
import { hasEnded } from "./pods.ts";
import { conditionOf } from "./servers.ts";
import { type Clue, formerAccount, likeliest, type Suspect } from "./suspects.ts";

/** A line of a repository that removes a finalizer. What the code does not say is absent. */
export interface Removal {
  group?: string;
  resource?: string;
  finalizer: string;
  location: Location;
  /** The live workload that runs this line, if there is one. */
  workload?: ObjectRef;
}

interface Cast {
  workloads: Listing<LiveWorkload>;
  policy: Policy;
  /** Whether all roles and bindings were read, so that a refusal is certain. */
  policyIsComplete: boolean;
}

type Suspects = [Suspect, ...Suspect[]] | Cause;

const CONTROL_PLANE = /^(kube-apiserver|kube-scheduler|(kube|cloud)-controller-manager)$/;
const CONTROL_PLANE_FINALIZER = /^(batch|service|networking|resource)\.(kubernetes|k8s)\.io\//;

/** Finds who should remove a finalizer, and why they have not. */
export class Controllers {
  private readonly reader: Reader;
  private readonly removals: Removal[];
  private readonly suspects = new Map<string, Suspects>();
  private cast: Promise<Cast> | undefined;

  constructor(reader: Reader, removals: Removal[]) {
    this.reader = reader;
    this.removals = removals;
  }

  async explain(entry: Entry, finalizer: Entry["finalizers"][number]): Promise<{ remover: Remover; causes: Cause[] }> {
    this.cast ??= readCast(this.reader);
    const cast = await this.cast;
    const { type, statusManagers } = entry;
    const clue = { type, finalizer: finalizer.name, managers: finalizer.managers, statusManagers };
    const removals = this.removals.filter(
      ({ group = type.group, resource = type.plural, ...removal }) =>
        removal.finalizer === clue.finalizer && group === type.group && resource === type.plural,
    );
    const locations = removals.map(({ location }) => location);
    const code = uniqueBy(locations, ({ file, line }) => `${file}:${line}`);
    const suspects = this.suspectsFor(clue, removals, cast);
    if ("kind" in suspects) return { remover: { managers: clue.managers, evidence: [], code }, causes: [suspects] };

    const { workload, evidence } =
      suspects.find((suspect) => suspect.workload.ref.namespace === entry.ref.namespace) ??
      suspects.find((suspect) => !refusalOf(entry, suspect.workload, cast.policy)) ??
      suspects[0];
    const { name, namespace } = accountOf(workload);
    const account = { resource: "serviceaccounts", name, namespace };
    return {
      remover: { managers: clue.managers, workload: workload.ref, account, evidence, code },
      causes: await this.obstacles(entry, workload, account, cast),
    };
  }

  /** The workloads that may be meant to remove it or, if there are none, what that means. */
  private suspectsFor(clue: Clue, removals: Removal[], cast: Cast): Suspects {
    const key = JSON.stringify([clue.type.group, clue.type.plural, clue.finalizer, clue.managers, clue.statusManagers]);
    let suspects = this.suspects.get(key);
    if (!suspects) {
      const runners = new Set(removals.flatMap(({ workload }) => (workload ? describeRef(workload) : [])));
      const bySource = cast.workloads.items
        .filter(({ ref }) => runners.has(describeRef(ref)))
        .map((workload) => ({ workload, evidence: ["it runs the code that removes it"] }));
      const [first, ...others] = bySource.length > 0 ? bySource : likeliest(clue, cast.workloads.items, cast.policy);
      suspects = first ? [first, ...others] : absence(clue, cast);
      this.suspects.set(key, suspects);
    }
    return suspects;
  }

  private async obstacles(entry: Entry, workload: LiveWorkload, account: ObjectRef, cast: Cast): Promise<Cause[]> {
    const { ref: about, object } = workload;
    if (object.metadata.deletionTimestamp || (await this.isTerminating(about.namespace))) {
      return [{ kind: "controller-gone", message: "the controller is being deleted too, and its pods go first" }];
    }

    const causes: Cause[] = [];
    const { name, namespace } = account;
    const accounts = await this.reader.objects("serviceaccounts", { name, namespace, metadataOnly: true });
    if (accounts.complete && accounts.items.length === 0) {
      const message = `the controller's service account ${name} is gone, so its requests get 401`;
      causes.push({ kind: "account-gone", message, about });
    }
    const refusal = cast.policyIsComplete ? refusalOf(entry, workload, cast.policy) : undefined;
    if (refusal) {
      const bindIn = (await this.isTerminating(entry.ref.namespace)) ? undefined : entry.ref.namespace;
      causes.push({ kind: "binding-gone", message: refusal, about, bindIn });
    }
    if (valueAt(object, "spec", "replicas") === 0) {
      causes.push({ kind: "controller-gone", message: "the controller is scaled to zero", about });
    }
    if (causes.length > 0) return causes;

    // A controller without its account or roles is seldom ready, so this is a cause only by itself.
    if (!isRunning(workload)) return [{ kind: "controller-down", message: "the controller has no ready pod", about }];
    if (!cast.policyIsComplete || !accounts.complete) {
      return [{ kind: "unknown", message: "the controller runs, but its account or roles could not be read", about }];
    }
    const message = "the controller runs and may update it, so its own cleanup is failing or waiting";
    return [{ kind: "controller-failing", message, about }];
  }

  private async isTerminating(name: string | undefined): Promise<boolean> {
    if (name === undefined) return false;
    const [namespace] = (await this.reader.objects("namespaces", { name })).items;
    return namespace?.metadata.deletionTimestamp !== undefined;
  }
}

async function readCast(reader: Reader): Promise<Cast> {
  const [workloads, rbac] = await Promise.all([liveWorkloads(reader), liveRbac(reader)]);
  return { workloads, policy: new Policy(rbac.items, { defaults: false }), policyIsComplete: rbac.complete };
}

function absence(clue: Clue, { workloads, policy, policyIsComplete }: Cast): Cause {
  const { finalizer, managers } = clue;
  if (CONTROL_PLANE_FINALIZER.test(finalizer) || managers.some((manager) => CONTROL_PLANE.test(manager))) {
    return { kind: "unknown", message: "the control plane should remove it, and only its logs say why it has not" };
  }
  if (!workloads.complete || !policyIsComplete) {
    return { kind: "unknown", message: "no controller was found, but not all workloads and roles could be read" };
  }
  const account = formerAccount(clue, policy);
  const trace = account ? `, though a binding is left for service account ${account.namespace}/${account.name}` : "";
  const message = `the controller is gone: no workload in this cluster looks like it${trace}`;
  return { kind: "controller-gone", message };
}

/** Removing a finalizer takes update or patch on the object itself. `/finalizers` is neither needed nor enough. */
function refusalOf({ type, ref }: Entry, workload: LiveWorkload, policy: Policy): string | undefined {
  const subject = accountOf(workload);
  const request = { group: type.group, resource: type.plural, namespace: ref.namespace ?? "", name: ref.name };
  if (["update", "patch"].some((verb) => policy.allowedBy(subject, { ...request, verb }))) return undefined;

  const dangling = policy
    .bindingsOf(subject)
    .find(({ namespace, roleRef }) => ["", ref.namespace].includes(namespace) && !policy.roleRules(roleRef));
  const why = dangling
    ? `${dangling.object.kind} ${dangling.object.metadata.name} names ${dangling.roleRef.kind} ${dangling.roleRef.name}, which is gone`
    : "no binding that is left allows it";
  return `the controller may not update ${ref.resource}${ref.namespace ? ` in ${ref.namespace}` : ""}: ${why}`;
}

function isRunning({ object }: LiveWorkload): boolean {
  if (object.kind === "CronJob") return valueAt(object, "spec", "suspend") !== true;
  if (object.kind === "Pod") return !hasEnded(object) && textAt(conditionOf(object, "Ready"), "status") === "True";
  return ["readyReplicas", "numberReady", "ready"].some((field) => Number(valueAt(object, "status", field)) > 0);
}
