import { type ApiResource, Catalog, resourceOfCrd } from "../kube/catalog.ts";
import type { KnownApis } from "../model/apis.ts";
import { replaceActions } from "../model/template.ts";
import { isReleaseCopy } from "./layout.ts";
import { readManifests } from "./manifests.ts";
import { isYaml, type Repository } from "./repository.ts";
import { rulesInText } from "./rule-text.ts";
import { cutSchemas, isCrdText, splitDocuments } from "./yaml.ts";

/** Reads every CRD of the repository, and the group and resource of every rule, rendered or not. */
export function readKnownApis(repository: Repository): KnownApis {
  const resources: ApiResource[] = [];
  const mentioned = new Map<string, { group: string; resource: string }>();
  const seen = new Set<string>();
  for (const path of repository.paths) {
    if (!(isYaml(path) || path.endsWith(".tpl")) || isReleaseCopy(path)) continue;
    const whole = repository.read(path) ?? "";
    const text = whole.includes("openAPIV3Schema") ? cutSchemas(whole).replace(/\n{2,}/g, "\n") : whole;
    if (text.includes("CustomResourceDefinition")) {
      for (const document of splitDocuments(text)) {
        if (!isCrdText(document.text) || seen.has(document.text)) continue;
        seen.add(document.text);
        const { manifests } = readManifests(
          replaceActions(document.text, () => ""),
          path,
        );
        resources.push(...manifests.flatMap(({ object }) => resourceOfCrd(object) ?? []));
      }
    }
    for (const rule of rulesInText(text, path)) {
      for (const { word: group } of rule.apiGroups) {
        for (const { word } of rule.resources) {
          const resource = word.replace(/\/.*/, "");
          if (group !== "*" && resource !== "*") mentioned.set(`${group}/${resource}`, { group, resource });
        }
      }
    }
  }
  return { catalog: Catalog.builtin().with(resources), mentioned: [...mentioned.values()] };
}
