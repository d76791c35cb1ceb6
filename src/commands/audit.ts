import { userName } from "../kube/subject.ts";
import { type Activity, ActivityLog } from "../logs/audit/activity.ts";
import { compare, isControlPlane, usesBeyond } from "../logs/audit/compare.ts";
import { objectionTo, withFix } from "../logs/fix.ts";
import { isWhole, subjectOf, userFromOption } from "../logs/identity.ts";
import type { LogSource } from "../logs/input.ts";
import { type Account, mayBe } from "../logs/shipped.ts";
import type { AuditedIdentity, AuditReport } from "../model/audit.ts";
import { InputError } from "../model/error.ts";
import type { RepositoryOptions } from "../model/options.ts";
import type { Access, Refusal, RoleSet } from "../model/refusal.ts";
import type { Subject } from "../model/workload.ts";

export interface AuditOptions {
  logs: LogSource[];
  /** Only these identities, each as `NAMESPACE/ACCOUNT` or a user name. */
  users?: string[];
  /** Only requests whose user agent holds this text. */
  userAgent?: string;
  /**
   * Takes the requests of `users`, or else of an envtest or kind administrator, to be this account's:
   * `NAMESPACE/ACCOUNT` or, with a repository, just its name.
   */
  as?: string;
  /** Compares the requests with this repository's installs and code. */
  repository?: RepositoryOptions;
}

/** The administrators of envtest, and of kind and kubeadm. */
const TEST_ADMINS = ["admin", "kubernetes-admin"];
/** How many names an error lists. */
const LISTED = 12;

/** Reads API server audit logs: what each identity used and was refused, and the least roles for that. */
export async function audit(options: AuditOptions): Promise<AuditReport> {
  const read =
    options.repository &&
    (await (await import("./explain-repository.ts")).readShipped({ ...options.repository, variants: false }));
  const shipped = read?.accounts;
  const mapped = options.as === undefined ? undefined : mappedAccount(options.as, shipped);
  const accountsFor = (subject: Subject): Account[] | undefined =>
    shipped?.filter((account) => mayBe(account.subject, subject));
  const chosen = options.users?.length
    ? options.users.map(userFromOption)
    : mapped && [...TEST_ADMINS, userName(mapped)];
  const wanted = (user: string): boolean => {
    if (chosen) return chosen.includes(user);
    return shipped ? accountsFor(subjectOf(user))?.length !== 0 : !isControlPlane(user);
  };

  const log = new ActivityLog(wanted, options.userAgent);
  for (const source of options.logs) await log.read(source);
  log.requireRequests();
  const activities = log.activities();
  const absent = options.users?.length ? chosen?.filter((user) => !log.everyone.get(user)?.requests) : [];
  if (activities.length === 0 || absent?.length)
    throw new InputError(nobodyMessage(log, options, absent?.length ? absent : chosen, shipped));

  const refusals = log.refusals();
  const identities = activities.map((activity) => {
    const subject = mapped ?? subjectOf(activity.user);
    return identityOf(activity, subject, refusals, accountsFor(subject));
  });
  identities.sort((a, b) => Number(b.refused.length > 0) - Number(a.refused.length > 0) || (a.user < b.user ? -1 : 1));
  const others = [...log.everyone.keys()].filter(isControlPlane).length;
  const left =
    !chosen && !shipped && others > 0 ? [`Kubernetes' own components are left out (${others}); --user shows one`] : [];
  return {
    identities,
    roles: rolesOf(identities),
    totals: log.totals,
    notices: [...(read?.notices ?? []), ...log.notices(), ...left],
  };
}

/** With installs, whether one of them lacks a permission. Otherwise, whether anything was refused. */
export function failsAudit({ identities }: AuditReport): boolean {
  return identities.some(
    ({ comparisons, refused }) => comparisons?.some(({ lacking }) => lacking.length > 0) ?? refused.length > 0,
  );
}

function mappedAccount(text: string, shipped: Account[] | undefined): Subject {
  const subject = subjectOf(userFromOption(text));
  if (!shipped) {
    if (subject.kind === "ServiceAccount" && isWhole(subject)) return subject;
    throw new InputError(`--as takes NAMESPACE/ACCOUNT, not "${text}"`);
  }
  const account = shipped.find((one) => one.subject.name === subject.name);
  if (!account)
    throw new InputError(`no install runs anything as "${text}". They use: ${listed(accountNames(shipped))}`);
  return subject.kind === "ServiceAccount" ? subject : account.subject;
}

function identityOf(activity: Activity, subject: Subject, refusals: Refusal[], accounts?: Account[]): AuditedIdentity {
  const { user, requests } = activity;
  const refused = refusals.filter((refusal) => refusal.subject === user).map((refusal) => withFix(refusal));
  const identity = { user, subject, requests, used: usesBeyond(activity, subject), refused };
  return accounts
    ? { ...identity, comparisons: accounts.map((account) => compare(activity, identity, account)) }
    : identity;
}

function rolesOf(identities: AuditedIdentity[]): RoleSet[] {
  const sets = new Map<string, RoleSet>();
  const add = (subject: Subject, grants: Access[]): void => {
    if (!isWhole(subject) || subject.name === "system:anonymous") return;
    const set = sets.get(userName(subject)) ?? { subject, grants: [] };
    sets.set(userName(subject), { subject, grants: [...set.grants, ...grants.filter((grant) => !objectionTo(grant))] });
  };
  for (const { subject, used, refused, comparisons } of identities) {
    if (comparisons) for (const comparison of comparisons) add(comparison.subject, comparison.lacking);
    else add(subject, [...used, ...refused.flatMap(({ fix }) => fix.grants)]);
  }
  return [...sets.values()].filter(({ grants }) => grants.length > 0);
}

function accountNames(accounts: Account[]): string[] {
  return accounts.map(({ subject }) => userName(subject));
}

function listed(names: string[]): string {
  const unique = [...new Set(names)].sort();
  return unique.slice(0, LISTED).join(", ") + (unique.length > LISTED ? ` and ${unique.length - LISTED} more` : "");
}

/** A log without the identity proves nothing about it. */
function nobodyMessage(log: ActivityLog, { userAgent }: AuditOptions, chosen?: string[], shipped?: Account[]): string {
  const sought = chosen ?? (shipped && accountNames(shipped));
  const others = [...log.everyone.keys()].filter((user) => !isControlPlane(user));
  return [
    `no event came from ${sought ? listed(sought) : "anyone but Kubernetes' own components"}${userAgent ? ` with a user agent that holds "${userAgent}"` : ""}`,
    ...(others.length > 0 ? [`The log has: ${listed(others)}`] : []),
    "Name an identity with --user, and add --as ACCOUNT if it stands in for the operator's.",
  ].join("\n");
}
