import { MAX_LINE_BYTES } from "../input.ts";
import { type AuditEvent, ENVELOPE_LISTS, eventsInJson } from "./event.ts";

const OPENS_LIST = new RegExp(String.raw`^"(?:${ENVELOPE_LISTS.join("|")})": ?\[ ?(\{)?$`);
const OPENS_RECORD = /^(?:\[ ?)?\{$/;
const PUNCTUATION = /^[[\]},]*$/;

/**
 * Splits an audit log into JSON records: one to a line, or indented, as cloud providers' commands print them.
 * An indented export can be one document of any size, so its list is taken an item at a time, by indentation.
 */
export class RecordReader {
  /** Lines and records that are not JSON, or are cut off. */
  damaged = 0;
  firstDamagedLine = 0;

  private lineNumber = 0;
  private open?: { indent: number; lines: string[]; size: number; nested: boolean };
  private inEnvelope = false;
  private readonly onEvent: (event: AuditEvent) => void;

  constructor(onEvent: (event: AuditEvent) => void) {
    this.onEvent = onEvent;
  }

  /** Takes whole lines. */
  push(text: string): void {
    for (let start = 0, end = text.indexOf("\n"); end >= 0; start = end + 1, end = text.indexOf("\n", start)) {
      this.lineNumber += 1;
      this.readLine(text.slice(start, end).trimEnd());
    }
  }

  end(): void {
    if (this.open) this.countDamage();
    this.open = undefined;
  }

  private readLine(line: string): void {
    const content = line.trimStart();
    const indent = line.length - content.length;
    if (content === "" || this.continueRecord(content, indent)) return;
    if (OPENS_RECORD.test(content)) this.openRecord(indent);
    else if (PUNCTUATION.test(content) || (this.inEnvelope && content.startsWith('"'))) return;
    // An export to S3, or `aws logs tail`, puts a time and a stream's name in front of each event.
    else this.readRecord(content.startsWith("[{") ? content : content.slice(Math.max(0, content.indexOf("{"))));
  }

  private openRecord(indent: number): void {
    this.open = { indent, lines: ["{"], size: 0, nested: false };
  }

  /** Whether the line belongs to an indented record. */
  private continueRecord(content: string, indent: number): boolean {
    const { open } = this;
    if (!open) return false;
    const list = !open.nested && OPENS_LIST.exec(content);
    if (list) {
      this.inEnvelope = true;
      this.open = undefined;
      if (list[1]) this.openRecord(indent);
    } else if (indent > open.indent) {
      // An envelope holds no object ahead of its list, so a list after one is part of an event.
      open.nested ||= content.endsWith("{");
      open.size += content.length;
      if (open.size <= MAX_LINE_BYTES) open.lines.push(content);
    } else if (content.startsWith("}")) {
      this.open = undefined;
      this.readRecord(`${open.lines.join("")}}`);
      if (content.endsWith("{")) this.openRecord(indent);
    } else {
      this.end();
      return false;
    }
    return true;
  }

  private readRecord(json: string): void {
    const events = eventsInJson(json.endsWith(",") ? json.slice(0, -1) : json);
    if (!events) this.countDamage();
    else for (const event of events) this.onEvent(event);
  }

  private countDamage(): void {
    this.damaged += 1;
    this.firstDamagedLine ||= this.lineNumber;
  }
}
