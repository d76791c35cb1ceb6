// Who holds what under some objects, worked out apart from rbacheck's own authorizer so that it can judge `fix`.

/** Each permission that the bindings give, spelt out. An absent `namespace` or `name` means any. */
export function holdings(objects) {
  const rulesOf = ({ roleRef, metadata }) =>
    objects
      .filter(({ kind, metadata: { name } }) => kind === roleRef?.kind && name === roleRef.name)
      .filter((role) => role.kind === "ClusterRole" || role.metadata.namespace === metadata.namespace)
      .flatMap((role) => [role, ...objects.filter((other) => aggregates(role, other))])
      .flatMap((role) => role.rules ?? []);
  return objects
    .filter(({ kind }) => kind === "RoleBinding" || kind === "ClusterRoleBinding")
    .flatMap((binding) => {
      const namespace = binding.kind === "RoleBinding" ? binding.metadata.namespace : undefined;
      const cells = rulesOf(binding).flatMap(cellsOf);
      return (binding.subjects ?? []).flatMap(({ name }) =>
        cells.map((cell) => ({ ...cell, subject: name, namespace })),
      );
    });
}

function aggregates({ aggregationRule }, { kind, metadata }) {
  const matches = ({ matchLabels = {} }) =>
    Object.entries(matchLabels).every(([key, value]) => metadata.labels?.[key] === value);
  return kind === "ClusterRole" && aggregationRule?.clusterRoleSelectors?.some(matches);
}

function cellsOf({ apiGroups, resources, verbs, resourceNames }) {
  const names = resourceNames?.length ? resourceNames : [undefined];
  return (apiGroups ?? []).flatMap((group) =>
    (resources ?? []).flatMap((resource) =>
      (verbs ?? []).flatMap((verb) => names.map((name) => ({ group, resource, verb, name }))),
    ),
  );
}

/** The holdings of `some` that none of `others` includes. */
export function beyond(some, others) {
  const includes = (wide, narrow) =>
    wide.subject === narrow.subject &&
    ["group", "resource", "verb"].every((field) => wide[field] === "*" || wide[field] === narrow[field]) &&
    ["namespace", "name"].every((field) => wide[field] === undefined || wide[field] === narrow[field]);
  return some.filter((narrow) => !others.some((wide) => includes(wide, narrow)));
}

/** What some findings say is lacking or spare, as holdings. */
export function reportedIn(findings) {
  return findings
    .flatMap(({ installs }) => installs)
    .flatMap(({ subject, grants = [] }) => grants.map((grant) => ({ ...grant, subject: subject?.name })));
}
