// Flux's helpers that read credentials through the client that they are given.
import type { Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { clientsOf, distinctClients } from "../values/clients.ts";
import { builtin } from "./builtin.ts";
import { read } from "./controller-runtime-client.ts";

const SECRETS = "github.com/fluxcd/pkg/runtime/secrets";

function readsReference(probe: Probe): void {
  if (probe.path !== SECRETS) return;
  const found = clientsOf(probe, probe.arg(1));
  const clients = distinctClients(probe, found.length > 0 ? found : [{ kind: "unknown" }]);
  for (const plural of probe.name.endsWith("ServiceAccountRef") ? ["serviceaccounts", "secrets"] : ["secrets"])
    read(probe, clients, builtin("", plural), "get", () => ({ name: true }), false);
}

export const fluxSecrets: Library = {
  packages: /^github\.com\/fluxcd\/pkg\/runtime\/secrets$/,
  callPatterns: [[/From(Secret|ServiceAccount)Ref$|^PullSecretsFromRefs$/, readsReference]],
};
