import { once, setMaxListeners } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import pLimit from "p-limit";
import { textAt } from "../kube/object.ts";
import { InputError, messageOf } from "../model/error.ts";
import { VERSION } from "../model/version.ts";
import type { Connection } from "./kubeconfig.ts";

const REQUESTS_AT_ONCE = 8;
/** How long the server may stay silent: before it has ever answered, and after. */
const FIRST_SILENCE_MS = 10_000;
const SILENCE_MS = 30_000;
const ATTEMPTS = 6;
const LONGEST_PAUSE_SECONDS = 30;
const GATEWAY_TIMEOUT = 504;

export interface Answer {
  status: number;
  /** Undefined unless it is JSON. */
  body: unknown;
  /** How long the server asks us to wait, in seconds. */
  retryAfter?: number;
}

/** The only way to the API server. It can send nothing but GET. */
export class Api {
  /** The server's clock at its last answer, so that a wrong clock here does no harm. */
  serverTime: number | undefined;

  private readonly connection: Connection;
  private readonly limit = pLimit(REQUESTS_AT_ONCE);
  private readonly closed = new AbortController();
  private readonly signal: AbortSignal;

  constructor(connection: Connection, signal?: AbortSignal) {
    this.connection = connection;
    this.signal = AbortSignal.any(signal ? [signal, this.closed.signal] : [this.closed.signal]);
    setMaxListeners(0, this.signal);
  }

  get server(): string {
    return new URL(this.connection.server).origin;
  }

  /** Throws when nothing can be had from this server. A failure of this one request is an answer. */
  get(path: string, accept = "application/json"): Promise<Answer> {
    // A request keeps its slot while it waits, so a busy server gets fewer of them.
    return this.limit(async () => {
      for (let attempt = 1; ; attempt++) {
        const answer = await this.send(path, accept);
        if (answer.status === 401) {
          throw new InputError(`${this.server} refused the credentials (401 Unauthorized). Log in again.`);
        }
        if (answer.status !== 429 || attempt === ATTEMPTS) return answer;
        await sleep(Math.min(answer.retryAfter ?? 1, LONGEST_PAUSE_SECONDS) * 1000, undefined, { signal: this.signal });
      }
    });
  }

  close(): void {
    this.closed.abort();
    this.connection.request.agent.destroy();
  }

  private async send(path: string, accept: string): Promise<Answer> {
    this.signal.throwIfAborted();
    const { server, request: settings } = this.connection;
    const reached = this.serverTime !== undefined;
    const timeout = reached ? SILENCE_MS : FIRST_SILENCE_MS;
    const request = (server.startsWith("https:") ? httpsRequest : httpRequest)(server + path, {
      ...settings,
      method: "GET",
      timeout,
      signal: this.signal,
      headers: { ...settings.headers, accept, "accept-encoding": "gzip", "user-agent": `rbacheck/${VERSION}` },
    });
    let silence: string | undefined;
    request.on("timeout", () => {
      silence = `no answer in ${timeout / 1000} s`;
      request.destroy();
    });
    try {
      // A failure after the headers shows in the response, and must not also go unhandled here.
      const [response] = await once(request.on("error", () => {}).end(), "response");
      return await this.read(response);
    } catch (error) {
      this.signal.throwIfAborted();
      if (silence && reached) return { status: GATEWAY_TIMEOUT, body: { message: silence } };
      // The server may close a kept connection just as we use it. Each retry spends one, so this ends.
      if (request.reusedSocket && codeOf(error) === "ECONNRESET") return this.send(path, accept);
      throw new InputError(`cannot reach ${this.server}: ${silence ?? (messageOf(error) || codeOf(error))}`);
    }
  }

  private async read(response: IncomingMessage): Promise<Answer> {
    const { headers, statusCode = 0 } = response;
    const bytes = await buffer(response);
    this.serverTime = Date.parse(headers.date ?? "") || Date.now();
    const text = (headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes).toString();
    return { status: statusCode, body: parseJson(text), retryAfter: Number(headers["retry-after"]) || undefined };
  }
}

/** Why a request failed, in a few words. */
export function failureOf({ status, body }: Answer): string {
  if (status === 403) return "forbidden";
  if (status === 200) return "the answer is not what the Kubernetes API gives";
  return `${status} ${textAt(body, "message") ?? ""}`.trim();
}

function codeOf(error: unknown): string | undefined {
  return textAt(error, "code");
}

/** Proxies and load balancers answer in HTML or plain text. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
