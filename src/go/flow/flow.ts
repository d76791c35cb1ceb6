import type { Settings } from "../settings/settings.ts";
import type { Call, Expr } from "../syntax/ast.ts";
import type { Checker } from "../types/checker.ts";
import type { StructField } from "../types/declared.ts";
import type { ForeignName, Func, Site } from "../types/symbols.ts";
import type { Type } from "../types/type.ts";
import { evaluate } from "./expressions.ts";
import { Frame } from "./frame.ts";
import type { Edge, Graph, Vertex } from "./graph.ts";
import type { Fallbacks, Memo, Table } from "./memo.ts";
import { distinct, type FuncValue, type Result, unknown, type Value } from "./value.ts";
import type { Verdict } from "./verdict.ts";

/** What the user of this folder knows about foreign code. */
export interface Models {
  /** The value of a foreign constant. */
  name(name: ForeignName): Value[] | undefined;
  /** The values of a foreign call, where a term would not do. */
  result(flow: Flow, term: Result): Value[] | undefined;
  /** The values of fields with these names, given the values that they are read from. */
  fields: Record<string, (flow: Flow, owners: Value[]) => Value[] | undefined>;
  /** Whether a value of unknown type has this one, if the library that gave it can tell. */
  hasType(flow: Flow, value: Value, type: Type): Verdict | undefined;
  /** The verdict on a call that could not be worked out, if by its looks it tests a setting. */
  switchAt(flow: Flow, call: Call, frame: Frame): Verdict | undefined;
  /** The name of the setting that a term of foreign code stands for, if by its looks it is one. */
  settingBehind(term: Value): string | undefined;
  /** Whether a field holds data from outside that may be anything, whatever the code writes to it. */
  isData(field: StructField): boolean;
  /** Matches the text of a function that may read a setting, however long it is. */
  readsSettings: RegExp;
  /** Matches the names of foreign getters that always give something. */
  neverNil: RegExp;
  /** Whether the values of a type come from outside. */
  isDataType(type: Type): boolean;
  /** Whether a field or method that a type has from foreign code holds such data. */
  isForeignData(owner: Type, name: string): boolean;
}

/** Which code is taken to run while values are worked out. */
export interface Reach {
  of(vertex: Vertex): Verdict;
  along(edge: Edge): Verdict;
}

/** What the evaluators of one program share. */
export interface Context {
  checker: Checker;
  graph: Graph;
  memo: Memo;
  settings: Settings;
  models: Models;
}

const VALUES: Fallbacks<Value[]> = { cycle: [], cut: [unknown()] };

/** Works out what an expression may hold, backwards from its use, when asked. */
export class Flow implements Context {
  readonly checker: Checker;
  readonly graph: Graph;
  readonly memo: Memo;
  readonly settings: Settings;
  readonly models: Models;
  /** Answers that belong to no frame. */
  readonly table: Table = new Map();
  private readonly frames = new Map<Func, Frame>();
  private readonly tables = new Map<object, Table>();
  private latest: Value[] = [];

  constructor(
    context: Context,
    readonly reach: Reach,
  ) {
    this.checker = context.checker;
    this.graph = context.graph;
    this.memo = context.memo;
    this.settings = context.settings;
    this.models = context.models;
  }

  /** The frame that stands for every run of a function. */
  frameOf(func: Func): Frame {
    let frame = this.frames.get(func);
    if (!frame) {
      frame = func.parent ? this.frameOf(func.parent).closure(func) : new Frame(func, undefined);
      this.frames.set(func, frame);
    }
    return frame;
  }

  /** The frame that stands for every call of a function value, with what it captured. */
  runOf({ func, outer }: FuncValue): Frame {
    return outer?.closure(func) ?? this.frameOf(func);
  }

  /** Answers about one value, or about something that is made of values. */
  tableOf(value: object): Table {
    let table = this.tables.get(value);
    if (!table) {
      table = new Map();
      this.tables.set(value, table);
    }
    return table;
  }

  values(expr: Expr | undefined, frame: Frame): Value[] {
    if (!expr) return [];
    if (expr.kind === "Literal") return evaluate(this, expr, frame);
    return this.remember(frame.memo, expr, () => evaluate(this, expr, frame));
  }

  valuesAt({ func, node }: Site<Expr>): Value[] {
    return this.values(node, this.frameOf(func));
  }

  remember(table: Table, key: unknown, compute: () => Value[]): Value[] {
    const values = this.memo.get(table, key, VALUES, () => {
      const found = compute();
      // Most answers only pass on the one before.
      return found === this.latest ? found : distinct(found);
    });
    this.latest = values;
    // Many alternatives make every later step that much more work.
    this.memo.spend(values.length >> 2);
    return values;
  }
}
