// Webhooks and aggregated APIs: the servers that the API server calls, and fails without.
import { type KubeObject, listAt, textAt, textsAt, valueAt } from "../../kube/object.ts";
import { selects } from "../../kube/selector.ts";
import type { Cause } from "../../model/stuck.ts";
import type { Reader } from "../reader.ts";
import type { Entry } from "./inventory.ts";

export const CRDS = "customresourcedefinitions.apiextensions.k8s.io";
const API_SERVICES = "apiservices.apiregistration.k8s.io";
const ADMISSION = "admissionregistration.k8s.io";
const CONFIGURATIONS = [`mutatingwebhookconfigurations.${ADMISSION}`, `validatingwebhookconfigurations.${ADMISSION}`];

type Operation = "UPDATE" | "DELETE";
/** `dead` comes with what shows it. */
type Health = { state: "alive" } | { state: "dead" | "unknown"; why: string };

/** The fail-closed webhooks that would stop this operation. `complaints` are messages of the namespace's conditions. */
export async function webhookCauses(
  reader: Reader,
  entry: Entry,
  operation: Operation,
  complaints: string[],
): Promise<Cause[]> {
  // No webhook is ever called for the objects that configure admission.
  if (entry.type.group === ADMISSION) return [];
  const causes: Cause[] = [];
  const listings = await Promise.all(CONFIGURATIONS.map((resource) => reader.objects(resource)));
  for (const [index, resource] of CONFIGURATIONS.entries()) {
    for (const configuration of listings[index]?.items ?? []) {
      for (const webhook of listAt(configuration, "webhooks")) {
        if (!(await intercepts(reader, webhook, entry, operation))) continue;
        const name = textAt(webhook, "name") ?? "";
        const health: Health = complaints.some((message) => message.includes(`failed calling webhook "${name}"`))
          ? { state: "dead", why: "the API server cannot call it" }
          : await healthOf(reader, valueAt(webhook, "clientConfig", "service"));
        if (health.state === "alive") continue;
        const unless = listAt(webhook, "matchConditions").length > 0 ? ", unless its matchConditions say no" : "";
        const blocks = `${health.state === "dead" ? "blocks" : "may block"} every ${operation.toLowerCase()}${unless}`;
        causes.push({
          kind: health.state === "dead" ? "dead-webhook" : "unverified-webhook",
          message: `webhook ${name} of ${configuration.metadata.name} ${blocks}: ${health.why}`,
          about: { resource, name: configuration.metadata.name },
          webhook: name,
        });
      }
    }
  }
  return causes;
}

async function intercepts(reader: Reader, webhook: unknown, entry: Entry, operation: Operation): Promise<boolean> {
  const { group, plural, namespaced } = entry.type;
  const covers = (rule: unknown): boolean => {
    const has = (field: string, ...values: string[]): boolean =>
      textsAt(rule, field).some((value) => value === "*" || values.includes(value));
    return (
      has("operations", operation) &&
      has("apiGroups", group) &&
      has("resources", plural, `${plural}/*`, "*/*") &&
      textAt(rule, "scope") !== (namespaced ? "Cluster" : "Namespaced")
    );
  };
  if (textAt(webhook, "failurePolicy") === "Ignore" || !listAt(webhook, "rules").some(covers)) return false;
  if (!selects(valueAt(webhook, "objectSelector"), entry.labels)) return false;

  const name = entry.ref.resource === "namespaces" ? entry.ref.name : entry.ref.namespace;
  if (name === undefined) return true;
  const [namespace] = (await reader.objects("namespaces", { name })).items;
  return !namespace || selects(valueAt(webhook, "namespaceSelector"), namespace.metadata.labels);
}

/** Tells from its Service and endpoints whether a server is there. The server itself is never called. */
async function healthOf(reader: Reader, service: unknown): Promise<Health> {
  const [namespace, name] = [textAt(service, "namespace"), textAt(service, "name")];
  if (!namespace || !name) return { state: "unknown", why: "it is served at a URL, which reading cannot test" };
  const its = `its Service ${namespace}/${name}`;
  const services = await reader.objects("services", { namespace, name });
  if (!services.complete) return { state: "unknown", why: `${its} could not be read` };
  if (services.items.length === 0) return { state: "dead", why: `${its} does not exist` };
  if (textAt(services.items[0], "spec", "type") === "ExternalName") {
    return { state: "unknown", why: `${its} leads out of the cluster, which reading cannot test` };
  }
  const slices = await reader.objects("endpointslices.discovery.k8s.io", { namespace });
  if (!slices.complete) return { state: "unknown", why: `the endpoints of ${its} could not be read` };
  const isReady = slices.items
    .filter((slice) => textAt(slice.metadata.labels, "kubernetes.io/service-name") === name)
    .flatMap((slice) => listAt(slice, "endpoints"))
    .some((endpoint) => valueAt(endpoint, "conditions", "ready") !== false);
  return isReady ? { state: "alive" } : { state: "dead", why: `${its} has no ready endpoint` };
}

/** No namespace can finish while any API is undiscoverable, as it might hold objects there. */
export async function apiServiceCauses(reader: Reader): Promise<Cause[]> {
  const causeOf = async ({ group, version }: { group: string; version: string }): Promise<Cause> => {
    const name = `${version}.${group}`;
    const [apiService] = (await reader.objects(API_SERVICES, { name })).items;
    const available = conditionOf(apiService, "Available");
    const why = textAt(available, "status") === "True" ? undefined : textAt(available, "message");
    return {
      kind: "unavailable-apiservice",
      message: `APIService ${name} is unavailable, which blocks discovery${why ? `: ${why}` : ""}`,
      about: { resource: API_SERVICES, name },
    };
  };
  return Promise.all(reader.discovery.failed.map(causeOf));
}

/** Of the resources that could not be listed, those whose objects wait on a conversion webhook that is gone. */
export async function conversionCauses(reader: Reader, resources: string[]): Promise<Cause[]> {
  const causes: Cause[] = [];
  for (const name of new Set(resources)) {
    const [crd] = (await reader.objects(CRDS, { name })).items;
    if (textAt(crd, "spec", "conversion", "strategy") !== "Webhook") continue;
    const health = await healthOf(reader, valueAt(crd, "spec", "conversion", "webhook", "clientConfig", "service"));
    const why = health.state === "dead" ? `is gone: ${health.why}` : "seems not to answer";
    const message = `${name} cannot be listed, and their conversion webhook ${why}`;
    causes.push({ kind: "dead-conversion-webhook", message, about: { resource: CRDS, name } });
  }
  return causes;
}

export function conditionOf(object: KubeObject | undefined, type: string): unknown {
  return listAt(object, "status", "conditions").find((condition) => textAt(condition, "type") === type);
}
