// Settings that a library without a model keeps, as in `config.Get().Bool("pods")`. They are known by their looks.
import type { Value } from "../../go/flow/value.ts";
import { isModelled } from "../libraries/index.ts";
import { isStandard } from "../policy.ts";
import { lineage, pathOf } from "./terms.ts";

const KEEPS_SETTINGS = /config|setting|feature|flag|koanf/i;
/** The constants of an API group are no settings, even if the group is called `config`. */
const API_TYPES = /\/apis?\//;

/** The name of the setting that a value is, if it comes from such a library. */
export function foreignSetting(value: Value): string | undefined {
  const links = lineage(value).toReversed();
  const path = links[0]?.kind === "result" || links[0]?.kind === "foreign" ? pathOf(links[0]) : "";
  if (isStandard(path) || isModelled(path) || API_TYPES.test(path)) return undefined;
  const name = links
    .map((link) => (link.kind === "result" ? link.callee.name : "name" in link ? link.name : ""))
    .join(".");
  const last = path
    .replace(/\/v\d+$/, "")
    .split("/")
    .at(-1);
  if (!KEEPS_SETTINGS.test(`${last}.${name}`)) return undefined;
  const [key] = value.kind === "result" ? value.call.args : [];
  return `the setting ${key?.kind === "Literal" ? key.value : `${last}.${name}`}`;
}
