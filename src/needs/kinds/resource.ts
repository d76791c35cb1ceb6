export interface Resource {
  group: string;
  plural: string;
  kind?: string;
  /** Undefined where nothing says. */
  namespaced: boolean | undefined;
}

export function only<Item>(items: Iterable<Item>): Item | undefined {
  const [first, ...others] = new Set(items);
  return others.length === 0 ? first : undefined;
}

/** Whether a plural is the kind's under any of the usual rules. Generators differ on `Redis`, `Gateway` or `Policy`. */
function isPluralOf(plural: string, kind: string): boolean {
  const word = kind.toLowerCase();
  if (plural === word) return word.endsWith("s");
  return plural === `${word}s` || plural === `${word}es` || plural === word.replace(/y$/, "ies");
}

/** Whether a generated client would reach the resource by this method, as `Prometheuses` or `Prometheus`. */
export function answersTo({ plural, kind }: Resource, accessor: string): boolean {
  const word = accessor.toLowerCase();
  return plural === word || (kind !== undefined && (kind === accessor || isPluralOf(word, kind)));
}

export function hasKind({ plural, kind }: Resource, wanted: string): boolean {
  return kind === undefined ? isPluralOf(plural, wanted) : kind === wanted;
}
