import { permissionName } from "../kube/request.ts";
import type { Finding } from "./finding.ts";

/** What a finding is about, in terms that stay the same when lines move. */
export interface FindingKey {
  rule: string;
  permissions?: string[];
  installs?: string[];
  subjects?: string[];
  file?: string;
  message?: string;
}

export function keyOf({ rule, category, permissions, installs, location, message }: Finding): FindingKey {
  // A permission is the same gap from whichever file it is asked for. Other faults belong to their file.
  const byPermission = permissions.length > 0 && category !== "install" && category !== "teardown";
  return {
    rule,
    permissions: sortedSet(permissions.map(permissionName)),
    installs: sortedSet(installs.map(({ path }) => path)),
    subjects: sortedSet(installs.flatMap(({ subject }) => subject?.name ?? [])),
    file: byPermission ? undefined : location.file,
    message: byPermission ? undefined : withoutLines(message),
  };
}

/** A message that cites `main.go:12` must not change its key when that line moves. */
export function withoutLines(message: string): string {
  return message.replace(/(\.\w+):\d+/g, "$1");
}

function sortedSet(items: string[]): string[] | undefined {
  return items.length > 0 ? [...new Set(items)].sort() : undefined;
}

/** A finding split into one key for each install, identity and permission, since findings merge and part over time. */
export function partsOf(finding: Finding): FindingKey[] {
  const installs = finding.installs.length > 0 ? finding.installs.map((install) => [install]) : [[]];
  const permissions = finding.permissions.length > 0 ? finding.permissions.map((permission) => [permission]) : [[]];
  return installs.flatMap((install) =>
    permissions.map((permission) => keyOf({ ...finding, installs: install, permissions: permission })),
  );
}
