import fs from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { InputError, messageOf } from "../model/error.ts";
import { print } from "./terminal.ts";

export interface OutputFlags<Format> {
  format: Format;
  write?: { format: Format; file: string }[];
}

/** `--write FORMAT=FILE`, by which one run serves a log, a summary and a scanner. */
export function writeOption(formats: readonly string[]): Option {
  return new Option(
    "--write <format=file>",
    "also write the report to a file, as in html=report.html; repeatable",
  ).argParser((value: string, earlier: object[] = []) => {
    const [, format = "", file] = /^(\w+)=(.+)/s.exec(value) ?? [];
    if (formats.includes(format)) return [...earlier, { format, file }];
    throw new InvalidArgumentError(`Write it as FORMAT=FILE, where FORMAT is one of ${formats.join(", ")}.`);
  });
}

/** Prints the report, and writes each file that was asked for. */
export async function deliver<Format>(
  flags: OutputFlags<Format>,
  render: (format: Format, toTerminal: boolean) => string,
): Promise<void> {
  print(render(flags.format, true));
  for (const { format, file } of flags.write ?? []) {
    await fs.promises.writeFile(file, render(format, false)).catch((error: unknown) => {
      throw new InputError(`cannot write ${file}: ${messageOf(error)}`);
    });
  }
}
