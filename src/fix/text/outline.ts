// YAML nodes with their places in the source, so that an edit can leave every other byte alone.
import { COLLECTION_STYLE, EVENT_ID, type Event, parseEvents, SCALAR_STYLE } from "js-yaml";
import type { Location } from "../../model/location.ts";
import type { SourceText, Span } from "./splice.ts";
import { balancedEnd, masked } from "./template.ts";

export interface Node extends Span {
  /** `other` is an alias, an empty value or a block of text. */
  kind: "word" | "list" | "mapping" | "other";
  /** Written in brackets or braces. */
  isFlow: boolean;
  /** It has an anchor, so an edit would show wherever it is used. */
  isShared: boolean;
  /** The quotation mark of a word, if any. The span includes it. */
  quote: string;
  /** Items, or keys and values in turn. */
  children: Node[];
}

/** The mapping that is a list's item and starts at this line. Undefined if that cannot be made out. */
export function itemAt(source: SourceText, at: Location): Node | undefined {
  const text = masked(source);
  const line = source.span(at);
  // A template is seldom YAML as a whole, so an item of a block list is parsed by itself.
  const dash = text.slice(line.start, line.end).trim().startsWith("-") ? line.start : dashAbove(text, line.start);
  if (dash !== undefined) {
    const item = parse(text, { start: dash, end: blockEnd(source, dash) })?.children[0];
    return item?.kind === "mapping" ? item : undefined;
  }
  const find = (node: Node): Node[] =>
    node.children.flatMap((child) =>
      node.kind === "list" && child.kind === "mapping" && line.start <= child.start && child.start < line.end
        ? child
        : find(child),
    );
  const start = text.lastIndexOf("\n---", line.start) + 1;
  const root = parse(text, { start, end: text.indexOf("\n---", line.start) + 1 || text.length });
  const [item, ...others] = root ? find(root) : [];
  return others.length === 0 ? item : undefined;
}

/** A dash may stand alone on the line above its item. */
function dashAbove(text: string, lineStart: number): number | undefined {
  const start = text.lastIndexOf("\n", lineStart - 2) + 1;
  return text.slice(start, lineStart).trim() === "-" ? start : undefined;
}

/** Where a line ends together with what is indented under it, and with the template blocks that open there. */
export function blockEnd(source: SourceText, offset: number): number {
  const text = masked(source);
  const indentOf = ({ start, end }: Span): number => text.slice(start, end).search(/\S/);
  const [first = source.span({ line: 1 }), ...rest] = source.linesFrom(offset);
  let { end } = first;
  for (const line of rest) {
    const indent = indentOf(line);
    if (indent < 0 || text[line.start + indent] === "#") continue;
    if (indent <= indentOf(first)) break;
    end = line.end;
  }
  return source.lineEnd(balancedEnd(source, { start: first.start, end }));
}

function parse(text: string, { start, end }: Span): Node | undefined {
  let events: Event[];
  try {
    events = parseEvents(text.slice(start, end), {});
  } catch {
    return undefined;
  }
  let next = 1; // past the event that opens the document
  const read = (previous: number): Node => {
    const event = events[next++];
    const isShared = event !== undefined && "tagStart" in event && event.anchorStart >= 0;
    const node: Node = {
      kind: "other",
      start: previous,
      end: previous,
      isFlow: false,
      isShared,
      quote: "",
      children: [],
    };
    if (event?.type === EVENT_ID.ALIAS)
      return { ...node, start: start + event.anchorStart - 1, end: start + event.anchorEnd };
    if (event?.type === EVENT_ID.SCALAR && event.valueStart >= 0) {
      const quote =
        { [SCALAR_STYLE.SINGLE_QUOTED]: "'", [SCALAR_STYLE.DOUBLE_QUOTED]: '"' }[event.style as number] ?? "";
      const kind = quote || event.style === SCALAR_STYLE.PLAIN ? "word" : "other";
      return {
        ...node,
        kind,
        quote,
        start: start + event.valueStart - quote.length,
        end: start + event.valueEnd + quote.length,
      };
    }
    if (event?.type !== EVENT_ID.SEQUENCE && event?.type !== EVENT_ID.MAPPING) return node;
    node.kind = event.type === EVENT_ID.SEQUENCE ? "list" : "mapping";
    node.isFlow = event.style === COLLECTION_STYLE.FLOW;
    node.start = node.end = start + event.start;
    while (next < events.length && events[next]?.type !== EVENT_ID.POP) {
      const child = read(node.end);
      node.children.push(child);
      node.end = child.end;
    }
    next += 1;
    if (node.isFlow) node.end += /^(?:#.*|[^\]}#])*[\]}]/.exec(text.slice(node.end, end))?.[0].length ?? 0;
    return node;
  };
  return read(start);
}

/** A word as it is written, template actions included, without its quotes. */
export function wordOf(source: SourceText, { start, end, quote }: Node): string {
  return source.slice({ start: start + quote.length, end: end - quote.length });
}

/** A mapping's keys with their values. A key that is written once for each branch of a template comes twice. */
export function entriesOf(source: SourceText, { children }: Node): { name: string; key: Node; value: Node }[] {
  return children.flatMap((key, index) => {
    const value = children[index + 1];
    return index % 2 === 0 && value ? { name: wordOf(source, key), key, value } : [];
  });
}

/** The value of `key: value` on a line, which may be a template's. Undefined if the line has no such key. */
export function valueOn(source: SourceText, at: Location, key: string): Span | undefined {
  const { start, end } = source.span(at);
  const pattern = new RegExp(String.raw`(?:^|[\s{,])["']?${key}["']?: +([^\s,}#](?:[^,}#]*[^\s,}#])?)`, "d");
  const [from, to] = pattern.exec(masked(source).slice(start, end))?.indices?.[1] ?? [];
  return from === undefined || to === undefined ? undefined : { start: start + from, end: start + to };
}
