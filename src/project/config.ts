import fs, { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { z } from "zod";
import type { FieldPath } from "../kube/object.ts";
import { InputError, messageOf } from "../model/error.ts";
import type { Location } from "../model/location.ts";
import type { configSchema } from "./config-schema.ts";

/** What rbacheck.yaml says. The fields are described in config-schema.ts. */
export type Settings = Required<Omit<z.infer<typeof configSchema>, "version">>;
export type LinkSetting = Settings["links"][number];
export type Acceptance = Settings["accepted"][number];

export interface Config extends Settings {
  /** Where the file is, or would be. */
  path: string;
  /** The line of a section, such as `["links"]`, or of one of its entries, such as `["links", 2]`. */
  locate(path: FieldPath): Location;
}

const NO_SETTINGS: Settings = { installs: [], links: [], needs: [], rules: {}, accepted: [] };

/** Reads the file that was named, or else the repository's own. Without one, every section is empty. */
export async function loadConfig(dir: string, named?: string): Promise<Config> {
  const path = resolve(named ?? ownConfigPath(dir));
  const file = relative(dir, path).split(sep).join("/");
  if (named === undefined && !existsSync(path)) return { ...NO_SETTINGS, path, locate: () => ({ file, line: 1 }) };

  const bytes = await fs.promises.readFile(path).catch((error: unknown) => {
    throw new InputError(`cannot read the configuration: ${messageOf(error)}`);
  });
  // Loaded here so that a project with no file does not pay for zod.
  const { parseConfig } = await import("./config-parse.ts");
  const { settings, locate } = parseConfig(new TextDecoder().decode(bytes), file);
  return { ...NO_SETTINGS, ...settings, path, locate };
}

function ownConfigPath(dir: string): string {
  return [join(dir, "rbacheck.yaml"), join(dir, "rbacheck.yml")].find(existsSync) ?? join(dir, "rbacheck.yaml");
}
