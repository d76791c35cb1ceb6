// A worker that is always started may still wait for ever, if settings keep everything from being sent to it.
import type { Expr } from "../syntax/ast.ts";
import { isChannel, typeKey } from "../types/type.ts";
import { isSame } from "./aliases.ts";
import { runs } from "./conditions.ts";
import type { Flow } from "./flow.ts";
import type { Frame } from "./frame.ts";
import { isNil, isOpaque, type Value } from "./value.ts";
import { ALWAYS, and, bySettingsOnly, chosenBy, NO, SOMETIMES, some, type Verdict, verdict } from "./verdict.ts";

/** Whether a wait for a channel ends. Closing it ends that of a `select`, but makes no round of a loop. */
export function receives(flow: Flow, channel: Expr, frame: Frame, wakesOnClose: boolean): Verdict {
  // What a library hands out, as `ctx.Done()` does, has no declared type and is not worth tracing.
  if (!isChannel(flow.checker.typeOf(channel, frame.func))) return SOMETIMES;
  const outcome = some(flow.values(channel, frame), (value) =>
    isNil(value) ? verdict(NO, value.taint.settings) : and(chosenBy(value.taint), isFed(flow, value, wakesOnClose)),
  );
  return and(SOMETIMES, bySettingsOnly(outcome));
}

function isFed(flow: Flow, channel: Value, wakesOnClose: boolean): Verdict {
  if (channel.kind !== "instance") return ALWAYS;
  const { sends, closes } = flow.graph;
  const key = typeKey(channel.type);
  const mayBeIt = (value: Value): boolean => isOpaque(value) || isSame(value, channel);
  const senders = [...sends.get(key), ...(wakesOnClose ? closes.get(key) : [])].filter((site) =>
    flow.valuesAt(site).some(mayBeIt),
  );
  return senders.length > 0 ? some(senders, (site) => runs(flow, site)) : ALWAYS;
}
