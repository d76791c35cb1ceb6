const ENTITIES: Record<string, string> = { quot: '"', apos: "'", lt: "<", gt: ">", nbsp: " " };

/** Colour codes: real, escaped, or with the escape character lost. */
const COLOUR = /(?:[^ -~\xa0-\uffff]|\^\[|\\{1,16}(?:u001[bB]|x1[bB]|033|e))\[[\d;]*[mK]|\[\d[\d;]{0,20}m/g;
/** The time that a CI service, a container runtime or `kubectl logs` puts before each line. A logger's has a level next. */
export const COLLECTOR_STAMP =
  /^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{7,9}(?:Z|[+-][\d:]{5}) (?! *(?:debug|info|warn|error)\w* )(?:std(?:out|err) [PF] )?/;
/** The frame that a terminal program, a quoting mail, a comment or Compose puts in front of each line. */
const LEFT_BORDER = /^(?:[\w.-]{1,80} +\| |(?:#|\/\/) |[\s│┃║|>])+/;
/** Where Node's inspector breaks a long string. */
const JOINED_STRINGS = /' \+\r?\n +'/g;
const RIGHT_BORDER = " \t\r│┃║|\\";
/** The start of a server's message. */
const REFUSED_OBJECT = /^[a-z][a-z0-9.-]* (?:\S+ )?is forbidden/;

function character(code: number): string {
  return code <= 0xffff ? String.fromCharCode(code) : " ";
}

/**
 * Undoes what logs, terminals and chat tools do to a message. The result is one line with no colour or escapes,
 * and with every kind of quotation mark as `"`.
 *
 * Little tells a break inside a word from one between words. With `tight`, lines are joined with nothing between
 * them, which the sentence patterns allow for. Otherwise only lines that plainly fill a fixed width are.
 */
export function normalize(entry: string, tight: boolean): string {
  const text = unwrap(entry.replace(COLOUR, "").replace(JOINED_STRINGS, ""), tight)
    .replace(/\\{1,64}(?:u([\da-f]{4})|x([\da-f]{2}))/gi, (_, long, short) => character(parseInt(long ?? short, 16)))
    .replace(/\\+([nrt]?)/g, (_, letter) => (letter ? " " : "\\"))
    .replace(/\\(?!\w)/g, "")
    .replace(/&(?:amp;){0,4}(?:#(\d{1,6})|#x([\da-f]{1,4})|(quot|apos|lt|gt|nbsp));/gi, (_, decimal, hex, name) =>
      name ? (ENTITIES[name.toLowerCase()] ?? "") : character(decimal ? Number(decimal) : parseInt(hex, 16)),
    );
  return (/%2[02]/.test(text) ? text.replace(/%([2-7][\dA-F])/gi, (_, hex) => character(parseInt(hex, 16))) : text)
    .replace(/\[([\w.@-]{1,253})\]\((?:https?:\/\/|mailto:)[^\s)]{1,300}\)/g, "$1")
    .replace(/<(?:https?:\/\/|mailto:)[^\s|>]{1,300}\|([^\s>]{1,253})>/g, "$1")
    .replace(/(?<!\*)\*\*(?!\*)|<\/?(?:b|i|em|strong|code|pre|wbr)>|[\u200b\ufeff\u00ad]/g, "")
    .replace(/(?<=[a-z])[’'](?=[a-z])/gi, "\u02bc")
    .replace(/[“”„«»‘’'`]/g, '"')
    .replace(/"{5,}/g, '""""')
    .replaceAll("\u02bc", "'")
    .replace(/(?:\s|<br ?\/?>)+/g, " ");
}

function unwrap(text: string, tight: boolean): string {
  const lines = text.split(/\n|│ ?│/).map(withoutBorders);
  const width = lines.reduce((widest, line) => Math.max(widest, line.length), 0);
  const fixedWidth = lines.filter((line) => line.length >= width - 1).length > 1;
  const joined = lines.map((line, index) => {
    const cut = fixedWidth && lines[index - 1]?.length === width;
    // A resource's name has nothing in front to mark its start, so it is never glued to a word on a guess.
    return cut || (tight && !REFUSED_OBJECT.test(line)) ? line : ` ${line}`;
  });
  return joined.join("").trim();
}

function withoutBorders(stamped: string): string {
  const line = stamped.replace(COLLECTOR_STAMP, "");
  let end = line.length;
  while (end > 0 && RIGHT_BORDER.includes(line.charAt(end - 1))) end -= 1;
  const start = LEFT_BORDER.exec(line.slice(0, 400))?.[0].length ?? 0;
  return line.slice(start, end);
}
