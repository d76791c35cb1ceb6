/** A `{{ … }}` of a Go template. */
export interface Action {
  start: number;
  end: number;
  /** What stands between the braces, without trim marks. Empty for a comment. */
  code: string;
  /** `if`, `else`, `end`, `range`, `with`, `define` or `block`; empty for any other action. */
  keyword: string;
}

/** A stretch of a template from the action that opens it to its `end`. */
export interface Block {
  open: Action;
  /** Its `else` and `else if` actions. */
  branches: Action[];
  close: Action;
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|\/\*.*?\*\/|\}\}/gs;

export function actionsIn(text: string): Action[] {
  const actions: Action[] = [];
  for (let start = text.indexOf("{{"); start >= 0;) {
    TOKEN.lastIndex = start + 2;
    let token = TOKEN.exec(text);
    while (token && token[0] !== "}}") token = TOKEN.exec(text);
    if (!token) break;
    const end = TOKEN.lastIndex;
    const inner = text
      .slice(start + 2, end - 2)
      .replace(/^-\s|\s-$/g, "")
      .trim();
    const code = inner.startsWith("/*") ? "" : inner;
    actions.push({ start, end, code, keyword: /^(if|else|end|range|with|define|block)\b/.exec(code)?.[1] ?? "" });
    start = text.indexOf("{{", end);
  }
  return actions;
}

/** The blocks, in the order in which they open. */
export function blocksOf(actions: Action[]): Block[] {
  const blocks: Block[] = [];
  const open: Block[] = [];
  for (const action of actions) {
    if (action.keyword === "else") open.at(-1)?.branches.push(action);
    else if (action.keyword === "end") Object.assign(open.pop() ?? {}, { close: action });
    else if (action.keyword !== "") {
      const block = { open: action, branches: [], close: action };
      blocks.push(block);
      open.push(block);
    }
  }
  return blocks;
}

/** Replaces each action, and keeps every line's number. */
export function replaceActions(text: string, replacement: (action: Action) => string): string {
  let result = "";
  let from = 0;
  for (const action of actionsIn(text)) {
    result += text.slice(from, action.start) + replacement(action) + lineBreaksOf(text.slice(action.start, action.end));
    from = action.end;
  }
  return result + text.slice(from);
}

function lineBreaksOf(text: string): string {
  return text.replace(/[^\n]+/g, "");
}

/** Whether an action writes nothing: a comment, a keyword or an assignment. */
export function isSilent({ code, keyword }: Action): boolean {
  return code === "" || keyword !== "" || /^\$\w*\s*:?=/.test(code);
}

/** The name that a `define` gives. */
export function definedName({ code, keyword }: Action): string | undefined {
  return keyword === "define" ? /"([^"]*)"/.exec(code)?.[1] : undefined;
}

/** The named templates that some code calls. */
export function includedNames(code: string): string[] {
  return [...code.matchAll(/\b(?:include|template)\s+"([^"]+)"/g)].map(([, name = ""]) => name);
}
