#!/usr/bin/env node
// Runs the command's chunks from the bytecode that the build saved, since compiling them takes a quarter of a small
// check. Node's own cache is empty on the first run. Another version of Node finds no bytecode, and compiles the source.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

type Chunk = (module: { exports: unknown }, require: (name: string) => unknown) => void;

const chunks: Record<string, Chunk> = {};
const modules = new Map<string, { exports: unknown }>();

/** A file holds the chunk of its name, and maybe others. */
function open(name: string): Chunk {
  const filename = join(__dirname, "command", name);
  const bytecode = `${filename}.${process.version}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  Object.assign(chunks, new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext());
  return chunks[name] as Chunk;
}

/** What `require` is to a chunk. */
function load(path: string): unknown {
  if (!path.startsWith("./")) return require(path);
  const name = path.slice("./".length);
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  (chunks[name] ?? open(name))(module, load);
  return module.exports;
}

// npm only warns of an older Node, on which a run would end in a stack trace.
if (Number.parseInt(process.versions.node, 10) >= 26) load("./main.js");
else {
  console.error(`rbacheck: it needs Node 26 or later, and this is ${process.version}`);
  process.exitCode = 2;
}
