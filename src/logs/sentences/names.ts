import { type ApiResource, Catalog } from "../../kube/catalog.ts";
import { words } from "./sentence.ts";

export interface GroupResource {
  group: string;
  resource: string;
}

/** Reads `deployments.apps`, with a subresource before or after the group, as old servers wrote it. */
export function parseResource(text: string): GroupResource {
  const [, plural = "", early = "", group = "", late = ""] = /^([^./]*)(\/[^.]*)?\.?([^/]*)(\/.*)?$/.exec(text) ?? [];
  // OpenShift 3 put the group first: `extensions.ingresses`.
  const cut = text.lastIndexOf(".");
  const reversed = { group: text.slice(0, cut), resource: text.slice(cut + 1) };
  if (cut > 0 && Catalog.builtin().byPlural(reversed.group, reversed.resource)) return reversed;
  return { group, resource: plural + early + late };
}

const REFUSED_OBJECT = words(
  String.raw`(?<![\w.-])(?<resource>[a-z][a-z0-9.-]*)(?: "+(?<name>[^"]*)"+)? is forbidden: (?:user "*[^"]*"* )?$`,
);

/** The object that a message opens with, as in `pods "web" is forbidden: `. */
export function refusedObject(before: string): (GroupResource & { name?: string }) | undefined {
  const { resource, name } = REFUSED_OBJECT.exec(before)?.groups ?? {};
  if (!resource) return undefined;
  const object = parseResource(resource);
  // A custom resource's group has a dot. Any other unknown word is a name that was cut off, or no resource at all.
  const plausible = object.group.includes(".") || Catalog.builtin().byPlural(object.group, object.resource);
  return plausible ? { ...object, name } : undefined;
}

/** Groups whose resources have namesakes in a group that is far more likely to be meant. */
const UNLIKELY_GROUPS = ["extensions", "events.k8s.io"];

/** The one built-in resource that passes the test. */
export function builtinWhere(test: (resource: ApiResource) => boolean): GroupResource | undefined {
  const [only, other] = Catalog.builtin()
    .all()
    .filter((resource) => test(resource) && !UNLIKELY_GROUPS.includes(resource.group));
  return only && !other ? { group: only.group, resource: only.plural } : undefined;
}
