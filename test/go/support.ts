import { GoRepository } from "../../src/go/program/repository.ts";
import { makeProject } from "../support/project.ts";

/** A repository of these files, listed as the walk would list them. */
export function repositoryOf(files: Record<string, string>, root = makeProject(files)) {
  return new GoRepository(
    root,
    Object.keys(files).filter((path) => !/(^|\/)vendor\//.test(path)),
  );
}
