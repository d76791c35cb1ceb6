/**
 * Every refusal holds one of these. Only the entries around them are decoded and read, which is what makes a
 * large log quick. The usual sentences hold several, as wrapping may break any one.
 *
 * The search is for the part after the bar, which starts at a letter that is rare in logs: Node finds a short word
 * by jumping between occurrences of its first byte, at the speed of memory. Cues in one list share a search.
 */
const CUES = [
  "r|bidden",
  "|API gro",
  ["R|BAC DENY", "R|BAC: no r"],
  ['|User "', "|User \\", "|User &"],
  "|OwnerDeletion",
  "o|wnerRef on",
  "|Verbs:",
  [": un|known", '"un|known'],
  ["Unauthori|zed", "not authori|zed to"],
  "as|ked for the client",
  "allo|w access",
  "denied the re|quest:",
  'webhoo|k "',
  "webhoo|k \\",
  "|violate the pod",
  "|while custom resource",
  "find the re|quested",
  "matches for |kind",
  "|AccessDenied",
  "PERMISSIO|N_DENIED",
  ["Authori|zation denied", "Authori|zationFailed", ".rbac.authori|zation"],
];

/** Longer than this, Node changes to a method that is slower on logs. */
const NEEDLE_BYTES = 7;

const SEARCHES = CUES.map((entry) => {
  const cues = [entry].flat().map((cue) => ({ offset: cue.indexOf("|"), whole: Buffer.from(cue.replace("|", "")) }));
  const [first = Buffer.alloc(0), ...others] = cues.map(({ offset, whole }) =>
    whole.subarray(offset, offset + NEEDLE_BYTES),
  );
  const differs = first.findIndex((byte, index) => others.some((other) => other[index] !== byte));
  return { needle: differs < 0 ? first : first.subarray(0, differs), cues };
});
const STATUS_403 = Buffer.from("403");
const STANDS_ALONE = /^[^\w.-]?403(?![\w-]|\.\d)/;

/** The positions of all cues, in order. */
export function findCues(block: Buffer): Uint32Array {
  const found: number[] = [];
  for (const { needle, cues } of SEARCHES) {
    for (let at = block.indexOf(needle); at >= 0; at = block.indexOf(needle, at + 1)) {
      for (const { offset, whole } of cues) {
        if (whole.every((byte, index) => block[at - offset + index] === byte)) found.push(at);
      }
    }
  }
  // Times and identifiers are full of these digits.
  for (let at = block.indexOf(STATUS_403); at >= 0; at = block.indexOf(STATUS_403, at + 1)) {
    if (STANDS_ALONE.test(block.toString("latin1", Math.max(0, at - 1), at + 5))) found.push(at);
  }
  return Uint32Array.from(found).sort();
}
