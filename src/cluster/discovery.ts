import type { ApiResource } from "../kube/catalog.ts";
import { listAt, textAt, textsAt, valueAt } from "../kube/object.ts";
import { InputError } from "../model/error.ts";
import { type Api, failureOf } from "./api.ts";

/** A resource that this cluster serves, at its preferred version. */
export interface ServedResource extends ApiResource {
  version: string;
  verbs: string[];
  /** The singular and the short names. */
  aliases: string[];
}

export interface Discovery {
  /** In the server's order of priority, which decides what an ambiguous name means. */
  resources: ServedResource[];
  /** The versions whose server does not answer, such as `metrics.k8s.io/v1beta1`. */
  failed: { group: string; version: string }[];
}

interface GroupVersion {
  group: string;
  version: string;
  /** Absent when it does not answer. */
  resources?: ServedResource[];
}

const AGGREGATED = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList,`)
  .join("");

/** Two requests from Kubernetes 1.27 on; before that, one more for each version of each group. */
export async function discover(api: Api): Promise<Discovery> {
  const versions = (await Promise.all([versionsUnder(api, "/api"), versionsUnder(api, "/apis")])).flat();
  const resources = new Map<string, ServedResource>();
  for (const resource of versions.flatMap((version) => version.resources ?? [])) {
    const key = `${resource.group}/${resource.plural}`;
    resources.getOrInsert(key, resource);
  }
  const failed = versions.filter((version) => !version.resources).map(({ group, version }) => ({ group, version }));
  return { resources: [...resources.values()], failed };
}

export function pathOf({ group, version }: { group: string; version: string }): string {
  return group === "" ? `/api/${version}` : `/apis/${group}/${version}`;
}

async function versionsUnder(api: Api, root: string): Promise<GroupVersion[]> {
  const answer = await api.get(root, `${AGGREGATED}application/json`);
  const { body } = answer;
  switch (textAt(body, "kind")) {
    case "APIGroupDiscoveryList":
      return listAt(body, "items").flatMap(aggregatedVersions);
    case "APIVersions":
      return Promise.all(textsAt(body, "versions").map((version) => askVersion(api, "", version)));
    case "APIGroupList":
      return Promise.all(
        listAt(body, "groups").flatMap((group) =>
          listAt(group, "versions").map((each) => askVersion(api, field(group, "name"), field(each, "version"))),
        ),
      );
    default: {
      const cause = answer.status === 403 ? textAt(body, "message") : undefined;
      throw new InputError(`${api.server} will not say what it serves: ${cause ?? failureOf(answer)}`);
    }
  }
}

function aggregatedVersions(item: unknown): GroupVersion[] {
  const group = field(item, "metadata", "name");
  return listAt(item, "versions").map((entry) => {
    const version = field(entry, "version");
    if (field(entry, "freshness") === "Stale") return { group, version };
    const resources = listAt(entry, "resources").map((resource) => ({
      group,
      version,
      kind: field(resource, "responseKind", "kind"),
      plural: field(resource, "resource"),
      namespaced: field(resource, "scope") === "Namespaced",
      subresources: listAt(resource, "subresources").map((each) => field(each, "subresource")),
      verbs: textsAt(resource, "verbs"),
      aliases: [field(resource, "singularResource"), ...textsAt(resource, "shortNames")],
    }));
    return { group, version, resources };
  });
}

async function askVersion(api: Api, group: string, version: string): Promise<GroupVersion> {
  const { status, body } = await api.get(pathOf({ group, version }));
  if (status !== 200) return { group, version };
  const entries = listAt(body, "resources").map((entry) => ({ entry, path: field(entry, "name").split("/") }));
  const resources = entries
    .filter(({ path }) => path.length === 1)
    .map(({ entry, path: [plural = ""] }) => ({
      group,
      version,
      kind: field(entry, "kind"),
      plural,
      namespaced: valueAt(entry, "namespaced") === true,
      subresources: entries.flatMap(({ path }) => (path[0] === plural ? path.slice(1) : [])),
      verbs: textsAt(entry, "verbs"),
      aliases: [field(entry, "singularName"), ...textsAt(entry, "shortNames")],
    }));
  return { group, version, resources };
}

function field(value: unknown, ...path: string[]): string {
  return textAt(value, ...path) ?? "";
}
