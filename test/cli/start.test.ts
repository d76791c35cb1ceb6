import { join } from "node:path";
import { expect, test } from "vitest";
import { makeProject, run } from "../support/project.ts";

test("an older Node is told which version it takes", async () => {
  const folder = makeProject({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "24.1.0" });' });
  const result = await run(["--version"], { env: { NODE_OPTIONS: `--require=${join(folder, "old.cjs")}` } });
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining("needs Node 26 or later") });
});
