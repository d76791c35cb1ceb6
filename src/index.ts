export { InputError } from "./model/error.ts";
export type { CheckReport, Finding } from "./model/finding.ts";
