import { CORE_SCHEMA, EVENT_ID, getScalarValue, load, mergeTag, parseEvents, YAMLException } from "js-yaml";
import type { FieldPath } from "../kube/object.ts";
import { messageOf } from "../model/error.ts";
import { countLines } from "../model/location.ts";

/** One document of a YAML stream. Lines count from 1 in the whole stream. */
export interface YamlDocument {
  value: unknown;
  /** The line of a field's key or of a list item, or else of the nearest enclosing one that is written out. */
  lineOf(path?: FieldPath): number;
}

export interface YamlStream {
  documents: YamlDocument[];
  /** The documents that do not parse. The others are still read. */
  errors: { line: number; message: string }[];
}

/** The text between two `---` lines, and the line of the stream at which it starts. */
export interface DocumentText {
  text: string;
  line: number;
}

/** Where a node starts, and where its keys or items do. */
interface Outline {
  offset: number;
  children: Map<string | number, Outline>;
}

const MAX_DEPTH = 200;
const MAX_REPAIRS = 500;
const MAX_REPARSED_BYTES = 20_000_000;
const MAX_EXPANDED_NODES = 1_000_000;
// `json` lets a later duplicate key win, as it does in Helm and kubectl.
const OPTIONS = { schema: CORE_SCHEMA.withTags(mergeTag), json: true, maxDepth: MAX_DEPTH };

/** Reads every document that is not empty. The schemas of CRDs are left out. */
export function readYaml(text: string): YamlStream {
  const stream: YamlStream = { documents: [], errors: [] };
  for (const part of splitDocuments(text)) {
    try {
      stream.documents.push(readDocument(part));
    } catch (error) {
      const known = error instanceof YAMLException ? error : undefined;
      stream.errors.push({ line: part.line + (known?.mark?.line ?? 0), message: known?.reason ?? messageOf(error) });
    }
  }
  return stream;
}

/** Splits a stream, and drops documents that hold only comments. */
export function splitDocuments(text: string): DocumentText[] {
  let line = 1;
  const parts: DocumentText[] = [];
  for (const part of text.split(/^(?:---|\.\.\.)(?=\s|$)/m)) {
    if (/^[ \t]*[^\s#%]/m.test(part)) parts.push({ text: part, line });
    line += countLines(part);
  }
  return parts;
}

function readDocument({ text, line }: DocumentText): YamlDocument {
  const { source, value } = loadLeniently(isCrdText(text) ? cutSchemas(text) : text);
  if (source.includes("*") && source.includes("&") && expandedSize(value, new Map()) > MAX_EXPANDED_NODES) {
    throw new Error(`its aliases expand to more than ${MAX_EXPANDED_NODES} values`);
  }
  let outline: Outline | undefined;
  const lineOf = (path: FieldPath = []): number => {
    outline ??= outlineOf(source);
    let node = outline;
    for (const step of path) {
      const child = node.children.get(step);
      if (!child) break;
      node = child;
    }
    return line + countLines(source.slice(0, node.offset));
  };
  return { value, lineOf };
}

/**
 * Kubernetes' parser lets a bracketed list or a quoted string go on at any indentation, and YAML proper does not.
 * Such a line is indented, which changes neither the value nor any line's number.
 */
function loadLeniently(text: string): { source: string; value: unknown } {
  let source = text;
  for (let repairs = 0; ; repairs++) {
    try {
      return { source, value: loadQuickly(source) };
    } catch (error) {
      const mark = error instanceof YAMLException && error.reason === "deficient indentation" ? error.mark : undefined;
      if (!mark || repairs * text.length > MAX_REPARSED_BYTES || repairs > MAX_REPAIRS) throw error;
      const start = source.lastIndexOf("\n", mark.position - 1) + 1;
      source = source.slice(0, start) + " ".repeat(80) + source.slice(start);
    }
  }
}

/** The blank lines that stand for a schema are slow to parse, and only an error needs them, for its line. */
function loadQuickly(text: string): unknown {
  const brief = text.replace(/(openAPIV3Schema: \{\}\n)\n+/g, "$1");
  try {
    return load(brief, OPTIONS);
  } catch (error) {
    if (brief === text) throw error;
    return load(text, OPTIONS);
  }
}

export function isCrdText(text: string): boolean {
  return /^(?: {2}|- )?kind: *["']?CustomResourceDefinition/m.test(text);
}

/**
 * Empties each `openAPIV3Schema` block, which is nearly all of a CRD, and keeps every other line's number.
 * `keep` says what must stay of a block.
 */
export function cutSchemas(text: string, keep: (block: string) => string = () => ""): string {
  return replaceSchemas(text, (block) => "\n".repeat(countLines(block)) + keep(block));
}

/** The same, where lines do not matter. */
export function withoutSchemas(text: string): string {
  return replaceSchemas(text, () => "");
}

function replaceSchemas(text: string, replacement: (block: string) => string): string {
  if (!text.includes("openAPIV3Schema")) return text;
  const key = /^( *)openAPIV3Schema:[ \t]*(?=\r?\n)/gm;
  let result = "";
  let from = 0;
  for (let match = key.exec(text); match; match = key.exec(text)) {
    // A comment or a template action may stand at any indentation, so neither ends the block.
    const sibling = new RegExp(`\\n(?!${match[1]} ) *[^\\s#{]`, "g");
    sibling.lastIndex = key.lastIndex;
    const end = sibling.exec(text)?.index ?? text.length;
    result += `${text.slice(from, key.lastIndex)} {}${replacement(text.slice(key.lastIndex, end))}`;
    from = key.lastIndex = end;
  }
  return result + text.slice(from);
}

/** How many values there would be with every alias written out; infinite if one holds itself. */
function expandedSize(value: unknown, sizes: Map<unknown, number>): number {
  if (typeof value !== "object" || value === null) return 1;
  let size = sizes.get(value);
  if (size === undefined) {
    sizes.set(value, Number.POSITIVE_INFINITY);
    size = Object.values(value).reduce<number>((sum, child) => sum + expandedSize(child, sizes), 1);
    sizes.set(value, size);
  }
  return size;
}

function outlineOf(source: string): Outline {
  const events = parseEvents(source, { maxDepth: MAX_DEPTH });
  let next = 1; // past the event that opens the document
  const open = (): boolean => next < events.length && events[next]?.type !== EVENT_ID.POP;
  const read = (fallback: number): Outline => {
    const event = events[next++];
    const node: Outline = { offset: fallback, children: new Map() };
    if (event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) node.offset = event.valueStart;
    if (event?.type === EVENT_ID.ALIAS) node.offset = event.anchorStart;
    if (event?.type !== EVENT_ID.SEQUENCE && event?.type !== EVENT_ID.MAPPING) return node;
    node.offset = event.start;
    while (open()) {
      const first = events[next];
      const item = read(node.offset);
      if (event.type === EVENT_ID.SEQUENCE) node.children.set(node.children.size, item);
      else {
        const key = first?.type === EVENT_ID.SCALAR ? getScalarValue(source, first) : "";
        node.children.set(key, { offset: item.offset, children: read(item.offset).children });
      }
    }
    next += 1;
    return node;
  };
  return read(0);
}
