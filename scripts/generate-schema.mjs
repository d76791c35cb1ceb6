// Writes schema.json from the schema that reads rbacheck.yaml. A test fails when the two disagree.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: ["src/project/config-schema.ts"],
  bundle: true,
  format: "esm",
  write: false,
});
const { configSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
// Draft 7 is the one that editors support best.
writeFileSync("schema.json", `${JSON.stringify(configSchema.toJSONSchema({ target: "draft-7" }), null, 2)}\n`);
