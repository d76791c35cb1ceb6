// The API group that a package's source declares.
import type { GoPackage } from "../../go/program/package.ts";
import type { GoRepository } from "../../go/program/repository.ts";
import type { Expr } from "../../go/syntax/ast.ts";
import { findValue, type Located, MAX_STEPS, qualify } from "./declarations.ts";

/** The variable comes first: it is what the program registers, whereas the marker only steers generators. */
export function declaredGroup(repository: GoRepository, pkg: GoPackage): string | undefined {
  const named = (name: string): string | undefined => {
    const value = findValue(pkg, name);
    return value && groupIn(repository, value, MAX_STEPS);
  };
  return named("SchemeGroupVersion") ?? named("GroupVersion") ?? markedGroup(pkg) ?? named("GroupName");
}

function markedGroup(pkg: GoPackage): string | undefined {
  for (const { text } of pkg.files) {
    const group = /^\/\/\s*\+groupName="?([\w.-]*)/m.exec(text)?.[1];
    if (group !== undefined) return group;
  }
  return undefined;
}

/** The value of a constant string, or the group of a `GroupVersion`. */
function groupIn(repository: GoRepository, { file, node }: Located<Expr>, steps: number): string | undefined {
  if (steps === 0) return undefined;
  const inner = (part: Expr | undefined): string | undefined =>
    part && groupIn(repository, { file, node: part }, steps - 1);
  if (node.kind === "Literal") return node.type === "string" ? node.value : undefined;
  if (node.kind === "Composite") {
    return inner(node.elements.find(({ key }) => !key || (key.kind === "Ident" && key.name === "Group"))?.value);
  }
  if (node.kind === "Binary") {
    const left = inner(node.left);
    const right = left === undefined ? undefined : inner(node.right);
    return right === undefined ? undefined : left + right;
  }
  const name = qualify(repository, { file, node });
  if (!name) return node.kind === "Selector" && node.name.name === "Group" ? inner(node.base) : undefined;
  const pkg = name.source();
  const value = pkg && findValue(pkg, name.name);
  return value && groupIn(repository, value, steps - 1);
}
