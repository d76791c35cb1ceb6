/** `flatMap` for the evaluator's inner loops. Most lists there have one item, and the built-in is slow on any. */
export function gather<Item, Result>(items: readonly Item[], resultsOf: (item: Item) => Result[]): Result[] {
  if (items.length === 1) return resultsOf(items[0] as Item);
  const all: Result[] = [];
  for (const item of items) for (const result of resultsOf(item)) all.push(result);
  return all;
}
