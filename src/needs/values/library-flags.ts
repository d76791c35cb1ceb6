// Flags that a library defines for the fields of its own options, as `BindLeaderElectionFlags(&config, flags)` does.
import { select } from "../../go/flow/fields.ts";
import type { Flow, Models } from "../../go/flow/flow.ts";
import { constant, type Value } from "../../go/flow/value.ts";
import { type FlagType, flagValue, zeroFlag } from "../../go/settings/flag-value.ts";
import { isUnset, pathOf, typeName } from "./terms.ts";

interface Bound {
  /** The function or method that defines the flag. */
  binder: string;
  owner: RegExp;
  flag: string;
  type: FlagType;
}

const ELECTION = { binder: "BindLeaderElectionFlags", owner: /\.LeaderElectionConfiguration$/ };
const FLUX_ELECTION = { binder: "BindFlags", owner: /fluxcd\/pkg\/runtime\/leaderelection\.Options$/ };
const FLUX_WATCH = { binder: "BindFlags", owner: /fluxcd\/pkg\/runtime\/controller\.WatchOptions$/ };

/** By the name of the field. */
const BOUND: Record<string, Bound & { fallback?: boolean }> = {
  LeaderElect: { ...ELECTION, flag: "leader-elect", type: "bool" },
  ResourceLock: { ...ELECTION, flag: "leader-elect-resource-lock", type: "string" },
  ResourceName: { ...ELECTION, flag: "leader-elect-resource-name", type: "string" },
  ResourceNamespace: { ...ELECTION, flag: "leader-elect-resource-namespace", type: "string" },
  Enable: { ...FLUX_ELECTION, flag: "enable-leader-election", type: "bool" },
  AllNamespaces: { ...FLUX_WATCH, flag: "watch-all-namespaces", type: "bool", fallback: true },
};

function boundValues(flow: Flow, owners: Value[], field: string): Value[] | undefined {
  const bound = BOUND[field];
  const isOwner = (value: Value): boolean => bound?.owner.test(`${pathOf(value)}.${typeName(value)}`) ?? false;
  if (!bound || !owners.some(isOwner) || !flow.graph.foreignCalls.has(bound.binder)) return undefined;
  const { flag, type } = bound;
  const fallback = (): Value[] =>
    bound.fallback
      ? [constant(true)]
      : owners
          .flatMap((owner) => select(flow, owner, field))
          .flatMap((value) => (isUnset(value) ? zeroFlag(type) : [value]));
  return flagValue(flow, { names: [flag], type, variables: [], fallback });
}

export const LIBRARY_FLAGS: Models["fields"] = Object.fromEntries(
  Object.keys(BOUND).map((field) => [field, (flow: Flow, owners: Value[]) => boundValues(flow, owners, field)]),
);
