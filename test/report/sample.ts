import * as fc from "fast-check";

/** A report with every optional part filled in. `say` supplies each piece of text that a repository could control. */
export function sampleReport(say = (text: string) => text) {
  const location = { file: say("main.go"), line: 3, column: 12, endColumn: 18 };
  const subject = { kind: "ServiceAccount", name: say("operator"), namespace: say("operators") };
  const permission = { group: say("apps"), resource: say("deployments"), verb: say("watch") };
  const chain = [
    { file: say("cmd/main.go"), line: 134, function: say("main") },
    { ...location, function: say("(*Reconciler).Reconcile") },
  ];
  const finding = {
    rule: "missing-permission",
    category: "permission",
    severity: "error",
    message: say("operator may not watch deployments.apps"),
    installs: [
      { path: say("chart"), subject },
      { path: say("chart"), variant: say("a=1"), subject },
      { path: say("other"), variant: say("b=2"), subject },
    ],
    permissions: [permission],
    location,
    reason: say("the client reads from a cache"),
    chain,
    condition: say("only with --sync"),
    related: [
      { file: say("role.yaml"), line: 7, message: `granted ${say("get, list")}` },
      { file: say("other.go"), line: 9, message: say("needs it too") },
    ],
    sequence: [say("first this"), say("then that")],
    impact: say("stale reads"),
    remedy: say("add watch"),
  };
  const report = {
    findings: [finding, { ...finding, rule: "unused-grant", category: "excess", severity: "note" }],
    coverage: { calls: 5, resolved: 4 },
    accepted: 1,
    checked: {
      installs: [
        {
          path: say("chart"),
          kind: "helm",
          namespace: say("operators"),
          variants: [say("a=1")],
          assumptions: [say("A placeholder stands for token.")],
        },
      ],
      links: [
        { install: say("chart"), container: say("manager"), subject, program: say("cmd"), evidence: [say("image")] },
        { install: say("chart"), container: say("proxy"), subject, evidence: [] },
      ],
      programs: [say("cmd")],
    },
  };
  const need = {
    ...permission,
    scope: { kind: "namespace", name: say("operators") },
    cause: "call",
    reason: say("it lists"),
    location,
    chain,
    gate: { state: "unsure", settings: [say("--sync")] },
    doubt: say("tolerated"),
  };
  const grants = [{ role: say("Role r"), namespace: say("operators"), names: [say("one")], locate: () => location }];
  const cells = [{ ...permission, state: "missing", needs: [need], grants }];
  return { report, matrices: [{ install: say("chart"), subject, programs: [say("cmd")], cells, unresolved: [] }] };
}

const PIECES = [
  ...["\u001b[2J", "\u009b31m", "\u202e", "\u2028", "\n", "\r", "\0", "\t", " ", "word"],
  ...["<script>alert(1)</script>", "</template>", "<img src=x onerror=alert(1)>", '"', "'", "&amp;", "<!--"],
  ...[
    "```",
    "`",
    "|",
    "[a](http://example.test)",
    "www.example.test",
    "# ",
    "- ",
    "1. ",
    "**",
    "_",
    "~~",
    "\\",
    "@team",
  ],
  ...["::error ", "%0A", ",", ":", "$(id)", ";", "{0}", "---", "*a", "&a", "!", "=", "{{ .Values }}"],
];

/** Text that would break out of one format or another. */
export const hostileText = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((p) => p.join(""));

export const seeded = { seed: 7, numRuns: 150 };

/** What a terminal would act on. */
export const CONTROL = /(?!\n)[\p{Cc}\p{Zl}\p{Bidi_Control}]/u;
