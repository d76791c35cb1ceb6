import { isNode, userName } from "../kube/subject.ts";
import { groupBy } from "../model/collections.ts";
import type { Access } from "./access/access.ts";
import { breadthOf, type Fault, type FaultRule } from "./access/fault.ts";
import type { Gap } from "./access/gaps.ts";

export const unseenGrants: FaultRule = {
  name: "unseen-grants",
  summary: "A program whose RBAC is not in the install, or is in a part that could not be read",
  find: (access, gaps) =>
    [...groupBy(gaps, ({ workload }) => userName(workload.subject)).values()].flatMap((costs): Fault[] => {
      const { manifest, path, subject } = costs[0].workload;
      const explanation = explain(access, costs);
      const reason = `this container runs as ${subject.name}`;
      return explanation ? [{ object: manifest.object, path, costs, reason, ...explanation }] : [];
    }),
};

/** With gaps on this many resources, and on most of those that it needs, a program cannot ever have run that way. */
const HOPELESS = 6;

function explain(
  access: Access,
  gaps: [Gap, ...Gap[]],
): Pick<Fault, "cause" | "message" | "doubt" | "remedy"> | undefined {
  const { subject, needs, program } = gaps[0].workload;
  if (access.install.partial && breadthOf(gaps) > 1) {
    return {
      cause: "partial",
      message: "part of the install could not be read",
      doubt: "the part that was left out may grant these",
      remedy: "render the whole install yourself, and pass the result with --install -",
    };
  }
  const isNamed = access.bindings.some(({ subjects }) => subjects.some(({ name }) => name === subject.name));
  // A node has rights of its own, so for a node no binding is the normal state.
  if (!isNode(subject) && !isNamed && access.shippedRules(subject).length === 0) {
    return {
      cause: "none",
      message: "the install has no RBAC for this program",
      ...(!access.isWhole && { doubt: "its roles may be installed separately" }),
      remedy: "ship a role and a binding (rbacheck needs prints them), or check both parts together with --install",
    };
  }
  const lacking = breadthOf(
    gaps.filter(({ need }) => access.rulesGiving(subject, need).length === 0 && need.gate.state === "on"),
  );
  const wanted = breadthOf(needs.filter(({ gate }) => gate.state === "on").map((need) => ({ need })));
  if (lacking < HOPELESS || lacking < (wanted * 2) / 3) return undefined;
  return {
    cause: "mismatch",
    message: `the account's roles look meant for something other than the program in ${program.path}`,
    doubt: "the container may run another program, or only a part of this one",
    remedy:
      "if the container runs something else, say so under links in rbacheck.yaml; otherwise grant what rbacheck needs prints",
  };
}
