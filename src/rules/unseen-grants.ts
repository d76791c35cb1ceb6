import { isNode, userName } from "../kube/subject.ts";
import { groupBy } from "../model/collections.ts";
import { breadthOf, type Fault, type FaultRule } from "./access/fault.ts";

export const unseenGrants: FaultRule = {
  name: "unseen-grants",
  summary: "A program whose RBAC is not in the install, or is in a part that could not be read",
  find: (access, gaps) =>
    [...groupBy(gaps, ({ workload }) => userName(workload.subject)).values()].flatMap((costs): Fault[] => {
      const { subject, manifest, path } = costs[0].workload;
      const place = { object: manifest.object, path, costs };
      if (access.install.partial && breadthOf(costs) > 1) {
        return [
          {
            ...place,
            cause: "partial",
            message: "part of the install could not be read",
            reason: `this container runs as ${subject.name}`,
            doubt: "the part that was left out may grant these",
            remedy: "render the whole install yourself, and pass the result with --install -",
          },
        ];
      }
      const isNamed = access.bindings.some(({ subjects }) => subjects.some(({ name }) => name === subject.name));
      // A node has rights of its own, so for a node no binding is the normal state.
      if (isNode(subject) || isNamed || access.shippedRules(subject).length > 0) return [];
      return [
        {
          ...place,
          cause: "none",
          message: "the install has no RBAC for this program",
          reason: `this container runs as ${subject.name}, which no binding names`,
          doubt: "its roles may be installed separately",
          remedy: "ship a role and a binding (rbacheck needs prints them), or check both parts together with --install",
        },
      ];
    }),
};
