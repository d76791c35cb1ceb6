// Open Policy Agent's cert-controller, which keeps webhook certificates fresh.
import { elementsOf } from "../../go/flow/collections.ts";
import type { Scope } from "../../model/need.ts";
import type { Library } from "../library.ts";
import { LIST_WATCH } from "../library.ts";
import type { Probe, Target } from "../probe.ts";
import { givenName, scopesOf } from "../values/namespaces.ts";
import { fieldOf, isUnset } from "../values/terms.ts";
import { builtin } from "./builtin.ts";

const WEBHOOK_TYPES: Record<string, Target> = {
  Validating: builtin("admissionregistration.k8s.io", "validatingwebhookconfigurations"),
  Mutating: builtin("admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
  CRDConversion: builtin("apiextensions.k8s.io", "customresourcedefinitions"),
  APIService: builtin("apiregistration.k8s.io", "apiservices"),
  ExternalDataProvider: { group: "externaldata.gatekeeper.sh", plural: "providers", namespaced: false },
};

function addRotator(probe: Probe): void {
  if (!probe.path.endsWith("cert-controller/pkg/rotator")) return;
  const { flow } = probe;
  const rotator = probe.arg(1);
  const request = {
    cause: "library",
    reason: "the certificate rotator watches this with a cache of its own, and updates it",
  } as const;
  const keep = (target: Target, name: string | true, scope?: Scope[]): void => {
    probe.need(target, LIST_WATCH, { ...request, scope });
    probe.need(target, ["update"], { ...request, scope, name });
    probe.need(target, ["get"], { ...request, scope, optional: true });
  };
  keep(
    builtin("", "secrets"),
    givenName(probe, fieldOf(flow, rotator, "SecretKey", "Name")),
    scopesOf(probe, fieldOf(flow, rotator, "SecretKey", "Namespace")),
  );
  for (const webhook of elementsOf(
    flow,
    fieldOf(flow, rotator, "Webhooks").filter((value) => !isUnset(value)),
  )) {
    const types = fieldOf(flow, [webhook], "Type").map(
      (type) => WEBHOOK_TYPES[type.kind === "foreign" ? type.name : isUnset(type) ? "Validating" : ""],
    );
    for (const target of probe.known(types, [...LIST_WATCH, "update"]))
      keep(target, givenName(probe, fieldOf(flow, [webhook], "Name")));
  }
}

export const certController: Library = {
  packages: /^github\.com\/open-policy-agent\/cert-controller\//,
  calls: { AddRotator: addRotator },
};
