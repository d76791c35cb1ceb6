// Tracing. Each YAML line of a template gets a comment that names it, which then follows the line through `include`
// and `range` into the output. Taking the comments out again leaves exactly what Helm would have written.
import type { Location } from "../../model/location.ts";
import {
  type Action,
  actionsIn,
  type Block,
  blocksOf,
  definedName,
  includedNames,
  isSilent,
} from "../../model/template.ts";
import type { ChartFile } from "./chart.ts";

/** A template line that wrote some output. */
export interface Mark extends Location {
  /** It writes a block from elsewhere, such as a value, and the mark stands on the block's last line. */
  pasted: boolean;
}

interface Template {
  file: ChartFile;
  actions: Action[];
  definitions: Block[];
}

const MARK = / #@@(\d+)([:>])(\d+)@@/g;
const YAML_LINE = /^\s*(-\s|["']?[\w./-]+["']?:(\s|$))/;
/** A call whose result goes straight to the output. */
const PLAIN_CALL = /^(include|template)\s+"[^"]+"[^|]*(\|\s*(n?indent\s+\d+|trim)\s*)*$/;

export function markTemplates(templates: ChartFile[]): ChartFile[] {
  const parsed = templates.map(parse);
  const computed = namesUsedAsData(parsed);
  return parsed.map((template, index) => ({ ...template.file, text: markText(template, index, computed) }));
}

function parse(file: ChartFile): Template {
  const actions = actionsIn(file.text);
  return { file, actions, definitions: blocksOf(actions).filter(({ open }) => open.keyword === "define") };
}

export function withoutMarks(text: string): string {
  return text.replace(MARK, "");
}

export function marksIn(text: string, templates: ChartFile[]): Mark[] {
  return [...text.matchAll(MARK)].map(([, index, sign, line]) => ({
    file: templates[Number(index)]?.source ?? "",
    line: Number(line),
    pasted: sign === ">",
  }));
}

/** The template line behind a line of a marked document. */
export function markOfLine(text: string, line: number, templates: ChartFile[]): Mark | undefined {
  const lines = text.split("\n");
  const isMarked = (written: string): boolean => written.search(MARK) >= 0;
  const markIn = (written = ""): Mark | undefined => marksIn(written, templates)[0];
  const next = markIn(lines.slice(line - 1).find(isMarked));
  return next?.pasted ? next : (markIn(lines.slice(0, line).findLast(isMarked)) ?? next);
}

function markText({ file: { text }, actions, definitions }: Template, index: number, computed: Set<string>): string {
  const closed = definitions.filter(({ open }) => computed.has(definedName(open) ?? ""));
  let next = 0;
  let offset = 0;
  const lines = text.split("\n").map((line, number, all) => {
    const start = offset;
    const content = line.trimEnd();
    const end = start + content.length;
    offset += line.length + 1;
    let pasted = false;
    for (let action = actions[next]; action && action.end <= end; action = actions[++next]) {
      pasted ||= !isSilent(action) && /\b(toYaml|n?indent)\b/.test(action.code);
    }
    const insideAction = (actions[next]?.start ?? end) < end;
    // After `-}}` a mark would stop the trimming.
    if (insideAction || content.endsWith("-}}") || !(pasted || YAML_LINE.test(content))) return line;
    if (runsOn(content, all[number + 1] ?? "")) return line;
    if (closed.some(({ open, close }) => open.start <= end && start < close.end)) return line;
    return `${content} #@@${index}${pasted ? ">" : ":"}${number + 1}@@${line.slice(content.length)}`;
  });
  return lines.join("\n");
}

/** Whether a line's value goes on in the next line. A comment would cut it short. */
function runsOn(line: string, next: string): boolean {
  if (!/^\s*[^\s#{]/.test(next)) return false;
  const [, lead = "", key, value = ""] = /^([\s-]*)(["']?[\w./-]+["']?:(?:\s+|$))?(.*)/.exec(line) ?? [];
  const depth = key ? lead.length : lead.lastIndexOf("-");
  return /^[^|>#]/.test(value) && next.search(/\S/) > depth && (key !== undefined || depth >= 0);
}

/** The named templates whose text is compared, parsed or hashed. A mark in one could change the outcome. */
function namesUsedAsData(templates: Template[]): Set<string> {
  const names = new Set<string>();
  const calls = new Map<string, string[]>();
  for (const { file, actions, definitions } of templates) {
    for (const { code } of actions.filter(({ code }) => /include|template/.test(code))) {
      for (const name of includedNames(code).slice(PLAIN_CALL.test(code) ? 1 : 0)) names.add(name);
    }
    for (const { open, close } of definitions) {
      const name = definedName(open);
      if (name) calls.set(name, includedNames(file.text.slice(open.end, close.start)));
    }
  }
  for (const name of names) for (const called of calls.get(name) ?? []) names.add(called);
  return names;
}
