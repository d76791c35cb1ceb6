// Holds every import under src/ to the table in docs/architecture.md.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const shared = ["kube", "model"];
const stages = ["go", "needs", "installs", "logs", "cluster", "project", "rules", "fix", "report"];
const mayImport = {
  ...Object.fromEntries(stages.map((folder) => [folder, shared])),
  kube: [],
  go: [],
  model: ["kube"],
  needs: [...shared, "go"],
  commands: [...shared, ...stages],
  cli: [...shared, "commands", "report"],
};

const folderOf = (file) => file.split(sep)[0];
const faults = [];
for (const file of readdirSync("src", { recursive: true })) {
  if (!file.endsWith(".ts") || file === "index.ts") continue;
  const own = folderOf(file);
  if (!mayImport[own]) faults.push(`src/${file}: the table has no folder ${own}/`);
  for (const [, target] of readFileSync(join("src", file), "utf8").matchAll(/(?:from|import)[ (]"(\.[^"]+\.ts)"/g)) {
    const other = folderOf(relative("src", join("src", dirname(file), target)));
    if (other !== own && !mayImport[own]?.includes(other)) faults.push(`src/${file}: ${own}/ may not import ${other}/`);
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
