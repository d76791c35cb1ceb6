import { posix } from "node:path";
import { parse } from "shell-quote";
import { type Launch, PLACEHOLDER, UNKNOWN } from "./invocation.ts";

/** A program that a container starts. */
export interface CommandLine {
  /** The file's name, without its folder. Absent when the image's entrypoint decides. */
  executable?: string;
  args: string[];
}

const SHELL = /^(ba|a|da|z)?sh$/;
/** These run the command that follows their own options. */
const WRAPPER = /^(exec|env|nohup|tini|tini-static|dumb-init|catatonit|go-runner)$/;

/** The commands that a container runs: one, or those of a shell script. */
export function commandLinesOf({ command, args, env }: Pick<Launch, "command" | "args" | "env">): CommandLine[] {
  // An image with no entrypoint takes its command from `args`.
  const startsItself = command.length > 0 || /^\.?\//.test(args[0] ?? "") || SHELL.test(args[0] ?? "");
  if (!startsItself) return [{ args }];
  const line = unwrapped([...command, ...args]);
  const option = line.args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  if (!SHELL.test(line.executable ?? "") || option < 0) return [line];
  const [script = "", , ...rest] = line.args.slice(option + 1).filter((word) => word !== "--");
  const variable = (name: string): string => (Object.hasOwn(env, name) ? env[name] : undefined) ?? UNKNOWN;
  return shellCommands(
    script.replace(/"?\$@"?/, () => rest.join(" ")),
    variable,
  ).map(unwrapped);
}

/** The words of each simple command of a script. A line that cannot be split is passed over. */
export function shellCommands(script: string, variable: (name: string) => string): string[][] {
  return script
    .replace(/\\\r?\n/g, " ")
    .split(/\r?\n/)
    .flatMap((line) => {
      const commands: string[][] = [[]];
      try {
        for (const token of parse(line, variable)) {
          if (typeof token === "string") commands.at(-1)?.push(token);
          else if ("pattern" in token) commands.at(-1)?.push(token.pattern);
          else commands.push([]);
        }
      } catch {
        return [];
      }
      return commands.filter((words) => words.length > 0);
    });
}

function unwrapped(words: string[]): CommandLine {
  const start = words.findIndex((word) => !WRAPPER.test(posix.basename(word)) && !/^-|^\w+=/.test(word));
  const executable = posix.basename(words[start] ?? "");
  // A start-up script is taken to pass its arguments on to the image's program.
  const isOpaque =
    start < 0 || PLACEHOLDER.test(executable) || /^(docker-)?(entrypoint|start|run)\.sh$/.test(executable);
  return { ...(isOpaque ? {} : { executable }), args: words.slice(start + 1) };
}

/** Arguments as an invocation holds them. A flag whose value is not known keeps its name. */
export function knownArguments(args: string[], namespace: string): (string | null)[] {
  return args.flatMap((word) => {
    if (!PLACEHOLDER.test(word.replace(namespace, ""))) return [word];
    const flag = /^(--?[\w.-]+)=/.exec(word)?.[1];
    return flag && !PLACEHOLDER.test(flag) ? [flag, null] : [null];
  });
}
