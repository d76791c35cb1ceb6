// Loading node:crypto takes a tenth of a short run, so it waits for a format that needs it.

export function sha256(text: string, encoding: "hex" | "base64"): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest(encoding);
}

/** Eight hex digits of FNV-1a: enough to keep names apart, and no defence against anyone. */
export function shortHash(text: string): string {
  const hash = Buffer.from(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
