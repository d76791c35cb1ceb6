// Bundles the command and the library into dist/. Each command is a chunk of its own, loaded when it runs.
// Libraries are bundled too, since Node spends longer finding and linking their files than running them.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transformSync } from "esbuild";

/** To import one of Node's own modules loads all that its exports lead to. To ask for it loads only what is used. */
const builtins = {
  name: "builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, importer, kind }) => {
      if (!isBuiltin(path) || kind === "dynamic-import") return undefined;
      // Commander asks for this at once, for a kind of subcommand that we do not have.
      const isUnused = path === "node:child_process" && importer.includes(join("node_modules", "commander"));
      return { path, namespace: isUnused ? "unused" : "builtin" };
    });
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

const common = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  external: ["@kubernetes/client-node"],
  logLevel: "warning",
};
const inChunks = { ...common, splitting: true, format: "esm", plugins: [builtins], metafile: true };

/** Writes a chunk as `src/cli/start.ts` loads it: as a function, with the bytecode of all that is in it. */
function saveCompiled({ path, text }) {
  const { code } = transformSync(text, { format: "cjs", supported: { "dynamic-import": false } });
  const source = `(function (module, require) {${code}})`;
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename: path });
  // Bytecode is accepted only under the flags that it was saved with.
  setFlagsFromString("--lazy");
  writeFileSync(path, source);
  writeFileSync(`${path}.${process.version}-${process.arch}`, script.createCachedData());
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/command", { recursive: true });
const [{ outputFiles, metafile }] = await Promise.all([
  build({ ...inChunks, entryPoints: ["src/cli/main.ts"], outdir: "dist/command", write: false }),
  build({ ...inChunks, entryPoints: ["src/index.ts"], outdir: "dist", chunkNames: "library/[name]-[hash]" }),
  build({ ...common, entryPoints: ["src/cli/start.ts"], outfile: "dist/cli.cjs" }),
]);
for (const chunk of outputFiles) saveCompiled(chunk);

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, licence), "utf8").trim()}\n`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
