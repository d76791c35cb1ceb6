// Which files `go build` takes for linux/amd64 with no custom tags, and the plug-ins that such tags add.

const SYSTEMS =
  "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos";
const ARCHITECTURES =
  "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le " +
  "ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";
const systems = new Set(SYSTEMS.split(" "));
const architectures = new Set(ARCHITECTURES.split(" "));

/** Longer than any real constraint, and short enough that its parentheses cannot overflow the stack. */
const MAX_CONSTRAINT_TOKENS = 1000;

function isSet(tag: string): boolean {
  return /^(linux|amd64|amd64\.v1|unix|gc|cgo|go1\.\d+)$/.test(tag);
}

export function isBuiltName(path: string): boolean {
  if (!path.endsWith(".go") || path.endsWith("_test.go")) return false;
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (name[0] === "_" || name[0] === ".") return false;
  const [last = "", before = ""] = name.slice(0, name.indexOf(".")).split("_").slice(1).reverse();
  if (architectures.has(last)) return isSet(last) && (!systems.has(before) || isSet(before));
  return !systems.has(last) || isSet(last);
}

/** Judges a file by the text above its package clause, which ends at `packageStart`. */
export function meetsConstraints(text: string, packageStart: number): boolean {
  const preamble = text.slice(0, packageStart);
  if (!preamble.includes("build")) return true;
  const lines = preamble.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, (comment) => (comment[1] === "/" ? comment : ""));
  const expression = /^[ \t]*\/\/go:build[ \t](.*)/m.exec(lines)?.[1];
  if (expression !== undefined)
    return evaluate(expression, isSet) || (onlyRegisters(text) && evaluate(expression, isPlugIn));
  return [...lines.matchAll(/^[ \t]*\/\/[ \t]*\+build[ \t](.*)/gm)].every(([, options = ""]) =>
    evaluate(options.trim().replaceAll(",", "&&").replace(/\s+/g, "||"), isSet),
  );
}

/** A file with nothing but `init` adds a provider or a driver. Published images are built with those tags. */
function onlyRegisters(text: string): boolean {
  return /^func init\(/m.test(text) && !/^(func (?!init\()|type |var |const )/m.test(text);
}

function isPlugIn(tag: string): boolean {
  const isForDevelopers = /test|e2e|integration|tool|ignore|debug|dev|mock|fake|prof|race|gen|cover/.test(tag);
  return isSet(tag) || !(isForDevelopers || systems.has(tag) || architectures.has(tag));
}

function evaluate(expression: string, isOn: (tag: string) => boolean): boolean {
  const tokens = (expression.match(/&&|\|\||[!()]|[\w.]+/g) ?? []).slice(0, MAX_CONSTRAINT_TOKENS);
  let at = 0;
  const series = (operator: string, operand: () => boolean): boolean[] => {
    const values = [operand()];
    while (tokens[at] === operator) {
      at++;
      values.push(operand());
    }
    return values;
  };
  const either = (): boolean => series("||", () => series("&&", single).every(Boolean)).some(Boolean);
  const single = (): boolean => {
    const token = tokens[at++] ?? "";
    if (token === "!") return !single();
    if (token !== "(") return isOn(token);
    const value = either();
    at++;
    return value;
  };
  return either();
}
