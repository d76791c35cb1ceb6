import { yamlScalar } from "../../model/rbac-text.ts";

/** Text that came from a template and is written back as it was. No name of a resource can hold this character. */
const AS_WRITTEN = "\0";

export function asWritten(source: string): string {
  return AS_WRITTEN + source;
}

/** A word as YAML, in the quotes of a neighbour where those are safe. */
export function wordLike(word: string, neighbour?: { quote: string }): string {
  if (word.startsWith(AS_WRITTEN)) return word.slice(1);
  if (neighbour?.quote && /^[\w./*:-]*$/.test(word)) return neighbour.quote + word + neighbour.quote;
  // controller-gen and kubectl write it so.
  if (word.startsWith("*") && /^[\w*/]+$/.test(word)) return `'${word}'`;
  // In a template, two braces would start an action.
  return yamlScalar(word).replaceAll("{{", String.raw`{\u007b`);
}
