// Bundles the command and the library into dist/. Each command is a chunk of its own, loaded when it runs.
// Libraries are bundled too, since Node spends longer finding and linking their files than running them.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { basename, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, transformSync } from "esbuild";

/** Commander asks for this module at once, for a kind of subcommand that we do not have. */
const withoutChildProcess = {
  name: "without-child-process",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes(join("node_modules", "commander")) ? { path, namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

/** To import one of Node's own modules loads all that its exports lead to. To ask for it loads only what is used. */
const builtins = {
  name: "builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "dynamic-import" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

const common = {
  bundle: true,
  platform: "node",
  target: "node26",
  mainFields: ["module", "main"],
  logLevel: "warning",
};
const inChunks = { ...common, splitting: true, format: "esm", metafile: true };

/** In characters. To open a file takes time, so each command's has a copy of the smaller chunks that it uses. */
const LARGE_CHUNK = 60_000;

/** Writes chunks as `src/cli/start.ts` loads them: as functions by name, with the bytecode of all that is in them. */
function saveCompiled(chunks) {
  const [{ path }] = chunks;
  // Names are kept, for the stack trace in a bug report.
  const options = {
    format: "cjs",
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    supported: { "dynamic-import": false },
  };
  const entries = chunks.map(
    (chunk) => `"${basename(chunk.path)}"(module, require) {${transformSync(chunk.text, options).code}}`,
  );
  const source = `({${entries.join(",\n")}})`;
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
  build({
    ...inChunks,
    entryPoints: ["src/cli/main.ts"],
    outdir: "dist/command",
    write: false,
    plugins: [withoutChildProcess],
  }),
  build({
    ...inChunks,
    entryPoints: ["src/index.ts"],
    outdir: "dist",
    chunkNames: "library/[name]-[hash]",
    plugins: [builtins],
  }),
  build({ ...common, entryPoints: ["src/cli/start.ts"], outfile: "dist/cli.cjs" }),
]);
const outputOf = (chunk) => metafile.outputs[`dist/command/${basename(chunk.path)}`];
const chunkAt = (path) => outputFiles.find((chunk) => basename(chunk.path) === basename(path));
const isLarge = ({ text }) => text.length > LARGE_CHUNK;

/** A chunk, and those that are loaded with it. */
function closureOf(top) {
  const found = new Set([top]);
  for (const chunk of found)
    for (const { path, kind, external } of outputOf(chunk).imports)
      if (kind === "import-statement" && !external) found.add(chunkAt(path));
  return [...found];
}

const first = closureOf(chunkAt("main.js"));
saveCompiled(first);
for (const chunk of outputFiles.filter((one) => !first.includes(one))) {
  const small = closureOf(chunk).filter((one) => one !== chunk && !isLarge(one) && !first.includes(one));
  if (outputOf(chunk).entryPoint) saveCompiled([chunk, ...small]);
  else if (isLarge(chunk)) saveCompiled([chunk]);
}

const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, licence), "utf8").trim()}\n`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
