import type { PolicyRule } from "../kube/rule.ts";
import { safeLine } from "./safe-line.ts";

/** Text as a YAML scalar that every parser reads back as that string. */
export function yamlScalar(text: string): string {
  const isPlain = /^[a-z][\w./-]*(:[\w./-]+)*$/i.test(text) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(text);
  return isPlain ? text : safeLine(JSON.stringify(text));
}

/** The `+kubebuilder:rbac` comment from which controller-gen generates a rule. */
export function markerLine(
  { apiGroups, resources, resourceNames, nonResourceURLs, verbs }: PolicyRule,
  namespace?: string,
): string {
  const parts = { groups: apiGroups, resources, resourceNames, urls: nonResourceURLs, verbs };
  const written = Object.entries({ ...parts, namespace: namespace === undefined ? [] : [namespace] }).flatMap(
    ([key, values = []]) => (values.length > 0 ? `${key}=${values.map(markerWord).join(";")}` : []),
  );
  return `// +kubebuilder:rbac:${written.join(",")}`;
}

function markerWord(word: string): string {
  return /^[\w./*-]+$/.test(word) ? word : safeLine(JSON.stringify(word));
}
