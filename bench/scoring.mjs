// When a report counts as catching a bug of the corpus.

export const permissionKey = ({ verb, group, resource }) => `${verb} ${resource}${group ? `.${group}` : ""}`;

/** What there is to name: the missing permissions or, for a teardown bug, the file at fault. */
export const targetsOf = (bug) => (bug.kind === "teardown" ? [bug.site.split(":")[0]] : bug.missing.map(permissionKey));

/** The bug's targets that some error or warning names. */
export function namedTargets(bug, findings) {
  const names = bug.kind === "teardown" ? teardownFiles : (finding) => missingPermissions(bug, finding);
  const named = new Set(findings.filter(({ severity }) => severity !== "note").flatMap(names));
  return targetsOf(bug).filter((target) => named.has(target));
}

function teardownFiles({ category, location, related }) {
  return category === "teardown" ? [location, ...related].map(({ file }) => file) : [];
}

function missingPermissions(bug, { category, installs, permissions }) {
  if (category !== "permission" && category !== "install") return [];
  // Kustomize adds a prefix to names, and embedded YAML is listed by its folder.
  const concernsBug = installs.some(
    ({ path, variant, subject }) =>
      variant === undefined && `${path}/`.startsWith(`${bug.install.path}/`) && subject?.name.endsWith(bug.subject),
  );
  return concernsBug ? permissions.map(permissionKey) : [];
}
