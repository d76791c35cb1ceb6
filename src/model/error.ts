/** The job cannot be done because of what the user gave. The message names the file, the cause and what to do. */
export class InputError extends Error {
  override name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
