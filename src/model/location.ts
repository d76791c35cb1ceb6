/** A place in a file. The path is relative to the checked folder, with forward slashes; lines start at 1. */
export interface Location {
  file: string;
  line: number;
  /** The columns to underline, from 1, the end excluded. */
  column?: number;
  endColumn?: number;
}

/** A place that helps to understand a finding. */
export interface RelatedLocation extends Location {
  message: string;
}

/** One call on the way from `main` to a request. */
export interface ChainStep extends Location {
  /** The function that holds this line, such as `(*Reconciler).Reconcile`. */
  function: string;
}

/** The number of line breaks. */
export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}
