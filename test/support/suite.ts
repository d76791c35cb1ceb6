import { describe, test } from "vitest";
import { findProgram } from "./programs.mjs";

/** Declares a suite that runs outside programs. Without them it is skipped by name, or fails under CI. */
export function describeWith(programs: string[], name: string, body: () => void) {
  const absent = programs.filter((program) => !findProgram(program));
  if (absent.length === 0) return describe(name, body);

  const reason = `"${name}" needs ${absent.join(", ")}: put that on PATH, or install micromamba, mamba or conda`;
  if (process.env.CI) {
    return test(name, () => {
      throw new Error(reason);
    });
  }
  process.stderr.write(`Skipped: ${reason}\n`);
  return describe.skip(name, body);
}
