/** The files of the checked folder. Paths are relative to it, with forward slashes. */
export interface SourceFiles {
  /** The project's own files, sorted. */
  readonly paths: readonly string[];
  /** The text, or undefined if the file is absent, unreadable, too large or outside the repository. */
  read(path: string): string | undefined;
}
