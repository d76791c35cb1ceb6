/** `Map.groupBy`, with a type which tells that no group is empty. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  return Map.groupBy(items, keyOf) as Map<K, [T, ...T[]]>;
}

/** The first item under each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

/** Runs a pure function once for each object that it is given. */
export function memoize<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => results.getOrInsertComputed(key, compute);
}
