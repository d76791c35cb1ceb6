// Tunes V8 for a short run. It refuses saved bytecode once its flags have changed, so a command imports its chunks first.

function setFlags(...flags: string[]): void {
  // Another version may lack one of the flags, and would complain of it.
  if (process.versions.v8.startsWith("14.")) process.getBuiltinModule("node:v8").setFlagsFromString(flags.join(" "));
}

/** Otherwise each pattern is compiled twice, first for an interpreter. */
export function compilePatternsOnce(): void {
  setFlags("--no-regexp-tier-up");
}

/** An analysis is over before most optimizing pays. A log may be long enough to need V8's last tier. */
export function tuneForAnalysis(readsLogs: boolean): void {
  compilePatternsOnce();
  setFlags("--no-allocation-site-pretenuring", "--invocation-count-for-maglev=800");
  if (!readsLogs) setFlags("--no-turbofan");
}

/** Nearly all that a log's reader makes is garbage at once. Left alone, V8 would still keep over 100 MB for it. */
export function keepHeapSmall(): void {
  setFlags("--semi-space-growth-factor=1", "--heap-growing-percent=30");
}
