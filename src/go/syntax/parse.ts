// The parser's entry points. They never throw: what does not parse is left out and noted.
import type { Block, FileHeader, FuncDecl, Import, SyntaxFile, SyntaxProblem } from "./ast.ts";
import { parseIdent, parseString } from "./expressions.ts";
import { ParseFailure, Scanner } from "./scanner.ts";
import { parseGroup, parseSpecs } from "./specs.ts";
import { parseBlock } from "./statements.ts";
import { parseParameters, parseSignature } from "./types.ts";

/** A file is given up after this many broken declarations, since each may cost a scan to its end. */
const MAX_ERRORS = 50;

const DECLARATION_LINE = /^(?:func|type|var|const|import)\b/gm;

/** Reads the package clause and the imports. The package's name is empty if the text is not Go. */
export function parseHeader(text: string): FileHeader {
  const { packageName, imports, packageStart } = parse(text, true);
  return { packageName, imports, packageStart };
}

export function parseFile(text: string): SyntaxFile {
  return parse(text, false);
}

function parse(text: string, headerOnly: boolean): SyntaxFile {
  const file: SyntaxFile = { packageName: "", imports: [], packageStart: 0, declarations: [], errors: [] };
  let offset: number | undefined = 0;
  while (offset !== undefined) {
    if (file.errors.length >= MAX_ERRORS) {
      file.errors.push({ offset, message: `after ${MAX_ERRORS} syntax errors, the rest of the file was not read` });
      break;
    }
    const s: Scanner = new Scanner(text, offset);
    let declarationStart: number = offset;
    try {
      s.next();
      if (offset === 0) parsePackageClause(s, file);
      while (headerOnly ? s.at("import") : !s.at("end of file")) {
        declarationStart = s.start;
        parseDeclaration(s, file);
        s.expect(";");
      }
      break;
    } catch (failure) {
      const problem = note(failure, file.errors);
      DECLARATION_LINE.lastIndex = Math.max(problem.offset, declarationStart + 1);
      offset = file.packageName === "" ? undefined : DECLARATION_LINE.exec(text)?.index;
    }
  }
  return file;
}

function note(failure: unknown, errors: SyntaxProblem[]): SyntaxProblem {
  if (!(failure instanceof ParseFailure)) throw failure;
  errors.push({ offset: failure.offset, message: failure.message });
  return failure;
}

function parsePackageClause(s: Scanner, file: SyntaxFile): void {
  file.packageStart = s.start;
  s.expect("package");
  file.packageName = parseIdent(s).name;
  s.expect(";");
}

function parseDeclaration(s: Scanner, file: SyntaxFile): void {
  if (s.at("func")) file.declarations.push(parseFunction(s, file.errors));
  else if (s.at("import")) parseGroup(s, () => file.imports.push(parseImport(s)));
  else if (s.at("var") || s.at("const") || s.at("type")) parseSpecs(s, file.declarations);
  else s.fail("a declaration");
}

function parseImport(s: Scanner): Import {
  const start = s.start;
  const alias = s.at("name") || s.at(".") ? s.spelling() : undefined;
  if (alias) s.next();
  const path = parseString(s);
  return { start, end: s.previousEnd, alias, path };
}

function parseFunction(s: Scanner, errors: SyntaxProblem[]): FuncDecl {
  const start = s.start;
  s.next();
  const receiver = s.at("(") ? parseParameters(s, "(", ")")[0] : undefined;
  const name = parseIdent(s);
  const typeParams = s.at("[") ? parseParameters(s, "[", "]") : [];
  const type = parseSignature(s, s.start);
  const body = lazyBody(s.text, s.at("{") ? s.start : undefined, errors);
  if (s.at("{")) s.skipBlock();
  return { kind: "FuncDecl", start, end: s.previousEnd, name, receiver, typeParams, type, body };
}

function lazyBody(text: string, start: number | undefined, errors: SyntaxProblem[]): () => Block | undefined {
  let pending = start;
  let body: Block | undefined;
  return () => {
    if (pending === undefined) return body;
    const s = new Scanner(text, pending);
    pending = undefined;
    try {
      s.next();
      body = parseBlock(s);
    } catch (failure) {
      note(failure, errors);
    }
    return body;
  };
}
