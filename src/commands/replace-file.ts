import { existsSync, lstatSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { InputError, messageOf } from "../model/error.ts";

/** Writes a file in one step, keeping its mode, so that an interruption leaves either the old text or the new. */
export function replaceFile(path: string, text: string): void {
  // A link may lead out of the repository, and a rename would put a plain file in its place.
  if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new InputError(`${path} is a symbolic link, so it was left as it is`);
  }
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, text, { flag: "wx", mode: existsSync(path) ? statSync(path).mode : undefined });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new InputError(`cannot write ${path}: ${messageOf(error)}`);
  }
}
