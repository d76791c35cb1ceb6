#!/usr/bin/env node
// Runs the command's chunks from the bytecode that the build saved, since compiling them takes a quarter of a small
// check. Node 20 cannot do this for modules. Another version of Node finds no bytecode, and compiles the source.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Script } from "node:vm";

const folder = join(__dirname, "command");
const chunks = new Map<string, { exports: unknown }>();

/** What `require` is to a chunk. */
function load(name: string): unknown {
  if (!name.startsWith(".")) return require(name);
  const filename = join(folder, basename(name));
  const known = chunks.get(filename);
  if (known) return known.exports;
  const chunk = { exports: {} };
  chunks.set(filename, chunk);
  const bytecode = `${filename}.${process.version}-${process.arch}`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(chunk, load);
  return chunk.exports;
}

load("./main.js");
