import { type KubeObject, valueAt } from "../kube/object.ts";
import { writtenRules } from "../kube/rule.ts";
import { rejectionsOf } from "../kube/validation.ts";
import type { Access } from "./access/access.ts";
import { boundRules, type Fault, type FaultRule, wouldClose } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";
import { objectName } from "./findings/words.ts";

export const rejectedManifest: FaultRule = {
  name: "rejected-manifest",
  summary: "A role or binding that the API server refuses to store",
  find: (access, gaps) =>
    [...access.roles, ...access.bindings.map(({ object }) => object)].flatMap((object): Fault[] => {
      const [rejection] = rejectionsOf(object);
      if (!rejection || (access.install.forced && !valueAt(object, ...rejection.path))) return [];
      const { path, reason } = rejection;
      const remedy =
        path.at(-1) === "namespace"
          ? `give the subject the account's namespace${access.install.kind === "helm" ? ", {{ .Release.Namespace }}" : ""}`
          : `correct ${path.join(".")}`;
      return [
        {
          object,
          path,
          cause: `${object.kind} ${reason}`,
          message: `the API server rejects ${objectName(object)}`,
          reason,
          remedy,
          costs: gaps.filter((gap) => wouldHaveClosed(object, gap, access)),
          // A patch that was not applied may complete the object.
          atLeast: access.install.raw ? "warning" : "error",
        },
      ];
    }),
};

function wouldHaveClosed(rejected: KubeObject, gap: Gap, access: Access): boolean {
  return access.bindings.some((binding) => {
    const { object, roleRef, subjects, namespace } = binding;
    if (!subjects.some(({ name }) => name === gap.workload.subject.name)) return false;
    if (object !== rejected) {
      const isBound = roleRef.kind === rejected.kind && roleRef.name === rejected.metadata.name;
      return isBound && wouldClose(gap, writtenRules(rejected), namespace);
    }
    // The kind in roleRef may be the very thing that is wrong.
    const namesakes = access.roles.filter(({ metadata }) => metadata.name === roleRef.name).flatMap(writtenRules);
    return wouldClose(gap, [...boundRules(binding, access), ...namesakes], namespace);
  });
}
