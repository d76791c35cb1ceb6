/** One question may take this many steps and nest this deep. Past that, what is left of it is unknown. */
const MOST_STEPS = 20_000;
const MOST_DEPTH = 260;
/** All that one brief look sets off, however it nests, may take this many. */
const MOST_STEPS_BRIEFLY = 2_500;
const SETTING_BITS = 30;
/** What an answer leans on when it stands alone. It is deeper than any entry, and unlike infinity needs no box. */
const NOTHING = 1_000_000;

interface Remembered {
  result: unknown;
  /** Its place on the stack while it is being worked out, else -1. */
  running: number;
  /** The lowest unfinished entry that it leaned on, which makes it good only until that one is done. */
  leansOn: number;
  settings: number;
  epoch: number;
}

interface Question {
  /** Its place on the stack. */
  base: number;
  stepsLeft: number;
  cut: boolean;
}

export type Table = Map<unknown, Remembered>;

/** What to answer when a question depends on itself, and when its budget has run out. */
export interface Fallbacks<T> {
  cycle: T;
  cut: T;
}

/**
 * Remembers answers, ends cycles and bounds the work. Each answer knows which settings it read, so that
 * another container's arguments cost only the answers that they change.
 */
export class Memo {
  private depth = 0;
  private leansOn = NOTHING;
  private readonly provisional: Remembered[] = [];
  private question: Question = { base: 0, stepsLeft: MOST_STEPS, cut: false };
  /** The outermost brief look, while there is one. */
  private look: Question | undefined;
  private settings = 0;
  private epoch = 0;
  private readonly bits = new Map<string, number>();
  /** For each past epoch, the settings that have changed since. */
  private changedSince: number[] = [0];

  /** `patience` multiplies the steps that a brief look may take itself. What it sets off gets no more. */
  constructor(private readonly patience: number) {}

  get<T>(table: Table, key: unknown, fallbacks: Fallbacks<T>, compute: () => T): T {
    const known = table.get(key);
    if (known && known.running >= 0) {
      this.leansOn = Math.min(this.leansOn, known.running);
      return fallbacks.cycle;
    }
    if (known && known.epoch >= 0 && (known.settings & (this.changedSince[known.epoch] ?? 0)) === 0) {
      this.leansOn = Math.min(this.leansOn, known.leansOn);
      this.settings |= known.settings;
      return known.result as T;
    }
    const { look } = this;
    const question = look && --look.stepsLeft < 0 ? look : this.question;
    if (--question.stepsLeft < 0 || this.depth > MOST_DEPTH) {
      question.cut = true;
      this.leansOn = Math.min(this.leansOn, question.base);
      return fallbacks.cut;
    }
    return this.run(table, key, compute);
  }

  /** Like `get`, with a budget of its own. */
  ask<T>(table: Table, key: unknown, fallbacks: Fallbacks<T>, compute: () => T): T {
    const outer = this.question;
    this.question = { base: this.depth, stepsLeft: MOST_STEPS, cut: false };
    const result = this.get(table, key, fallbacks, compute);
    this.question = outer;
    return result;
  }

  /**
   * Works out a part of a question in a few steps, and settles for whatever that gives. `isFinal` tells the results
   * that are safe to keep even though they were reached inside a cycle.
   */
  briefly<T>(steps: number, compute: () => T, isFinal?: (result: T) => boolean): T {
    const outer = this.question;
    const allowed = steps * this.patience;
    const own: Question = { base: this.depth - 1, stepsLeft: allowed, cut: false };
    const isOutermost = !this.look;
    const look = this.look ?? { ...own, stepsLeft: MOST_STEPS_BRIEFLY + allowed - steps };
    this.question = own;
    this.look = look;
    const result = compute();
    this.question = outer;
    outer.stepsLeft -= allowed - own.stepsLeft;
    if (isOutermost) this.look = undefined;
    if (isFinal?.(result) && (isOutermost || !look.cut)) this.leansOn = NOTHING;
    return result;
  }

  private run<T>(table: Table, key: unknown, compute: () => T): T {
    const { leansOn, settings, depth } = this;
    const mark = this.provisional.length;
    const entry: Remembered = { result: undefined, running: depth, leansOn: 0, settings: 0, epoch: this.epoch };
    table.set(key, entry);
    this.depth++;
    this.leansOn = NOTHING;
    this.settings = 0;
    const result = compute();
    this.depth--;
    if (this.leansOn < depth) this.provisional.push(entry);
    else {
      this.leansOn = NOTHING;
      while (this.provisional.length > mark) (this.provisional.pop() as Remembered).epoch = -1;
    }
    entry.result = result;
    entry.running = -1;
    entry.leansOn = this.leansOn;
    entry.settings = this.settings;
    this.leansOn = Math.min(leansOn, this.leansOn);
    this.settings |= settings;
    return result;
  }

  /** Whether the question at hand has run out of steps or depth. */
  get isCutShort(): boolean {
    return this.question.cut;
  }

  spend(steps: number): void {
    this.question.stepsLeft -= steps;
  }

  /** Notes that the answers being worked out depend on a setting. */
  read(setting: string): void {
    const bit = this.bits.getOrInsertComputed(setting, () => 1 << (this.bits.size % SETTING_BITS));
    this.settings |= bit;
  }

  /** Forgets the answers that read a setting which has changed. */
  invalidate(hasChanged: (setting: string) => boolean): void {
    let changed = 0;
    for (const [setting, bit] of this.bits) if (hasChanged(setting)) changed |= bit;
    if (changed === 0) return;
    this.changedSince = [...this.changedSince.map((earlier) => earlier | changed), 0];
    this.epoch++;
  }
}
