/**
 * Every refusal holds one of these. Only the entries around them are decoded and read, which is what makes a
 * large log quick. The usual sentences hold several, as wrapping may break any one.
 */
const CUES = [
  "rbidden",
  "API gro",
  'User "',
  "User \\",
  "User &",
  "OwnerDeletion",
  "ownerRef on",
  "Verbs:",
  ": unknown",
  '"unknown',
  "Unauthorized",
  "asked for the client",
  "allow access",
  "denied the request:",
  "calling webhook",
  "disruption budget",
  "while custom resource",
  "find the requested",
  "matches for kind",
  "not authorized to",
  "AccessDenied",
  "_DENIED",
  "Authorization denied",
  "AuthorizationFailed",
  ".rbac.authorization",
];

/** Letters from the rarest in logs to the commonest. */
const BY_RARITY = "zjqVOUDAxwkbRvyf";
/** Up to this length, Node finds a word by jumping between occurrences of its first byte, at memory speed. */
const NEEDLE_BYTES = 7;

/** Searches for a cue by the part that starts at its rarest letter. */
function searchFor(cue: string): { needle: Buffer; offset: number; whole: Buffer } {
  const head = cue.slice(0, -2);
  const offset = Math.max(0, head.indexOf([...BY_RARITY].find((letter) => head.includes(letter)) ?? ""));
  return { needle: Buffer.from(cue.slice(offset, offset + NEEDLE_BYTES)), offset, whole: Buffer.from(cue) };
}

const SEARCHES = CUES.map(searchFor);
const STATUS_403 = Buffer.from("403");
const STANDS_ALONE = /^[^\w.-]?403(?![\w-]|\.\d)/;

/** The positions of all cues, in order. */
export function findCues(block: Buffer): Uint32Array {
  const found: number[] = [];
  for (const { needle, offset, whole } of SEARCHES) {
    for (let at = block.indexOf(needle, offset); at >= 0; at = block.indexOf(needle, at + 1)) {
      if (whole.every((byte, index) => block[at - offset + index] === byte)) found.push(at);
    }
  }
  // Times and identifiers are full of these digits.
  for (let at = block.indexOf(STATUS_403); at >= 0; at = block.indexOf(STATUS_403, at + 1)) {
    if (STANDS_ALONE.test(block.toString("latin1", Math.max(0, at - 1), at + 5))) found.push(at);
  }
  return Uint32Array.from(found).sort();
}
