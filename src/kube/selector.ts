import { isRecord, listAt, textAt, textsAt, valueAt } from "./object.ts";

/** Whether a label selector, with `matchLabels` and `matchExpressions`, picks an object with these labels. */
export function selects(selector: unknown, labels: unknown): boolean {
  const wanted = valueAt(selector, "matchLabels");
  const holds = (expression: unknown): boolean => {
    const value = textAt(labels, textAt(expression, "key") ?? "");
    const listed = value !== undefined && textsAt(expression, "values").includes(value);
    const outcomes = { In: listed, NotIn: !listed, Exists: value !== undefined, DoesNotExist: value === undefined };
    return valueAt(outcomes, textAt(expression, "operator") ?? "") === true;
  };
  return (
    Object.entries(isRecord(wanted) ? wanted : {}).every(([key, value]) => valueAt(labels, key) === value) &&
    listAt(selector, "matchExpressions").every(holds)
  );
}
