import type { Permission } from "../kube/request.ts";
import type { Comments, DeclaredNeed } from "../model/declaration.ts";
import { InputError } from "../model/error.ts";
import type { Location } from "../model/location.ts";

const PREFIX = "rbacheck:";
/** Strings are matched too, so that a comment quoted in one is passed over. */
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|\/\*[\s\S]*?\*\/|\/\/.*/g;
const DIRECTIVE = /^\/\/ ?\+?rbacheck:(accept|need)s?\b(.*)/;
const USAGE = {
  accept: "// rbacheck:accept RULE -- REASON",
  need: "// rbacheck:need VERB,... RESOURCE[.GROUP],... [namespace=NAME] [name=NAME,...] -- REASON",
};

/** Reads the `rbacheck:accept` and `rbacheck:need` comments of a Go file. */
export function readComments(file: string, source: string): Comments {
  const comments: Comments = { needs: [], acceptances: [] };
  if (!source.includes(PREFIX)) return comments;
  const lines = source.split("\n");
  let line = 1;
  let counted = 0;
  for (const token of source.matchAll(STRING_OR_COMMENT)) {
    const [, kind, rest = ""] = DIRECTIVE.exec(token[0]) ?? [];
    if (kind !== "accept" && kind !== "need") continue;
    line += source.slice(counted, token.index).split("\n").length - 1;
    counted = token.index;

    const location = { file, line };
    const target = targetOf(lines, line);
    const [, head = "", reason = ""] = /^(.*?) -- (.*)/.exec(rest) ?? [];
    const words = head.trim().split(/\s+/);
    const need = kind === "need" ? needOf(words, location, reason.trim()) : undefined;
    if (reason.trim() === "" || (kind === "need" ? !need : !/^[\w-]+$/.test(head.trim()))) {
      throw new InputError(`${file}:${line}: cannot read this comment. Write it as\n  ${USAGE[kind]}`);
    }
    if (need) comments.needs.push({ ...need, target });
    else comments.acceptances.push({ location, rule: head.trim(), target });
  }
  return comments;
}

/** A comment speaks of the code on its own line or, if there is none, of the first line after the comments. */
function targetOf(lines: string[], line: number): number {
  let target = line;
  while (lines[target - 1]?.trimStart().startsWith("//")) target += 1;
  return target;
}

function needOf(
  [verbs, resources, ...options]: string[],
  location: Location,
  reason: string,
): DeclaredNeed | undefined {
  if (!verbs || !resources || !/^[a-z]+(,[a-z]+)*$/.test(verbs)) return undefined;
  const need: DeclaredNeed = { location, reason, permissions: [] };
  for (const written of resources.split(",")) {
    const resource = resourceOf(written);
    if (!resource) return undefined;
    need.permissions.push(...verbs.split(",").map((verb) => ({ ...resource, verb })));
  }
  for (const option of options) {
    const [, key, value] = /^(namespace|name)=(.+)/.exec(option) ?? [];
    if (!value) return undefined;
    if (key === "namespace") need.namespace = value;
    else need.names = value.split(",");
  }
  return need;
}

/** Reads a resource as kubectl writes it: `pods/log`, `deployments.apps`, `deployments.apps/scale`. */
function resourceOf(written: string): Omit<Permission, "verb"> | undefined {
  const [, plural, group = "", subresource = ""] = /^([a-z\d-]+)(?:\.([a-z\d.-]+))?(\/[\w-]+)?$/.exec(written) ?? [];
  return plural ? { group, resource: plural + subresource } : undefined;
}
