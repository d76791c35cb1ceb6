import type { Binding } from "../kube/policy.ts";
import { type RbacSubject, userName } from "../kube/subject.ts";
import type { Access } from "./access/access.ts";
import { boundRules, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { objectName } from "./findings/words.ts";

export const absentAccount: FaultRule = {
  name: "absent-account",
  summary: "A binding that misses the service account that it was meant for",
  find(access, gaps) {
    const shipped = access.install.manifests
      .filter(({ object }) => object.kind === "ServiceAccount")
      .map(({ object }) => ({ ...object.metadata, kind: object.kind }));
    const used = [...access.workloads, ...access.sidecars].map(({ subject }) => subject);
    const [inUse, present] = [used, [...used, ...shipped]].map((subjects) => new Set(subjects.map(userName)));
    const stored = access.policy.bindings.filter(({ object }) => access.ships(object));
    return stored.flatMap((binding) =>
      binding.subjects.flatMap((subject, index) =>
        subject.kind === "ServiceAccount" && !inUse?.has(userName(subject))
          ? faultOf(binding, index, present?.has(userName(subject)) ?? false, access, gaps)
          : [],
      ),
    );
  },
};

function faultOf(binding: Binding, index: number, exists: boolean, access: Access, gaps: Gap[]): Fault[] {
  const bound = binding.subjects[index] as RbacSubject;
  const accounts = access.workloads.map(({ subject }) => subject).filter(({ kind }) => kind === "ServiceAccount");
  const namesake = accounts.find(({ name }) => name === bound.name);
  // Any other absent account is taken to be made elsewhere, as that of Prometheus is.
  const meant =
    namesake ??
    accounts.find(
      (account) =>
        account.namespace === bound.namespace &&
        (access.shippedRules(account).length === 0 || (!exists && areAlike(account.name, bound.name))),
    );
  if (!meant || binding.subjects.some((other) => userName(other) === userName(meant))) return [];
  const rules = boundRules(binding, access);
  const costs = gaps.filter(
    (gap) => userName(gap.workload.subject) === userName(meant) && wouldClose(gap, rules, binding.namespace),
  );
  const field = namesake ? "namespace" : "name";
  return [
    {
      object: binding.object,
      path: ["subjects", index, field],
      cause: `${binding.object.kind} ${field}`,
      message: `${objectName(binding.object)} matches no service account that runs here`,
      reason: `this names ${bound.namespace}/${bound.name}, and the program runs as ${meant.namespace}/${meant.name}`,
      remedy: exists
        ? `set serviceAccountName: ${bound.name} on the pod, or bind ${meant.namespace}/${meant.name}`
        : `change the subject's ${field} to ${meant[field]}`,
      costs,
      ...(!exists && meant.name !== "default" && { atLeast: "note" }),
    },
  ];
}

function areAlike(a: string, b: string): boolean {
  return a.includes(b) || b.includes(a) || b === "default";
}
