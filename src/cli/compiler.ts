// Tunes V8 for a short run. It refuses saved bytecode once its flags have changed, so a command imports its chunks first.

function setFlag(flag: string): void {
  process.getBuiltinModule("node:v8").setFlagsFromString(flag);
}

/** Otherwise each pattern is compiled twice, first for an interpreter. */
export function compilePatternsOnce(): void {
  setFlag("--no-regexp-tier-up");
}

/** An analysis is over before most optimizing pays. Without these, compiling takes a third of the processor's time. */
export function tuneForAnalysis(): void {
  compilePatternsOnce();
  setFlag("--no-turbo-inlining");
  setFlag("--no-allocation-site-pretenuring");
  // Later versions of V8 do not have these flags, and complain of them.
  if (!process.versions.v8.startsWith("11.")) return;
  setFlag("--interrupt-budget=150000");
  setFlag("--interrupt-budget-factor-for-feedback-allocation=2");
}
