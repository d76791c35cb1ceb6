import type { Memo } from "../flow/memo.ts";
import { constant, onlyString, unknown, unknownSetting, type Value } from "../flow/value.ts";

/** How a process is started. Null stands for something that is set but not known. */
export interface Launch {
  args: (string | null)[];
  env: Record<string, string | null>;
  /** More variables may be set. */
  openEnv: boolean;
  files: Record<string, string>;
}

/** The words given to a flag: none if it is absent, "" alone for a bare flag, and null for one that is not known. */
export interface FlagUse {
  attached: string | undefined;
  /** The next argument, which is the value unless the flag is a switch. */
  next: string | null | undefined;
}

/** The flags, environment and files of the process that is being analysed. */
export class Settings {
  private launch: Launch | undefined;
  /** With this set, flags and variables are all unknown, which shows what any configuration could do. */
  private open = true;
  private doubted: string | undefined;
  /** For each setting that was read: how to read it, and what it last was. */
  private readonly readers = new Map<
    string,
    { read: (launch: Launch | undefined, open: boolean) => unknown; last: string }
  >();

  constructor(private readonly memo: Memo) {}

  /** `doubted` is one setting, as findings name it, to treat as open. */
  use(launch: Launch | undefined, open: boolean, doubted?: string): void {
    this.launch = launch;
    this.open = open || !launch;
    this.doubted = doubted;
    this.memo.invalidate((key) => {
      const reader = this.readers.get(key);
      const now = fingerprint(reader?.read(this.launch, this.isOpen(key)));
      const hasChanged = now !== reader?.last;
      if (reader) reader.last = now;
      return hasChanged;
    });
  }

  get isAllOpen(): boolean {
    return this.open;
  }

  private isOpen(key: string): boolean {
    return this.open || key.split(",", 1)[0] === this.doubted;
  }

  /** Tells whether another launch agrees with the current one on every setting that has been read so far. */
  likeness(): (launch: Launch | undefined, open: boolean) => boolean {
    const wasOpen = this.open;
    const readings = [...this.readers.values()].map((reader) => ({ ...reader }));
    return (launch, open) =>
      (open || !launch) === wasOpen && readings.every(({ read, last }) => fingerprint(read(launch, wasOpen)) === last);
  }

  /** Reads something of the launch, and notes that the answers being worked out depend on it. */
  track<T>(key: string, read: (launch: Launch | undefined, open: boolean) => T): T {
    const current = (): T => read(this.launch, this.isOpen(key));
    if (!this.readers.has(key)) this.readers.set(key, { read, last: fingerprint(current()) });
    this.memo.read(key);
    return current();
  }

  /** Each use of a flag under any of its names, or nothing if that is not known. */
  flag(names: string[]): FlagUse[] | undefined {
    return this.track(`--${names.join()}`, (launch, open) => (launch && !open ? usesOf(names, launch) : undefined));
  }

  /** Whether the launch has this flag, even if all settings are taken as open. */
  isGiven(names: string[]): boolean {
    return this.track(`given ${names.join()}`, (launch) => launch !== undefined && usesOf(names, launch).length > 0);
  }

  /** A variable's text, undefined if it is not set, and null if that is not known. */
  variable(name: string): string | null | undefined {
    return this.track(`$${name}`, (launch, open) => {
      if (!launch || open) return null;
      const isSet = Object.hasOwn(launch.env, name);
      return isSet
        ? launch.env[name]
        : launch.openEnv || name.startsWith("KUBERNETES_SERVICE_") || name === "HOSTNAME"
          ? null
          : undefined;
    });
  }

  /** The variable whose name spells a flag's, such as `APP_LEADER_ELECT`, which many libraries bind unseen. */
  variableFor(flag: string): string | undefined {
    const spelt = flag.toUpperCase().replace(/[-.]/g, "_");
    return this.track(`$*${spelt}`, (launch, open) =>
      Object.keys(open ? {} : (launch?.env ?? {})).find((name) => name === spelt || name.endsWith(`_${spelt}`)),
    );
  }

  /** What `os.LookupEnv` gives: the text, or whether it is set. */
  environment(name: Value, wantsPresence: boolean): Value[] {
    if (name.kind !== "constant") return [unknownSetting("the environment")];
    const setting = `$${name.value}`;
    const text = this.variable(String(name.value));
    if (text === null) return [unknownSetting(setting)];
    return [constant(wantsPresence ? text !== undefined : (text ?? ""), { settings: [setting], unsure: false })];
  }

  /** What `os.ReadFile` gives: the text, or the error. */
  file(paths: Value[], wantsError: boolean): Value[] {
    const path = onlyString(paths);
    const text = path === undefined ? undefined : this.track(`file ${path}`, (launch) => launch?.files[path]);
    return [text === undefined ? unknown() : constant(wantsError ? null : text)];
  }
}

const flagsIn = new WeakMap<Launch["args"], { name: string; use: FlagUse }[]>();

function usesOf(names: string[], { args }: Launch): FlagUse[] {
  const flags = flagsIn.getOrInsertComputed(args, () =>
    args.flatMap((arg, position) => {
      const [, name, attached] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg ?? "") ?? [];
      return name === undefined ? [] : { name, use: { attached, next: args[position + 1] } };
    }),
  );
  return flags.filter(({ name }) => names.includes(name)).map(({ use }) => use);
}

function fingerprint(reading: unknown): string {
  return JSON.stringify(reading) ?? "unset";
}
