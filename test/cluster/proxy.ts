// A loopback server that stands where the API server would, and records what it is asked.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { makeProject } from "../support/project.ts";

/** Serves `answer(request)`, which gives `{ status, body, headers }`, or nothing to stay silent. */
export async function startServer(answer) {
  const requests = [];
  const load = { now: 0, peak: 0, connections: 0 };
  const server = createServer(async (incoming, outgoing) => {
    const url = new URL(incoming.url, "http://127.0.0.1");
    const request = { method: incoming.method, url, headers: incoming.headers, at: Date.now(), answer: undefined };
    requests.push(request);
    load.peak = Math.max(load.peak, ++load.now);
    request.answer = await answer(request);
    load.now--;
    if (!request.answer) return;
    const { status = 200, body, headers } = request.answer;
    outgoing.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  server.on("connection", () => load.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => {
    server.closeAllConnections();
    return once(server.close(), "close");
  };
  return { url, requests, load, close, kubeconfig: writeKubeconfig(url) };
}

/** Passes requests on to a control plane. `intercept(request, forward)` may answer instead. */
export function startProxy(plane, intercept = (_request, forward) => forward()) {
  return startServer((request) => {
    const { method, url, headers } = request;
    const forward = (accept = headers.accept) =>
      plane.request(method, url.pathname + url.search, { headers: { accept, "user-agent": headers["user-agent"] } });
    return intercept(request, forward);
  });
}

export function kubeconfigOf(server, user = {}, name = "local") {
  return {
    clusters: [{ name, cluster: { server } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
}

export function writeKubeconfig(server, user = {}) {
  return join(makeProject({ config: JSON.stringify(kubeconfigOf(server, user)) }), "config");
}
