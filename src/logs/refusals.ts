import type { Refusal } from "../model/refusal.ts";
import { RecordReader } from "./audit/records.ts";
import { refusalsOf, Stages } from "./audit/requests.ts";
import { type LogSource, readBlocks } from "./input.ts";
import { readEntry } from "./sentences/read.ts";
import { keyOf, Tally } from "./tally.ts";
import { EntryScanner } from "./text/entries.ts";

/** A stream that is quiet for this long has finished its last entry. */
const PAUSE_MS = 500;
/** How much text is remembered, so that a repeated entry is not read again. */
const MAX_REMEMBERED_CHARS = 4_000_000;
/** What differs between repeats of one entry and bears on no refusal: times, and identifiers of reconciles. */
const VOLATILE = /\d\d:\d\d:\d\d[.,\d]*|\b1\d{9}\.\d+|\b1\.\d+e\+09|ID\W{1,5}[\da-f-]{36}/g;
const AUDIT_RECORD = /"(?:auditID|AuditId|protoPayload|objectRef)\\*":/;

/** Finds and counts the refusals in logs of any shape. */
export class RefusalFinder {
  private readonly tally = new Tally();
  private readonly stages = new Stages();
  private readonly skipped: string[] = [];
  private readonly remembered = new Map<string, Refusal[]>();
  private rememberedChars = 0;
  private readonly onEntry: (refusals: Refusal[]) => void;

  /** `onEntry` is given the refusals of each entry as it is read, with their counts so far. */
  constructor(onEntry: (refusals: Refusal[]) => void) {
    this.onEntry = onEntry;
  }

  async read(source: LogSource): Promise<void> {
    const scanner = new EntryScanner((entry) => this.onEntry(this.count(entry)));
    const pause = typeof source === "string" ? undefined : setTimeout(() => scanner.flush(), PAUSE_MS);
    try {
      for await (const block of readBlocks(source, this.skipped)) {
        scanner.push(block);
        pause?.refresh();
      }
    } finally {
      clearTimeout(pause);
    }
    scanner.flush();
  }

  result(): { refusals: Refusal[]; notices: string[] } {
    return { refusals: this.tally.distinct(), notices: [...this.skipped, ...this.tally.notices()] };
  }

  private count(entry: string): Refusal[] {
    const audited = AUDIT_RECORD.test(entry) ? this.readAudit(entry) : undefined;
    if (audited) return this.add(audited);
    const key = entry.replace(VOLATILE, "");
    const repeated = this.remembered.get(key);
    for (const refusal of repeated ?? []) refusal.count += 1;
    if (repeated) return repeated;
    // A message that says the same twice is still one sighting.
    const refusals = [...new Map(readEntry(entry).map((refusal) => [keyOf(refusal), refusal])).values()];
    const counted = this.add(refusals);
    if (counted.length === refusals.length) this.remember(key, counted);
    return counted;
  }

  private add(refusals: Refusal[]): Refusal[] {
    return refusals.flatMap((refusal) => this.tally.add(refusal) ?? []);
  }

  private remember(key: string, refusals: Refusal[]): void {
    this.rememberedChars += key.length;
    if (this.rememberedChars > MAX_REMEMBERED_CHARS) {
      this.remembered.clear();
      this.rememberedChars = 0;
    }
    this.remembered.set(key, refusals);
  }

  /** Undefined when the entry is not whole audit events after all. */
  private readAudit(entry: string): Refusal[] | undefined {
    let refusals: Refusal[] | undefined;
    const reader = new RecordReader((event) => {
      refusals ??= [];
      if (this.stages.isFirstResult(event)) refusals.push(...refusalsOf(event));
    });
    reader.push(entry.replace(/^\ufeff/, ""));
    return refusals;
  }
}
