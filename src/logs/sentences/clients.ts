// What client libraries say when they have lost the server's own words.
import type { Refusal } from "../../model/refusal.ts";
import { parseApiPath, verbOf } from "../api-path.ts";
import { builtinWhere, parseResource } from "./names.ts";
import { type Found, placed, type Reading, type Sentence, sentence, words } from "./sentence.ts";

const INFORMER = words(
  String.raw`reflector|informer|failed to watch|failed to list \*|watcher|watchlist|watch on resource`,
);

export function fromInformer(entry: string): boolean {
  return INFORMER.test(entry);
}

const lostWords: Reading = {
  cause: "rbac",
  why: "This is how client-go reports a 403 whose message it did not read, so no role allows the request.",
};
const statusOnly: Reading = {
  cause: "rbac",
  why: "The client shows only the status 403. RBAC is the likeliest cause; the response's body or the audit log would tell.",
  vague: true,
};

const OPAQUE = "(?:unknown|the server does not allow access to the requested resource|forbidden)";
const REQUEST = String.raw`\((?<method>get|post|put|patch|delete) (?<resource>[a-z][a-z0-9./-]{0,300})(?<name>\s[^\s)]{1,253}\))?`;
const TYPE = String.raw`(?:\*?(?<package>\w{1,40})\.(?<kind>\w{1,100})|(?<group>[a-z0-9.-]{0,253})/v\w{1,12}, (?:Kind=(?<namedKind>\w{1,100})|Resource=(?<plural>\w{1,100})))`;
/** Go types that stand for any kind. */
const ANY_KIND = ["Unstructured", "PartialObjectMetadata"];

/** The resource behind the type that an informer names. */
function resourceOfType({ package: version, kind, group, namedKind, plural }: Found["fields"]): Partial<Refusal> {
  if (plural) return { group, resource: plural };
  const name = namedKind ?? kind;
  if (!name || ANY_KIND.includes(name)) return {};
  // Built-in types live in packages that are named for their version.
  const builtin = builtinWhere(
    (one) => one.kind === name && (namedKind ? one.group === group : /^v\d/.test(version ?? "")),
  );
  return builtin ? { ...builtin, inferred: namedKind ? [] : ["group", "resource"] } : { group, kind: name };
}

/** The message's own verb is the HTTP method, which is `get` for a list and for a watch. */
function informerFailure({ fields }: Found): Reading[] {
  const resource = fields.resource ? parseResource(fields.resource) : resourceOfType(fields);
  return [{ ...lostWords, verb: fields.verb?.toLowerCase(), sender: "informer", ...resource }];
}

const TYPE_FIELD = words(String.raw`\btype"?[:=] "${TYPE}`);

export const clientSentences: Sentence[] = [
  sentence(
    `failed to (?<verb>list|watch) ${TYPE}: (?:unknown(?! [a-z]{2})|the server does not allow access to the requested resource)(?: ${REQUEST})?`,
    informerFailure,
  ),
  // Structured logs keep the message, the error and the type apart.
  sentence(`(?:err|error)"?[:=] "unknown(?:"| ${REQUEST})`, (found) => {
    if (!words("failed to watch").test(found.entry)) return [];
    return informerFailure({
      ...found,
      fields: { ...TYPE_FIELD.exec(found.entry)?.groups, ...found.fields, verb: "watch" },
    });
  }),
];

const HAS_403 = /(?<![\w.-])(?<!\.\w{1,4}:)403(?![\w-]|\.\d)|\bForbidden\b/;
const API_URL =
  /(?:\b(GET|POST|PUT|PATCH|DELETE)\b[^/]{0,12}?)?(?:(?:https?|wss?):\/\/[^\s/"]{1,300}(?:\/[\w.-]+){0,4}?|(?<![\w/.]))(\/apis?\/[\w./:%-]*[\w/])(\?[^\s"]*)?/gi;

/** Reads the request from the URL that stands nearest to the status. */
function requestInUrl({ entry }: Found): Reading[] {
  const status = HAS_403.exec(entry)?.index ?? 0;
  const distance = (match: RegExpExecArray): number =>
    Math.min(Math.abs(match.index - status), Math.abs(match.index + match[0].length - status));
  const [nearest] = [...entry.matchAll(API_URL)]
    .filter((match) => parseApiPath(match[2] ?? ""))
    .sort((a, b) => distance(a) - distance(b));
  const [, method, path = "", query = ""] = nearest ?? [];
  const url = parseApiPath(path);
  if (!url) return [];
  const watching = /[?&]watch=(?:true|1)/i.test(query);
  // An informer only reads, and so does a WebSocket's handshake.
  const reads = watching || (!url.name && fromInformer(entry)) || /websocket|handshake|HTTP 101/i.test(entry);
  const verb = url.watch ? "watch" : verbOf(method ?? (reads ? "get" : ""), url.name !== undefined, watching);
  const inferred: Refusal["inferred"] = verb && !method && !watching ? ["verb"] : [];
  return [{ ...statusOnly, verb, group: url.group, resource: url.resource, ...placed(url.namespace), inferred }];
}

const GENERATED_METHOD =
  /\b(list|watch|read|create|replace|patch|delete|connect_?(?:get|post))_?(?:namespaced_?)?([a-z_]{3,60}?)(?:_?for_?all_?namespaces)?(?:_?with_?http_?(?:info|messages))?(?:async)?\b/gi;
const METHOD_VERBS: Record<string, string | undefined> = {
  watch: "watch",
  read: "get",
  create: "create",
  replace: "update",
  patch: "patch",
  delete: "delete",
  connectget: "get",
  connectpost: "create",
};

/** Reads the request from a stack trace through a generated client, whose list methods serve watches too. */
function requestInStack({ entry }: Found): Reading[] {
  for (const [method, action = "", noun = ""] of entry.matchAll(GENERATED_METHOD)) {
    const [, kind, subresource] =
      /^(.*?)(exec|attach|portforward|log|status|scale|eviction|token)?$/.exec(
        noun.replaceAll("_", "").toLowerCase(),
      ) ?? [];
    const builtin = builtinWhere((one) => one.kind.toLowerCase() === kind);
    if (!builtin || !/namespaced|for_?all|with_?http|async/i.test(method)) continue;
    const verb = METHOD_VERBS[action.replace("_", "").toLowerCase()];
    const resource = subresource ? `${builtin.resource}/${subresource}` : builtin.resource;
    return [{ ...statusOnly, verb, group: builtin.group, resource, ...(/for_?all/i.test(method) && placed("")) }];
  }
  return [];
}

const KUBERNETES_CLIENT =
  /kubernetes[._]?(?:client|asyncio)|ApiException|\bk8s\.[A-Z]|Error from server|Kubernetes API|kopf|kube_client|Kubeclient|KubeException|WatchConnectionManager/i;

/** A way to read a bare 403. */
function on403(read: Sentence["read"]): Sentence {
  return { pattern: new RegExp(HAS_403, "g"), keywords: ["403", "forbidden"], read };
}

/** In the order in which they are tried. */
export const clientFallbacks: Sentence[] = [
  sentence(`${OPAQUE} ${REQUEST}`, ({ fields: { method = "", resource = "", name }, entry }) => {
    // Without a name a write is still no deletecollection: the name is simply not always shown.
    const verb = verbOf(method, name !== undefined || method !== "get", /watch/i.test(entry));
    return [{ ...lostWords, verb, ...parseResource(resource), inferred: method === "get" && !name ? ["verb"] : [] }];
  }),
  on403(requestInUrl),
  on403(({ entry }) => {
    const resource = /\bwatch(?:er)? (?:on|of|for) (?:resource )?"?([a-z0-9]+(?:\.[a-z0-9-]+){2,})/i.exec(entry)?.[1];
    // kopf puts the version between the plural and the group.
    return resource ? [{ ...statusOnly, verb: "watch", ...parseResource(resource.replace(/\.v\d\w*\./, ".")) }] : [];
  }),
  on403(requestInStack),
  on403(({ entry }) => {
    const verb = ["list", "watch"].find((one) => entry.includes(`ailed to ${one} *`));
    return verb || KUBERNETES_CLIENT.test(entry) ? [{ ...statusOnly, verb }] : [];
  }),
  on403(({ entry }) => {
    if (!/403\W{1,3}Forbidden|Code: 403/i.test(entry) || !/https?:\/\//.test(entry) || /\/apis\b/.test(entry))
      return [];
    const why = "A server answered 403, and its URL is not one of the Kubernetes API's resources.";
    return [
      {
        cause: "not-rbac",
        why,
        advice: ["Check the credentials for that server, and any proxy on the way."],
        vague: true,
      },
    ];
  }),
];
