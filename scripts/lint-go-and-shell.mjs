// Lints what Biome does not read. The Go fixtures are odd on purpose, and are left out.
import { execFileSync } from "node:child_process";
import { requirePrograms } from "../test/support/programs.mjs";

requirePrograms(["go", "shellcheck"]);
execFileSync("shellcheck", [".ci/run"], { stdio: "inherit" });
const unformatted = execFileSync("gofmt", ["-l", "examples", "proof", "test/go"], { encoding: "utf8" });
if (unformatted !== "") {
  console.error(`Run gofmt -w on:\n${unformatted}`);
  process.exitCode = 1;
}
