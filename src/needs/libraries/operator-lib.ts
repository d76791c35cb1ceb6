// The Operator SDK's "leader for life", which makes a live client of its own.
import type { Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { givenName, ownNamespace } from "../values/namespaces.ts";
import { builtin } from "./builtin.ts";

const LEADER = /^github\.com\/operator-framework\/(operator-lib|operator-sdk\/pkg)\/leader$/;

function become(probe: Probe): void {
  if (!LEADER.test(probe.path)) return;
  const reason = "leader for life creates a ConfigMap that the program's own pod owns";
  const request = { cause: "library", reason, scope: ownNamespace(probe) } as const;
  probe.need(builtin("", "pods"), ["get"], { ...request, name: true });
  probe.need(builtin("", "configmaps"), ["get"], { ...request, name: givenName(probe, probe.arg(1)) });
  probe.need(builtin("", "configmaps"), ["create"], request);
  // These clear away a leader that was evicted, or whose node is gone.
  for (const plural of ["pods", "configmaps"])
    probe.need(builtin("", plural), ["delete"], { ...request, optional: true });
  probe.need(builtin("", "nodes"), ["get"], { ...request, optional: true });
}

export const operatorLib: Library = { packages: LEADER, calls: { Become: become } };
