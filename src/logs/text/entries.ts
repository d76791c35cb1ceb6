import { NEWLINE } from "../input.ts";
import { findCues } from "./cues.ts";
import { COLLECTOR_STAMP } from "./normalize.ts";

/** How far an entry reaches before and after its first cue. A role's rules come one to a line, and can be many. */
const MAX_BYTES_BEFORE = 8 * 1024;
const MAX_BYTES_AFTER = 256 * 1024;
const HEAD_BYTES = 160;

/** How a log entry opens. Any other line continues the one before: a wrap, a stack trace, indented JSON. */
const OPENING = new RegExp(
  [
    String.raw`[^"\n]*\d\d:\d\d:\d\d`,
    String.raw`[^"\n]{0,80}\b(?:time|ts|level|lvl)=`,
    String.raw`(?:[^"\s]+ ){0,2}\{"`,
    String.raw` {0,4}\{\r?\n`,
    String.raw`\W{0,6}(?:Error\b|error:|fatal:|(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|1\.\d+e\+09)`,
  ]
    .map((opening) => `^${opening}`)
    .join("|"),
);
/** One of the rules that a refusal lists, which belongs to it whatever a log collector has put in front. */
const LISTED_RULE = /^[^"\n]*(?:\{(?:APIGroups|NonResourceURLs|Verbs):|Namespace:"[^"]*" APIGroups:)/;

/** Picks out of a stream the entries, of one line or many, that may hold a refusal. */
export class EntryScanner {
  /** The last entry so far, which the next block may continue. */
  private held: Buffer = Buffer.alloc(0);
  private readonly onEntry: (entry: string) => void;

  constructor(onEntry: (entry: string) => void) {
    this.onEntry = onEntry;
  }

  /** Takes whole lines. */
  push(block: Buffer): void {
    const firstOpening = entryEnd(block, 0);
    this.held = Buffer.concat([this.held, block.subarray(0, firstOpening)]);
    if (firstOpening === block.length && this.held.length < MAX_BYTES_AFTER) return;
    this.flush();
    if (firstOpening === block.length) return;
    const lastOpening = entryStart(block, block.length - 1, firstOpening);
    this.scan(block.subarray(firstOpening, lastOpening));
    this.held = Buffer.from(block.subarray(lastOpening));
  }

  /** Ends the last entry: the input is over, or has paused. */
  flush(): void {
    this.scan(this.held);
    this.held = Buffer.alloc(0);
  }

  private scan(block: Buffer): void {
    let end = 0;
    for (const cue of findCues(block)) {
      if (cue < end) continue;
      const start = entryStart(block, cue, Math.max(end, cue - MAX_BYTES_BEFORE));
      end = entryEnd(block, block.indexOf(NEWLINE, cue) + 1);
      this.onEntry(block.toString("utf8", start, end));
    }
  }
}

function opensEntry(block: Buffer, start: number): boolean {
  const head = block.toString("latin1", start, start + HEAD_BYTES).replace(COLLECTOR_STAMP, "");
  return OPENING.test(head) && !LISTED_RULE.test(head);
}

function lineStart(block: Buffer, position: number): number {
  return position === 0 ? 0 : block.lastIndexOf(NEWLINE, position - 1) + 1;
}

/** Where the entry that holds `position` starts, looking no further back than the line that holds `floor`. */
function entryStart(block: Buffer, position: number, floor: number): number {
  let start = lineStart(block, position);
  while (start > floor && !opensEntry(block, start)) start = lineStart(block, start - 1);
  return start;
}

/** The first line from `from` on that opens an entry. */
function entryEnd(block: Buffer, from: number): number {
  let end = from;
  while (end < block.length && end - from < MAX_BYTES_AFTER && !opensEntry(block, end)) {
    end = block.indexOf(NEWLINE, end) + 1;
  }
  return end;
}
