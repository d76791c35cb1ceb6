// Requests that are put together by hand: REST client chains, exec and port-forward, and plain HTTP.

import { callsOn } from "../../go/flow/fields.ts";
import type { Graph } from "../../go/flow/graph.ts";
import { constant, type Result, unknown, type Value } from "../../go/flow/value.ts";
import { chosenBy } from "../../go/flow/verdict.ts";
import { typeKey } from "../../go/types/type.ts";
import { memoize } from "../../model/collections.ts";
import { each, type Library } from "../library.ts";
import type { Probe, Request, Target } from "../probe.ts";
import { groupAccessor } from "../values/clientsets.ts";
import { isElsewhere } from "../values/clusters.ts";
import { CLUSTER, givenName, glance, scopesOf, UNKNOWN_SCOPE } from "../values/namespaces.ts";
import { argOf, isResult, lineage, parentOf, pathOf, restOf, textOf, textsOf } from "../values/terms.ts";

const VERBS: Record<string, string> = {
  GET: "get",
  HEAD: "get",
  POST: "create",
  PUT: "update",
  PATCH: "patch",
  DELETE: "delete",
};
const HOLE = "\0";

/** A request's parts, however they were given. */
interface Parts {
  targets: (Target | undefined)[];
  subresource: string | undefined;
  namespace: Value[] | undefined;
  name: Value[] | undefined;
}

/** The resource with this plural, in the group of whichever of these REST clients has one. */
export function restTargets(probe: Probe, clients: Value[], plural: string | undefined): (Target | undefined)[] {
  if (plural === undefined) return [undefined];
  const { kinds, module } = probe;
  const inGroups = clients.flatMap((client) => {
    const parent = isResult(client, "RESTClient") ? parentOf(client) : undefined;
    const hint = lineage(client)
      .map(pathOf)
      .find((path) => /client/.test(path));
    const target =
      parent && groupAccessor(parent) !== undefined
        ? kinds.ofClientset(groupAccessor(parent), plural, hint, module)
        : undefined;
    return target?.namespaced === undefined ? [] : [target];
  });
  return inGroups.length > 0 ? inGroups : [kinds.ofPlural(undefined, plural.toLowerCase())];
}

function send(
  probe: Probe,
  method: string | undefined,
  { targets, subresource, namespace, name }: Parts,
  request: Pick<Request, "reason" | "when">,
  isWatch = false,
): void {
  const plain = method === undefined ? undefined : VERBS[method.toUpperCase()];
  if (!plain) {
    probe.unresolved("its HTTP method is not known");
    return;
  }
  const verb = isWatch ? "watch" : name ? plain : ({ get: "list", delete: "deletecollection" }[plain] ?? plain);
  const wide = name ? UNKNOWN_SCOPE : CLUSTER;
  for (const target of probe.known(targets, [verb]))
    probe.need(target, [verb], {
      cause: "call",
      ...request,
      subresource,
      scope: namespace ? scopesOf(probe, namespace, wide) : wide,
      ...(name && { name: givenName(probe, name) }),
    });
}

/** Reads a path such as `/apis/apps/v1/namespaces/x/deployments/y/scale`. Discovery and health paths give nothing. */
function partsOfPath(probe: Probe, path: string): Parts | undefined {
  const [, group = "", rest] = /^\/(?:api|apis\/([^/]+))\/[^/]+\/([^?]+)/.exec(path) ?? [];
  if (rest === undefined) return undefined;
  const segments = rest.split("/");
  const value = (segment: string | undefined): Value[] | undefined =>
    segment ? [segment.includes(HOLE) ? unknown() : constant(segment)] : undefined;
  const namespace = segments[0] === "namespaces" && segments.length > 2 ? segments.splice(0, 2)[1] : undefined;
  const [plural = HOLE, name, subresource] = segments;
  const target = plural.includes(HOLE)
    ? undefined
    : probe.kinds.ofPlural(group.includes(HOLE) ? undefined : group, plural);
  return {
    targets: [target],
    subresource: subresource?.replace(/\0.*/s, "") || undefined,
    namespace: value(namespace),
    name: value(name),
  };
}

function spelt(value: Value): string {
  if (value.kind === "constant") return String(value.value);
  return value.kind === "text" ? value.parts.map((part) => (typeof part === "string" ? part : HOLE)).join("") : HOLE;
}

/** Reads a chain such as `client.Post().Resource("pods").Name(n).SubResource("exec")`. */
function chainOf(probe: Probe, request: Value): { method: string | undefined; parts: Parts | undefined } | undefined {
  const { flow } = probe;
  const links = lineage(request).filter((link): link is Result => link.kind === "result");
  const start = links.find(
    (link) => /^(Get|Post|Put|Patch|Delete|Verb)$/.test(link.callee.name) && link.call.args.length <= 1,
  );
  const client = start && parentOf(start);
  if (!start || !client || isElsewhere(probe, client)) return undefined;
  const given = (name: string): Value[] | undefined => {
    const link = links.find((one) => one.callee.name === name);
    const later = link
      ? []
      : callsOn(flow, request, name).flatMap(({ call, frame }) => flow.values(call.args[0], frame));
    return link
      ? name === "AbsPath"
        ? restOf(flow, link, 0)
        : argOf(flow, link, 0)
      : later.length > 0
        ? later
        : undefined;
  };
  const method = start.callee.name === "Verb" ? textOf(flow, argOf(flow, start, 0)) : start.callee.name;
  const plurals = given("Resource");
  const path = given("AbsPath") ?? given("RequestURI");
  if (!plurals)
    return path && { method, parts: partsOfPath(probe, `/${path.map(spelt).join("/")}`.replace(/\/+/g, "/")) };
  const targets = textsOf(flow, plurals).flatMap((plural) => restTargets(probe, [client], plural));
  return {
    method,
    parts: {
      targets,
      subresource: textOf(flow, given("SubResource") ?? []),
      namespace: given("Namespace"),
      name: given("Name"),
    },
  };
}

function run(probe: Probe): void {
  if (probe.args.length > 1) return;
  for (const request of probe.receivers()) {
    const chain = chainOf(probe, request);
    if (chain?.parts)
      send(
        probe,
        chain.method,
        chain.parts,
        { reason: "this sends a request that is put together by hand" },
        probe.name === "Watch",
      );
  }
}

/** The request that a URL stands for, if it leads to the API server. */
function partsOfUrl(probe: Probe, url: Value): Parts | undefined {
  const request = lineage(url).find((link) => isResult(link, "URL"));
  if (request) return chainOf(probe, parentOf(request) ?? request)?.parts;
  if (url.kind === "instance")
    return probe.flow
      .values(
        url.node.kind === "Composite"
          ? url.node.elements.find(({ key }) => key?.kind === "Ident" && key.name === "Path")?.value
          : undefined,
        url.frame ?? probe.frame,
      )
      .map((path) => partsOfPath(probe, spelt(path)))[0];
  const [host] = url.kind === "text" ? url.parts.filter((part) => part !== "") : [];
  const isServer =
    (typeof host === "object" && host.kind === "member" && host.name === "Host") ||
    /^https:\/\/kubernetes\.default/.test(spelt(url));
  return isServer ? partsOfPath(probe, spelt(url).replace(/^(\0|https:\/\/[^/]+)/, "")) : undefined;
}

function stream(probe: Probe): void {
  if (!/client-go\/(tools\/(remotecommand|portforward)|transport\/spdy)$/.test(probe.path)) return;
  const isSocket = /Web[sS]ocket/.test(probe.name);
  const urls = probe.arg(
    probe.name === "NewDialer"
      ? 3
      : probe.name === "NewSPDYOverWebsocketDialer"
        ? 0
        : probe.name.endsWith("ForTransports")
          ? 3
          : 2,
  );
  const method = isSocket ? "GET" : textOf(probe.flow, probe.arg(probe.name === "NewSPDYExecutor" ? 1 : 2));
  const found = urls.flatMap((url) => partsOfUrl(probe, url) ?? []);
  if (found.length === 0) probe.unresolved("the URL that it streams from is not known", ["get", "create"]);
  for (const parts of found) {
    send(probe, method, parts, {
      reason: isSocket
        ? "a WebSocket stream is authorized as a get"
        : "an SPDY stream is authorized by its HTTP method",
    });
    if (isSocket)
      send(probe, "POST", parts, { reason: "from Kubernetes 1.35 a WebSocket stream takes create as well" });
  }
}

/** Most programs make HTTP requests to other servers only, and tracing their URLs would be wasted. */
const spellsApiPaths = memoize(({ packages }: Graph): boolean =>
  [...packages].some(({ files }) =>
    files.some(({ text }) => /\/api\/v1\/(namespaces|nodes)|["s]\/apis\/|\.URL\(\)/.test(text)),
  ),
);

function plainHttp(probe: Probe): void {
  const callee = probe.node.kind === "Call" ? probe.flow.checker.calleeOf(probe.node, probe.frame.func) : undefined;
  const isHttp =
    probe.path === "net/http" || (callee?.kind === "method" && typeKey(callee.receiver) === "net/http.Client");
  if (!isHttp || !spellsApiPaths(probe.flow.graph)) return;
  const isRequest = probe.name.startsWith("NewRequest");
  const methodAt = probe.name === "NewRequestWithContext" ? 1 : 0;
  for (const url of glance(probe, () => probe.arg(isRequest ? methodAt + 1 : 0))) {
    const parts = partsOfUrl(probe, url);
    if (!parts) continue;
    for (const method of isRequest ? probe.several(textsOf(probe.flow, probe.arg(methodAt))) : [probe.name])
      send(probe, method, parts, { reason: "this HTTP request goes to the API server", when: chosenBy(url.taint) });
  }
}

/** A reverse proxy with the pod's own transport sends whatever its callers ask for. */
function proxy(probe: Probe): void {
  const { graph } = probe.flow;
  const isProxied =
    graph.foreignCalls.has("NewSingleHostReverseProxy") || graph.literals.has("net/http/httputil.ReverseProxy");
  if (
    isProxied &&
    probe.path === "k8s.io/client-go/rest" &&
    !probe.arg(0).every((config) => isElsewhere(probe, config))
  )
    probe.unresolved("it forwards requests to the API server");
}

export const clientGoRest: Library = {
  packages: /^k8s\.io\/client-go\//,
  callbacks: { ServeHTTP: /Request/, RoundTrip: /Request/, Collect: /Metric/, Token: /oauth2/ },
  calls: {
    ...each(["Do", "DoRaw", "Stream", "Watch"], run),
    ...each(
      [
        "NewSPDYExecutor",
        "NewSPDYExecutorForTransports",
        "NewWebSocketExecutor",
        "NewDialer",
        "NewSPDYOverWebsocketDialer",
      ],
      stream,
    ),
    ...each(["NewRequest", "NewRequestWithContext", "Get", "Post"], plainHttp),
    TransportFor: proxy,
  },
};
