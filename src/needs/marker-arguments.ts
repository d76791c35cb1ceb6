const ARGUMENT = /\s*(\w+)\s*=\s*(\{[^}]*\}|(?:"[^"]*"|`[^`]*`|[^,"`]+){0,1000})\s*,?/gy;
const ITEM = /"[^"]*"|`[^`]*`|[^;,{}"`\s][^;,{}]*/g;

/** Reads `name=a;b,other={"c","d"}` as controller-gen does. An empty value is a list of one empty string. */
export function markerArguments(text: string): Map<string, string[]> {
  const values = new Map<string, string[]>();
  for (const [, name = "", value = ""] of text.matchAll(ARGUMENT)) {
    const items = (value.match(ITEM) ?? []).map((item) => (/^["`]/.test(item) ? item.slice(1, -1) : item.trim()));
    values.set(name, /^(;|\s*$)/.test(value) ? ["", ...items] : items);
  }
  return values;
}
