import type { Launch, Settings } from "./settings.ts";

/** Works something out once for all the launches that agree on every setting that matters. */
export function perLaunch<T>(settings: Settings, compute: () => T): (launch: Launch | undefined, open: boolean) => T {
  const results: { result: T; holdsFor: ReturnType<Settings["likeness"]> }[] = [];
  return (launch, open) => {
    const known = results.find(({ holdsFor }) => holdsFor(launch, open));
    if (known) return known.result;
    settings.use(launch, open);
    const result = compute();
    results.push({ result, holdsFor: settings.likeness() });
    return result;
  };
}
