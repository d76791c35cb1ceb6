// Settings may thin out a table, as in `if !enabled { delete(controllers, name) }`.
import { typeKey } from "../types/type.ts";
import { frameOfUse } from "./aliases.ts";
import type { Contents } from "./collections.ts";
import { judgeSite } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import { compare } from "./operators.ts";
import { type Entry, joinTaints, tainted, type Value } from "./value.ts";
import { and, NO, some, taintFrom, UNSURE, type Verdict, YES } from "./verdict.ts";

/** A map's contents without what is deleted from it, in the package that makes it. */
export function afterDeletions(flow: Flow, map: Value, contents: Contents): Contents {
  const home = map.kind === "collection" && contents.entries.length > 0 ? map.frame?.func.file.package : undefined;
  const deletions = (home ? flow.graph.deletions.get(typeKey(flow.checker.types.underlying(map.type))) : []).flatMap(
    (site) => {
      const [node, key] = site.node.args;
      const frame = node && site.func.file.package === home && frameOfUse(flow, map, { func: site.func, node });
      if (!frame) return [];
      return { keys: flow.values(key, frame), outcome: and(flow.reach.of(site.func), judgeSite(flow, site, frame)) };
    },
  );
  if (deletions.length === 0) return contents;
  let { taint } = contents;
  const entries = contents.entries.flatMap((entry) => {
    const gone = some(deletions, ({ keys, outcome }) =>
      and(
        outcome,
        some(keys, (key) => compare(flow, "==", entry.keys, [key])),
      ),
    );
    if (gone.level !== YES || gone.settings.length === 0) return kept(entry, gone);
    taint = joinTaints(taint, taintFrom(gone));
    return [];
  });
  return { entries, exact: false, taint };
}

/** What is deleted at run time, and not by settings, was there until then. */
function kept(entry: Entry, gone: Verdict): Entry {
  if (gone.level === NO) return entry;
  const values = (): Value[] => (gone.level === UNSURE ? tainted(entry.values(), taintFrom(gone)) : entry.values());
  return { keys: entry.keys, values, optional: true };
}
