import { isRecord, listAt, textAt, valueAt } from "../../kube/object.ts";
import { parseApiPath } from "../api-path.ts";

/** What matters here of an audit event, whichever envelope it came in. */
export interface AuditEvent {
  id: string;
  stage: string;
  /** The identity that was authorized: the impersonated one, if any. "" when authentication failed. */
  user: string;
  userAgent: string;
  verb: string;
  group: string;
  /** With its subresource. "" for a request that is not for a resource. */
  resource: string;
  namespace: string;
  /** "" when there is none. */
  name: string;
  /** The URL without its query. */
  path: string;
  selectsNode: boolean;
  /** 0 when it is not known. */
  code: number;
  /** Present for a 403. */
  refusal?: { decision?: string; message: string; owner?: { apiVersion: string; kind: string } };
}

const DECISION = "authorization.k8s.io/decision";
const NODE_SELECTOR = "spec.nodeName";

/** The fields in which EKS, AKS and log shippers put events, as objects or as JSON text. */
export const ENVELOPE_LISTS = ["events", "logEvents", "results", "records", "entries", "items"];
const ENVELOPE_FIELDS = [...ENVELOPE_LISTS, "message", "@message", "value", "properties", "log", "log_s"];
const MAX_DEPTH = 8;

/** The events in a JSON text; undefined if it is not JSON. */
export function eventsInJson(json: string, depth = 0): AuditEvent[] | undefined {
  const routine = routineEvent(json);
  if (routine) return [routine];
  const value = parsed(json);
  return value === undefined ? undefined : eventsIn(value, depth);
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function eventsIn(value: unknown, depth = 0): AuditEvent[] {
  if (depth > MAX_DEPTH) return [];
  if (typeof value === "string") return value.startsWith("{") ? (eventsInJson(value, depth + 1) ?? []) : [];
  if (Array.isArray(value)) return value.flatMap((item) => eventsIn(item, depth + 1));
  if (!isRecord(value)) return [];
  if (typeof value.verb === "string" && isRecord(value.user)) return [plainEvent(value)];
  if (typeof value.Verb === "string" && "AuditId" in value) return [plainEvent(fromAksColumns(value))];
  if ("protoPayload" in value) return gkeEvents(value);
  return ENVELOPE_FIELDS.flatMap((field) => eventsIn(value[field], depth + 1));
}

function withSubresource(resource = "", subresource = ""): string {
  return subresource === "" ? resource : `${resource}/${subresource}`;
}

function plainEvent(event: Record<string, unknown>): AuditEvent {
  const text = (...path: string[]): string => textAt(event, ...path) ?? "";
  const [path = "", query = ""] = text("requestURI").split("?", 2);
  const code = Number(valueAt(event, "responseStatus", "code")) || 0;
  const read: AuditEvent = {
    id: text("auditID"),
    stage: text("stage"),
    user: text("impersonatedUser", "username") || text("user", "username"),
    userAgent: text("userAgent"),
    verb: text("verb"),
    group: text("objectRef", "apiGroup"),
    resource: withSubresource(text("objectRef", "resource"), text("objectRef", "subresource")),
    namespace: text("objectRef", "namespace"),
    name: text("objectRef", "name"),
    path,
    selectsNode: query.includes(NODE_SELECTOR),
    code,
  };
  const decision = textAt(event, "annotations", DECISION);
  if (code === 403 || decision === "forbid") {
    read.refusal = { decision, message: text("responseStatus", "message"), owner: blockingOwner(event.requestObject) };
  }
  return read;
}

/** Where the policy records request bodies, they name the owner that a refusal leaves out. */
function blockingOwner(body: unknown): { apiVersion: string; kind: string } | undefined {
  const [owner, other] = listAt(body, "metadata", "ownerReferences").filter((one) =>
    valueAt(one, "blockOwnerDeletion"),
  );
  const [apiVersion, kind] = [textAt(owner, "apiVersion"), textAt(owner, "kind")];
  return apiVersion && kind && !other ? { apiVersion, kind } : undefined;
}

/** The AKSAudit tables capitalize each field, and an export turns their objects into JSON text. */
function fromAksColumns(row: Record<string, unknown>): Record<string, unknown> {
  const fields = Object.entries(row).map(([column, value]) => [
    column.charAt(0).toLowerCase() + column.slice(1),
    typeof value === "string" && value.startsWith("{") ? parsed(value) : value,
  ]);
  return { ...Object.fromEntries(fields), auditID: row.AuditId, requestURI: row.RequestUri };
}

/** Cloud Logging's status codes are gRPC's. */
const HTTP_CODES: Record<number, number> = { 7: 403, 16: 401 };

function gkeEvents(entry: Record<string, unknown>): AuditEvent[] {
  const text = (...path: string[]): string => textAt(entry, "protoPayload", ...path) ?? "";
  // Calls to Google's own API for the cluster, such as to resize it, come in the same form.
  if (text("serviceName") !== "k8s.io" && !/^[^/]+\/v\d\w*\//.test(text("resourceName"))) return [];
  // The method's name spells the group backwards and not always faithfully, so only its verb is used.
  const target = text("resourceName");
  const url = parseApiPath(target.startsWith("core/") ? `/api/${target.slice("core/".length)}` : `/apis/${target}`);
  const granted = valueAt(entry, "protoPayload", "authorizationInfo", 0, "granted") === true;
  const opens = valueAt(entry, "operation", "first") === true && valueAt(entry, "operation", "last") !== true;
  return [
    plainEvent({
      auditID: textAt(entry, "operation", "id"),
      stage: opens ? "ResponseStarted" : "ResponseComplete",
      user: { username: text("authenticationInfo", "principalEmail") },
      userAgent: text("requestMetadata", "callerSuppliedUserAgent"),
      verb: text("methodName").split(".").at(-1),
      requestURI: `/${target}`,
      objectRef: url && { ...url, apiGroup: url.group },
      responseStatus: {
        code: HTTP_CODES[Number(valueAt(entry, "protoPayload", "status", "code"))],
        message: text("status", "message"),
      },
      annotations: { [DECISION]: textAt(entry, "labels", DECISION) ?? (granted ? "allow" : undefined) },
      requestObject: valueAt(entry, "protoPayload", "request"),
    }),
  ];
}

const TEXT = String.raw`[^"\\]*`;
const optional = (field: string, value: string): string => `(?:,"${field}":"${value}")?`;
const identity = (field: string): string => String.raw`,"${field}":\{"username":"(${TEXT})"[^{}]*(?:\{[^{}]*\})?\}`;
const ROUTINE = new RegExp(
  [
    String.raw`^\{"kind":"Event","apiVersion":"${TEXT}","level":"\w+","auditID":"(${TEXT})","stage":"(\w+)"`,
    String.raw`,"requestURI":"([^"?\\]*)(\?[^"?]*)?","verb":"(\w+)"${identity("user")}(?:${identity("impersonatedUser")})?`,
    String.raw`,"sourceIPs":\[[^\]]*\]${optional("userAgent", `(${TEXT})`)}`,
    String.raw`(?:,"objectRef":\{"resource":"(${TEXT})"${optional("namespace", `(${TEXT})`)}${optional("name", `(${TEXT})`)}`,
    `${optional("uid", TEXT)}${optional("apiGroup", `(${TEXT})`)}${optional("apiVersion", TEXT)}`,
    String.raw`${optional("resourceVersion", TEXT)}${optional("subresource", `(${TEXT})`)}\})?`,
    String.raw`(?:,"responseStatus":\{"metadata":\{\},"code":([12]\d\d)\})?`,
    String.raw`,"requestReceivedTimestamp":"${TEXT}","stageTimestamp":"${TEXT}"(?:,"annotations":\{[^{}]*\})?\}$`,
  ].join(""),
);

/**
 * Nearly every event is a success, written by the API server with its fields in one order. Matching that is several
 * times quicker than parsing it. Anything else gives undefined, and is parsed.
 */
function routineEvent(json: string): AuditEvent | undefined {
  const match = ROUTINE.exec(json);
  if (!match) return undefined;
  return {
    id: match[1] ?? "",
    stage: match[2] ?? "",
    user: match[7] || (match[6] ?? ""),
    userAgent: match[8] ?? "",
    verb: match[5] ?? "",
    group: match[12] ?? "",
    resource: withSubresource(match[9], match[13]),
    namespace: match[10] ?? "",
    name: match[11] ?? "",
    path: match[3] ?? "",
    selectsNode: match[4]?.includes(NODE_SELECTOR) ?? false,
    code: Number(match[14] ?? 0),
  };
}
