// Times programs against one another.
import { cli, median, timed } from "../measure.mjs";

/** Makes Node write its peak memory, in kilobytes, to descriptor 3 as it exits. */
const REPORT_MEMORY = `--import=data:text/javascript,${encodeURIComponent(
  'import { writeSync } from "node:fs"; process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS)));',
)}`;

/** Runs a program that must succeed, since a failure may well be quick. */
export function succeed(program, args, { statuses = [0], ...options } = {}) {
  const result = timed(program, args, options);
  const crashed = result.status === 1 && !result.stdout;
  if (crashed || !statuses.includes(result.status)) {
    throw new Error(`${program} ${args.join(" ")} exited ${result.status}: ${result.error ?? result.stderr}`);
  }
  return result;
}

export const rbacheck = (args, options) => succeed(process.execPath, [cli, ...args], { statuses: [0, 1], ...options });
export const bareNode = () => succeed(process.execPath, ["-e", "0"]);

/** In megabytes, without Helm and Kustomize, which are processes of their own. */
export function peakMemory(args) {
  const options = { statuses: [0, 1], stdio: ["ignore", "pipe", "pipe", "pipe"] };
  return succeed(process.execPath, [REPORT_MEMORY, cli, ...args], options).output[3] / 1024;
}

/** Each contender's median seconds. They take turns, so that a busy spell slows all alike; round 0 only warms up. */
export async function contest(rounds, contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const { seconds } = await contender();
      if (round > 0) times[index].push(seconds);
    }
  }
  return times.map(median);
}
