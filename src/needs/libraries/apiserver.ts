// k8s.io/apiserver: a server that has the cluster authenticate and authorize its callers.
import { each, type Library } from "../library.ts";
import type { Probe, Request } from "../probe.ts";
import { inNamespace } from "../values/namespaces.ts";
import { builtin } from "./builtin.ts";

const TOKEN_REVIEWS = builtin("authentication.k8s.io", "tokenreviews");
const ACCESS_REVIEWS = builtin("authorization.k8s.io", "subjectaccessreviews");

export function delegatedReviews(probe: Probe, request: Omit<Request, "cause">): void {
  for (const target of [TOKEN_REVIEWS, ACCESS_REVIEWS])
    probe.need(target, ["create"], { cause: "library", ...request });
}

export function readsClientCertificates(probe: Probe, request: Partial<Request> = {}): void {
  const reason = "delegated authentication reads the cluster's client certificate authorities";
  const where = { scope: inNamespace("kube-system"), name: "extension-apiserver-authentication" };
  probe.need(builtin("", "configmaps"), ["get", "list", "watch"], { cause: "library", reason, ...where, ...request });
}

function serve(probe: Probe): void {
  if (probe.path !== "k8s.io/apiserver/pkg/server/options") return;
  const doubt = "the server's options may turn this off";
  if (probe.name !== "NewDelegatingAuthorizationOptions") {
    probe.need(TOKEN_REVIEWS, ["create"], {
      cause: "library",
      reason: "delegated authentication has the cluster review each token",
      doubt,
    });
    readsClientCertificates(probe, { doubt });
  }
  if (probe.name !== "NewDelegatingAuthenticationOptions")
    probe.need(ACCESS_REVIEWS, ["create"], {
      cause: "library",
      reason: "delegated authorization has the cluster review each request",
      doubt,
    });
  if (probe.name === "NewRecommendedOptions")
    probe.unresolved("the recommended options watch admission and flow control resources", ["list", "watch", "patch"]);
}

export const apiserver: Library = {
  packages: /^k8s\.io\/apiserver\//,
  calls: each(
    ["NewDelegatingAuthenticationOptions", "NewDelegatingAuthorizationOptions", "NewRecommendedOptions"],
    serve,
  ),
};
