// Go's durations, in nanoseconds. A period of zero is a usual way to switch a loop off.
const UNITS = [
  { name: "Nanosecond", suffix: "ns", size: 1 },
  { name: "Microsecond", suffix: "us", size: 1e3 },
  { name: "Millisecond", suffix: "ms", size: 1e6 },
  { name: "Second", suffix: "s", size: 1e9 },
  { name: "Minute", suffix: "m", size: 60e9 },
  { name: "Hour", suffix: "h", size: 3600e9 },
];
const PART = /(\d+(?:\.\d+)?)(ns|us|ms|s|m|h)/g;
const DURATION = new RegExp(`^-?(${PART.source})+$`);

/** The value of a constant of package `time`, such as `Second`. */
export function durationNamed(constant: string): number | undefined {
  return UNITS.find(({ name }) => name === constant)?.size;
}

/** What `time.ParseDuration` makes of a text such as `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  if (!DURATION.test(text)) return undefined;
  const sizes = [...text.matchAll(PART)].map(
    ([, amount, unit]) => Number(amount) * (UNITS.find(({ suffix }) => suffix === unit)?.size ?? 0),
  );
  return sizes.reduce((sum, size) => sum + size) * (text.startsWith("-") ? -1 : 1);
}
