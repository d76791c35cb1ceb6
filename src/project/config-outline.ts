import { COLLECTION_STYLE, EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";

/** Where a top-level key of the configuration stands in its text, as offsets. */
export interface Section {
  start: number;
  /** Whether its value is written in brackets. */
  flow: boolean;
  /** The start of each item of a list, or of each key of a mapping, by index or by key. */
  entries: Map<string | number, number>;
}

/** The sections of a configuration that is known to parse, in the order of the text. */
export function outline(text: string): Map<string, Section> {
  const sections = new Map<string, Section>();
  const open: { event: Event; children: number }[] = [];
  let section: Section | undefined;
  for (const event of parseEvents(text, {})) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    const index = parent ? parent.children++ : 0;
    const isKey = parent?.event.type === EVENT_ID.MAPPING && index % 2 === 0;
    const name = isKey && event.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : undefined;
    // The document and its mapping enclose a section's key and value; the value encloses its entries.
    if (open.length === 2 && name !== undefined) {
      section = { start: startOf(event), flow: false, entries: new Map() };
      sections.set(name, section);
    } else if (open.length === 2 && section && "start" in event) {
      section.flow = event.style === COLLECTION_STYLE.FLOW;
    } else if (open.length === 3 && (name !== undefined || parent?.event.type === EVENT_ID.SEQUENCE)) {
      section?.entries.set(name ?? index, startOf(event));
    }
    if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) open.push({ event, children: 0 });
  }
  return sections;
}

function startOf(event: Event): number {
  if ("start" in event) return event.start;
  if ("valueStart" in event) return event.valueStart;
  return "anchorStart" in event ? event.anchorStart : 0;
}
