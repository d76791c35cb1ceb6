import { isRecord, type KubeObject, listAt, textAt, valueAt } from "../kube/object.ts";
import { resourceName } from "../kube/request.ts";
import { compareText } from "../kube/rules-for.ts";
import type { ConnectionOptions, Unseen } from "../model/connection.ts";
import { InputError } from "../model/error.ts";
import { type Answer, Api, failureOf } from "./api.ts";
import { type Discovery, discover, pathOf, type ServedResource } from "./discovery.ts";
import { connect } from "./kubeconfig.ts";

const PAGE_SIZE = 500;
/** How often a list may start again because its continue token expired. */
const RESTARTS = 3;

/** What a list gave. When it is not `complete`, nothing may be concluded from an object's absence. */
export interface Listing<T> {
  items: T[];
  complete: boolean;
}

export interface Query {
  namespace?: string;
  /** Only the object of this name. */
  name?: string;
  metadataOnly?: boolean;
}

/** Connects, lets `job` read, and hangs up. */
export async function readCluster<T>(options: ConnectionOptions, job: (reader: Reader) => Promise<T>): Promise<T> {
  const { namespace } = options;
  if (namespace !== undefined && !/^[a-z0-9-]+$/.test(namespace)) {
    throw new InputError(`"${namespace}" cannot be the name of a namespace.`);
  }
  options.onProgress?.("connecting to the cluster");
  const connection = await connect(options);
  const api = new Api(connection, options.signal);
  try {
    return await job(new Reader(api, await discover(api), connection.namespace));
  } finally {
    api.close();
  }
}

/** Reads a cluster's objects, and keeps count of what it could not read. */
export class Reader {
  readonly discovery: Discovery;
  /** The namespace of the kubeconfig's context. */
  readonly defaultNamespace: string;

  private readonly api: Api;
  private readonly failures = new Map<string, Unseen>();
  private readonly asked = new Map<string, Promise<Listing<KubeObject>>>();

  constructor(api: Api, discovery: Discovery, defaultNamespace: string) {
    this.api = api;
    this.discovery = discovery;
    this.defaultNamespace = defaultNamespace;
  }

  get serverTime(): number {
    return this.api.serverTime ?? Date.now();
  }

  get unseen(): Unseen[] {
    return [...this.failures].sort(([a], [b]) => compareText(a, b)).map(([, unseen]) => unseen);
  }

  noteUnseen(unseen: Unseen): void {
    this.failures.set(`${unseen.resource} ${unseen.namespace ?? ""}`, unseen);
  }

  /** The resource that kubectl writes as `name`, such as `deployments.apps`. */
  served(name: string): ServedResource | undefined {
    return this.discovery.resources.find((resource) => nameOf(resource) === name);
  }

  /** The objects of a resource, asked for once. One that is not served has none. */
  objects(name: string, query: Query = {}): Promise<Listing<KubeObject>> {
    const key = JSON.stringify([name, query.namespace, query.name, query.metadataOnly]);
    let listing = this.asked.get(key);
    if (!listing) {
      const resource = this.served(name);
      listing = resource
        ? this.list(resource, query, (object) => object)
        : Promise.resolve({ items: [], complete: true });
      this.asked.set(key, listing);
    }
    return listing;
  }

  /** Reads page by page, and keeps only what `pick` makes of each object. */
  async list<T>(resource: ServedResource, query: Query, pick: (object: KubeObject) => T): Promise<Listing<T>> {
    let items: T[] = [];
    let token: string | undefined;
    for (let restarts = 0; ;) {
      const answer = await this.api.get(urlOf(resource, query, token), acceptFor(resource, query));
      // The object is absent, or the resource's definition went after discovery.
      if (answer.status === 404) return { items: [], complete: true };
      if (answer.status === 410 && restarts++ < RESTARTS) {
        // The server offers a token that goes on from the same key in a newer snapshot. Without one, start again.
        token = textAt(answer.body, "metadata", "continue");
        if (!token) items = [];
        continue;
      }
      if (answer.status !== 200 || !isRecord(answer.body)) return this.failed(resource, query, answer, items);
      for (const item of query.name === undefined ? listAt(answer.body, "items") : [answer.body]) {
        items.push(pick(received(item, resource, query)));
      }
      token = query.name === undefined ? textAt(answer.body, "metadata", "continue") : undefined;
      if (!token) return { items, complete: true };
    }
  }

  private failed<T>(resource: ServedResource, query: Query, answer: Answer, items: T[]): Listing<T> {
    const namespace = resource.namespaced ? query.namespace : undefined;
    this.noteUnseen({ resource: nameOf(resource), namespace, reason: failureOf(answer) });
    return { items, complete: false };
  }
}

export function nameOf({ group, plural }: ServedResource): string {
  return resourceName({ group, resource: plural });
}

function urlOf(resource: ServedResource, { namespace, name }: Query, token: string | undefined): string {
  const within = resource.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  const collection = `${pathOf(resource)}${within}/${resource.plural}`;
  if (name !== undefined) return `${collection}/${encodeURIComponent(name)}`;
  return `${collection}?limit=${PAGE_SIZE}${token ? `&continue=${encodeURIComponent(token)}` : ""}`;
}

function isSecrets(resource: ServedResource): boolean {
  return nameOf(resource) === "secrets";
}

/** Some aggregated servers cannot give metadata alone. For Secrets there is no second choice, whoever asks. */
function acceptFor(resource: ServedResource, { name, metadataOnly }: Query): string {
  const metadata = `application/json;as=PartialObjectMetadata${name === undefined ? "List" : ""};g=meta.k8s.io;v=v1`;
  if (isSecrets(resource)) return metadata;
  return metadataOnly ? `${metadata},application/json` : "application/json";
}

/** Items of a list do not say their kind. Annotations go where not asked for: `kubectl apply` copies data into one. */
function received(item: unknown, resource: ServedResource, query: Query): KubeObject {
  const { group, version, kind } = resource;
  const apiVersion = group === "" ? version : `${group}/${version}`;
  const given = valueAt(item, "metadata");
  const metadata = { ...(isRecord(given) ? given : {}), name: textAt(given, "name") ?? "" };
  if (!query.metadataOnly && !isSecrets(resource) && isRecord(item)) return { ...item, apiVersion, kind, metadata };
  return { apiVersion, kind, metadata: { ...metadata, annotations: undefined } };
}
