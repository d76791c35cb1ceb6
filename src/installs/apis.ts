import { posix } from "node:path";
import { type ApiResource, Catalog, resourceOfCrd } from "../kube/catalog.ts";
import type { KnownApis } from "../model/apis.ts";
import { uniqueBy } from "../model/collections.ts";
import { replaceActions } from "../model/template.ts";
import { readUpToVersions } from "./crd-file.ts";
import { isReleaseCopy } from "./layout.ts";
import { readManifests } from "./manifests.ts";
import { isYaml, type Repository } from "./repository.ts";
import { rulesInText } from "./rule-text.ts";
import { isCrdText, splitDocuments, withoutSchemas } from "./yaml.ts";

/** In bytes. Files this large do not have one name and one size by chance. */
const LARGE = 50_000;

/** Reads every CRD of the repository, and the group and resource of every rule, rendered or not. */
export function readKnownApis(repository: Repository): KnownApis {
  const paths = repository.paths.filter((path) => (isYaml(path) || path.endsWith(".tpl")) && !isReleaseCopy(path));
  const texts = [...new Set(withoutCopies(paths, repository).map((path) => readUpToVersions(repository, path)))].map(
    withoutSchemas,
  );
  const crds = texts
    .filter((text) => text.includes("CustomResourceDefinition"))
    .flatMap((text) => splitDocuments(text).map((document) => document.text.replace(/^\s*\n/, "").trimEnd()))
    .filter(isCrdText);
  const withRules = texts.filter((text) => text.includes("apiGroups"));
  return {
    catalog: Catalog.builtin().with([...new Set(crds)].flatMap(resourcesDefinedIn)),
    mayMention: (word) => withRules.some((text) => text.includes(word)),
    mentioned: () => uniqueBy(withRules.flatMap(resourcesNamedIn), ({ group, resource }) => `${group}/${resource}`),
  };
}

/** Each install tends to have its own copy of the CRDs, which are most of a repository's YAML. */
function withoutCopies(paths: string[], repository: Repository): string[] {
  return uniqueBy(paths, (path) => {
    const size = repository.sizeOf(path);
    return size > LARGE ? `${size} ${posix.basename(path)}` : path;
  });
}

function resourcesDefinedIn(crd: string): ApiResource[] {
  const { manifests } = readManifests(
    replaceActions(crd, () => ""),
    "",
  );
  return manifests.flatMap(({ object }) => resourceOfCrd(object) ?? []);
}

function resourcesNamedIn(text: string): ReturnType<KnownApis["mentioned"]> {
  return rulesInText(text, "")
    .flatMap(({ apiGroups, resources }) =>
      apiGroups.flatMap(({ word: group }) =>
        resources.map(({ word }) => ({ group, resource: word.replace(/\/.*/, "") })),
      ),
    )
    .filter(({ group, resource }) => group !== "*" && resource !== "*");
}
