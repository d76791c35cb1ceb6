// Signs that a finalizer is taken off in a way that is not followed. Where there is one, "nothing removes it" is not said.
import type { Flow } from "../../go/flow/flow.ts";
import type { Call } from "../../go/syntax/ast.ts";
import { funcText, type Site, textOf } from "../../go/types/symbols.ts";
import { isModelled } from "../libraries/index.ts";
import { isStandard } from "../policy.ts";
import { ADDS, REMOVES } from "./edits.ts";

const EDITS = /(remove\w*|set)finalizer|\.Finalizers = /i;
/** The field as a path or a patch names it, the address of the list, or a set that a finalizer is deleted from. */
const OTHER_WAYS =
  /"metadata", "finalizers"|finalizers\\?"\s*:|json:"finalizers|&[\w.]+\.Finalizers\b|\bdelete\(\w+, [\w.]*[fF]inalizer/;
const APPLIES = /\.WithFinalizers\(|client\.Apply\b|ApplyPatchType/;
const ONLY_LOOKS = /^(Contains|Has|Is|Get)|log/i;

export function mayRemoveUnseen(flow: Flow): boolean {
  return isEditedByOtherProgram(flow) || isEditedOtherwise(flow) || isLeftToLibrary(flow);
}

/** A finalizer that is applied goes when the object is next applied without it. */
export function isApplied(way: Site[]): boolean {
  return way.some(({ func }) => APPLIES.test(funcText(func)));
}

/** A package that this program does not import may be run by another. */
function isEditedByOtherProgram({ graph, checker }: Flow): boolean {
  return checker.names.repository
    .packages()
    .filter((found) => !graph.packages.has(found) && !/(^|\/)(tests?|e2e)(\/|$)/.test(found.path))
    .some(({ files }) => files.some(({ text }) => EDITS.test(text)));
}

function isEditedOtherwise({ graph }: Flow): boolean {
  const texts = [...graph.packages].flatMap(({ files }) => files.map(({ text }) => text));
  return [...graph.foreignMentions].some((name) => REMOVES.test(name)) || texts.some((text) => OTHER_WAYS.test(text));
}

/** As in `lib.HandleDeletion(ctx, object, finalizerName)`. */
function isLeftToLibrary({ graph, checker }: Flow): boolean {
  const isHandover = (site: Site<Call>): boolean => {
    const callee = checker.calleeOf(site.node, site.func);
    if (callee.kind !== "foreign" || isStandard(callee.path) || isModelled(callee.path)) return false;
    const text = textOf(site);
    // What is given the list, and not the object, changes nothing until its result is stored.
    return (
      /finalizer/i.test(text) && !/\.(Get)?Finalizers\b/.test(text) && !ONLY_LOOKS.test(`${callee.name} ${callee.path}`)
    );
  };
  return [...graph.foreignCalls.entries()].some(
    ([name, sites]) => !ADDS.test(name) && !REMOVES.test(name) && sites.some(isHandover),
  );
}
