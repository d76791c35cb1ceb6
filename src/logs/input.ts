import fs from "node:fs";
import { InputError, messageOf } from "../model/error.ts";

/** A file's path, or bytes as they arrive, such as standard input. Either may be gzip. */
export type LogSource = string | { name: string; stream: AsyncIterable<Uint8Array> };

/** The API server takes requests of up to 3 MB, and an audit event may hold one along with its answer. */
export const MAX_LINE_BYTES = 8 * 1024 * 1024;
/** Small enough to stay in the processor's cache while it is searched for one word after another. */
const CHUNK_BYTES = 256 * 1024;
/** How much of the start is checked for control characters. */
const SNIFF_CHARS = 1024;
export const NEWLINE = 0x0a;

export function nameOf(source: LogSource): string {
  return typeof source === "string" ? source : source.name;
}

/**
 * Reads a log as blocks of whole lines, in constant memory. A block is overwritten once the next is asked for.
 * What has to be skipped is added to `notices`.
 */
export async function* readBlocks(source: LogSource, notices: string[]): AsyncGenerator<Buffer> {
  const name = nameOf(source);
  let partial: Buffer[] = [];
  let partialBytes = 0;
  let skipped = 0;
  for await (const chunk of readText(source, notices)) {
    const first = chunk.indexOf(NEWLINE) + 1;
    const last = chunk.lastIndexOf(NEWLINE) + 1;
    if (first > 0) {
      if (partialBytes + first > MAX_LINE_BYTES) skipped += 1;
      else yield Buffer.concat([...partial, chunk.subarray(0, first)]);
      if (last > first) yield chunk.subarray(first, last);
      partial = [];
      partialBytes = 0;
    }
    partialBytes += chunk.length - last;
    if (partialBytes <= MAX_LINE_BYTES) partial.push(Buffer.from(chunk.subarray(last)));
  }
  if (partialBytes > MAX_LINE_BYTES) skipped += 1;
  else if (partialBytes > 0) yield Buffer.concat([...partial, Buffer.of(NEWLINE)]);
  if (skipped > 0) notices.push(`${name}: lines skipped for being over ${MAX_LINE_BYTES >> 20} MB: ${skipped}`);
}

async function* readText(source: LogSource, notices: string[]): AsyncGenerator<Buffer> {
  const name = nameOf(source);
  let empty = true;
  try {
    const bytes = typeof source === "string" ? readFile(source) : inPieces(source.stream);
    for await (const chunk of unzipped(bytes)) {
      empty &&= isBlank(chunk, name);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw new InputError(`cannot read ${name}: ${messageOf(error)}`);
    const problem = `${name}: the gzip data is ${code === "Z_BUF_ERROR" ? "cut off" : "damaged"}`;
    if (empty) throw new InputError(`${problem}, and none of it could be read`);
    notices.push(`${problem}; only the part before that point was read`);
  }
  if (empty) throw new InputError(`${name} is empty`);
}

/** Throws if the first thing in the log is not text. Rotating a log in place leaves zeros in front, which are blank. */
function isBlank(chunk: Buffer, name: string): boolean {
  const start = chunk.toString().replace(/^[\s\0]+/, "");
  const sample = start.slice(0, SNIFF_CHARS);
  // One that a bracket follows starts a colour code.
  const controls = sample.match(/[^\s!-~\xa0-\uffff](?!\[)/g)?.length ?? 0;
  if (controls > 1 + sample.length / 25)
    throw new InputError(`${name} is binary, not a log. Give UTF-8 text (not UTF-16), plain or gzip.`);
  return start === "";
}

/** Reads ahead into two buffers in turn. A new one for each chunk would cost as much as the search. */
async function* readFile(path: string): AsyncGenerator<Buffer> {
  const file = await fs.promises.open(path);
  let spare: Buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let reading = file.read(Buffer.allocUnsafe(CHUNK_BYTES) as Buffer, 0, CHUNK_BYTES, null);
  try {
    for (let read = await reading; read.bytesRead > 0; read = await reading) {
      reading = file.read(spare, 0, CHUNK_BYTES, null);
      // A failure is thrown when its turn comes.
      reading.catch(() => {});
      spare = read.buffer;
      yield read.buffer.subarray(0, read.bytesRead);
    }
  } finally {
    await file.close();
  }
}

async function* unzipped(chunks: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  const { value: first, done } = await chunks.next();
  if (done) return;
  async function* all(keep: (chunk: Buffer) => Buffer): AsyncGenerator<Buffer> {
    try {
      yield keep(first);
      for await (const chunk of chunks) yield keep(chunk);
    } finally {
      await chunks.return(undefined);
    }
  }
  // No text starts with gzip's first byte, and a pipe may deliver that byte alone.
  if (first[0] !== 0x1f) return yield* all((chunk) => chunk);
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  // A failure destroys the last stream, and so reaches the reader.
  yield* pipeline(all(Buffer.from), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

async function* inPieces(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  for await (const chunk of bytes) {
    const whole = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    for (let start = 0; start < whole.length; start += CHUNK_BYTES) yield whole.subarray(start, start + CHUNK_BYTES);
  }
}
