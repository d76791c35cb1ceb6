// Edits to one RBAC rule where it is written. What is new takes the look of what is there.
import type { PolicyRule } from "../../kube/rule.ts";
import { compareText, compareVerbs } from "../../kube/rules-for.ts";
import type { Location } from "../../model/location.ts";
import { blockEnd, entriesOf, itemAt, type Node, wordOf } from "./outline.ts";
import type { SourceText, Span, Splice } from "./splice.ts";
import { actionsWithin, blocksAround, guarded } from "./template.ts";
import { wordLike } from "./word.ts";

type Field = keyof PolicyRule;
const FIELDS: Field[] = ["apiGroups", "resources", "resourceNames", "nonResourceURLs", "verbs"];

export class SourceRule {
  /** An item of a block list runs from its dash to the end of its last line. */
  readonly span: Span;
  /** False for an item between brackets, as in JSON. */
  readonly hasDash: boolean;
  private readonly entries: ReturnType<typeof entriesOf>;

  private constructor(
    readonly source: SourceText,
    private readonly node: Node,
  ) {
    const from = Math.max(0, node.start - 200);
    const dash = /(?:^|(?<=\n)) *-\s+(?:&\S+\s+)?$/.exec(source.slice({ start: from, end: node.start }));
    this.hasDash = dash !== null;
    this.span = dash ? { start: from + dash.index, end: blockEnd(source, from + dash.index) } : node;
    this.entries = entriesOf(source, node);
  }

  /** Undefined when no rule is written out at this line, as when a template pastes it from elsewhere. */
  static at(source: SourceText, location: Location): SourceRule | undefined {
    const node = itemAt(source, location);
    const rule = node && new SourceRule(source, node);
    return rule?.entries.some(({ name }) => name === "verbs") ? rule : undefined;
  }

  /** Whether it says the same under every configuration. */
  get isLiteral(): boolean {
    return actionsWithin(this.source, this.span).length === 0;
  }

  /** How many template blocks it lies in. */
  get depth(): number {
    return blocksAround(this.source, this.node.start).filter(({ open }) => open.keyword !== "define").length;
  }

  /** A field's words as they are written, under whatever condition. */
  words(field: Field): string[] {
    return this.list(field)?.children.map((item) => wordOf(this.source, item)) ?? [];
  }

  /** Adds words where the list's own order would have them. Undefined if the list cannot take them. */
  add(field: Field, words: string[]): Splice[] | undefined {
    const { source } = this;
    const depthOf = ({ start }: Node): number => blocksAround(source, start).length;
    const list = this.list(field);
    const items = list?.children.filter((item) => item.kind === "word" && depthOf(item) === depthOf(this.node)) ?? [];
    const [first] = items;
    if (!list || !first) return undefined;
    const compare = orderOf(field, this.words(field));
    return words.toSorted(compare).map((word) => {
      const after = items.findLast((item) => compare(wordOf(source, item), word) <= 0);
      const text = wordLike(word, after ?? first);
      if (list.isFlow) {
        const comma = this.separatorOf(list);
        return after ? source.insert(after.end, comma + text) : source.insert(first.start, text + comma);
      }
      const line = [source.lead((after ?? first).start) + text];
      return after ? source.insertBelow(after.end, line) : source.insertAbove(first.start, line);
    });
  }

  /** Takes words out of a list that keeps at least one. */
  remove(field: Field, words: string[]): Splice[] | undefined {
    const { source } = this;
    const list = this.list(field);
    if (!list) return undefined;
    const isGoing = (item: Node): boolean => words.includes(wordOf(source, item));
    const firstKept = list.children.findIndex((item) => !isGoing(item));
    return list.children.flatMap((item, index) => {
      if (!isGoing(item)) return [];
      if (!list.isFlow) return source.removeLines(item);
      const [previous = item, next = item] = [list.children[index - 1], list.children[index + 1]];
      const span = index < firstKept ? { start: item.start, end: next.start } : { start: previous.end, end: item.end };
      return source.replace(span, "");
    });
  }

  respell(field: Field, written: string, meant: string): Splice | undefined {
    const item = this.list(field)?.children.find((child) => wordOf(this.source, child) === written);
    return item && this.source.replace(item, wordLike(meant, item));
  }

  delete(): Splice | undefined {
    return this.hasDash && !this.node.isShared ? this.source.removeLines(this.span) : undefined;
  }

  /** Adds rules after this one, and so under the same template conditions, and under `condition` too if given. */
  append(rules: PolicyRule[], condition?: string): Splice {
    const { source, span } = this;
    if (!this.hasDash) {
      const gap = source.lead(span.start).trim() === "" ? `\n${source.lead(span.start)}` : " ";
      return source.insert(span.end, rules.map((rule) => `,${gap}${this.write(rule)}`).join(""));
    }
    const isSpaced = /\n\r?\n$/.test(source.text.slice(Math.max(0, span.start - 3), span.start));
    const lines = rules.flatMap((rule) => [...(isSpaced ? [""] : []), this.write(rule)]);
    return source.insertBelow(span.end, guarded(lines, condition, source, span.end));
  }

  /** Another rule with this one's dash, indentation, order of keys, brackets and quotes. */
  write(rule: PolicyRule): string {
    const { source, node } = this;
    const written = this.entries.map(({ name }) => name);
    const rank = (field: Field): number =>
      written.includes(field) ? written.indexOf(field) : written.indexOf("resources") + 0.5;
    const [first = node, last = node] = [node.children[0], node.children.at(-1)];
    const indent = " ".repeat(source.lead(first.start).length);
    const pairs = FIELDS.filter((field) => rule[field]?.length)
      .sort((a, b) => rank(a) - rank(b))
      .map((field) => `${wordLike(field, first)}:${this.writeList(field, rule[field] ?? [], indent)}`);
    const head = plain(source.slice({ start: this.span.start, end: first.start }));
    if (!node.isFlow) return head + pairs.join(`\n${indent}`);
    const comma = source.lead(first.start).trim() === "" ? `,\n${indent}` : ", ";
    return head + pairs.join(comma) + plain(source.slice({ start: last.end, end: node.end }));
  }

  private writeList(field: Field, words: string[], indent: string): string {
    const { source } = this;
    const list = this.list(field) ?? this.list("resources") ?? this.list("verbs");
    // The quotes of "" and "*" are no matter of taste, so they say nothing of the style.
    const isTelling = (item: Node): boolean => /^\w/.test(wordOf(source, item));
    const others = this.entries.flatMap(({ value }) => value.children);
    const model = [...(list?.children ?? []), ...others].find(isTelling);
    const items = words.map((word) => wordLike(word, model));
    const [first] = list?.children ?? [];
    if (list && first && !list.isFlow) {
      const lead = /^ *- +$/.exec(source.lead(first.start))?.[0] ?? `${indent}- `;
      return items.map((item) => `\n${lead}${item}`).join("");
    }
    if (!list || !first) return ` [${items.join(", ")}]`;
    const open = plain(source.slice({ start: list.start, end: first.start }));
    const close = plain(source.slice({ start: list.children.at(-1)?.end ?? 0, end: list.end }));
    return ` ${open}${items.join(this.separatorOf(list))}${close}`;
  }

  private separatorOf(list: Node): string {
    const lead = this.source.lead(list.children[0]?.start ?? list.start);
    if (lead.trim() === "") return `,\n${lead}`;
    return /\S,["'\w]/.test(this.source.slice(this.node)) ? "," : ", ";
  }

  private list(field: Field): Node | undefined {
    const [entry, ...others] = this.entries.filter(({ name }) => name === field);
    const isOwn = others.length === 0 && !this.node.isShared && !entry?.value.isShared;
    return isOwn && entry?.value.kind === "list" ? entry.value : undefined;
  }
}

/** The order that a list keeps: that of the alphabet, the usual one of verbs, or none, which puts new words last. */
export function orderOf(field: Field, words: string[]): (a: string, b: string) => number {
  const orders = field === "verbs" ? [compareVerbs, compareText] : [compareText];
  return orders.find((compare) => words.toSorted(compare).join() === words.join()) ?? (() => 0);
}

/** Punctuation and spacing to copy, without the comments and anchors between them. */
function plain(text: string): string {
  return text.replace(/ *#.*|&\S+ *|\r/g, "");
}
