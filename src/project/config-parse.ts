import { loadAll, YAMLException } from "js-yaml";
import type { z } from "zod";
import { type FieldPath, isRecord, valueAt } from "../kube/object.ts";
import { InputError, messageOf } from "../model/error.ts";
import type { Location } from "../model/location.ts";
import { outline } from "./config-outline.ts";
import { configSchema } from "./config-schema.ts";

/** Far more than anyone writes. Few enough that they cannot multiply into a huge document. */
const MAX_ALIASES = 1000;

interface ParsedConfig {
  settings: Omit<z.infer<typeof configSchema>, "version">;
  locate(path: FieldPath): Location;
}

/** Parses the text of rbacheck.yaml, or says what is wrong with it and where. */
export function parseConfig(text: string, file: string): ParsedConfig {
  const document = readDocument(text, file);
  const sections = outline(text);
  const locate = ([key, entry]: FieldPath): Location => {
    const section = sections.get(String(key));
    const offset = section?.entries.get(entry ?? "") ?? section?.start ?? 0;
    return { file, line: text.slice(0, Math.max(offset, 0)).split("\n").length };
  };

  const result = configSchema.safeParse(document);
  if (result.success) {
    const { version: _, ...settings } = result.data;
    return { settings, locate };
  }
  const faults = result.error.issues.map((issue) => {
    const path = issue.path as FieldPath;
    const { line } = locate(issue.code === "unrecognized_keys" ? [...path, ...issue.keys] : path);
    return `${file}:${line}: ${describeIssue(issue, valueAt(document, ...path))}`;
  });
  throw new InputError(faults.join("\n"));
}

function readDocument(text: string, file: string): unknown {
  let documents: unknown[];
  try {
    documents = loadAll(text, { maxAliases: MAX_ALIASES }).filter((document) => document != null);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw new InputError(`${file}: ${messageOf(error)}`);
    throw new InputError(`${file}:${(error.mark?.line ?? 0) + 1}: not valid YAML: ${error.reason}`);
  }
  if (documents.length > 1) throw new InputError(`${file} holds ${documents.length} YAML documents; keep one`);
  const [document = { version: 1 }] = documents;
  if (!isRecord(document)) throw new InputError(`${file} must be a YAML mapping that starts with "version: 1"`);
  // A section whose entries were all deleted or commented out is simply empty.
  return Object.fromEntries(Object.entries(document).filter(([, value]) => value !== null));
}

function describeIssue(issue: z.core.$ZodIssue, value: unknown): string {
  const field = issue.path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`))
    .join("")
    .slice(1);
  if (field === "version") {
    return value === undefined ? 'add the line "version: 1"' : "this rbacheck reads only version 1 of the format";
  }
  if (issue.code === "unrecognized_keys") {
    const unknown = issue.keys.map((key) => JSON.stringify(key)).join(", ");
    return `unknown key ${unknown}${field && ` in ${field}`}; the keys are ${keysAt(issue.path).join(", ")}`;
  }
  if (value === undefined) return `${field} is required`;
  if (issue.code === "invalid_value") return `${field} must be one of ${issue.values.join(", ")}`;
  const hint = typeof value === "number" ? " (put it in quotes)" : "";
  return `${field}: ${issue.message.replace("Invalid input: ", "")}${hint}`;
}

/** The keys that the schema allows in the mapping at a path. */
function keysAt(path: PropertyKey[]): string[] {
  const steps = path.flatMap((step) => (typeof step === "number" ? ["items"] : ["properties", String(step)]));
  return Object.keys(valueAt(configSchema.toJSONSchema(), ...steps, "properties") ?? {});
}
