// Ties refusals to a repository: the code that makes each request, and the installs that do not allow it.
import type { Catalog } from "../kube/catalog.ts";
import { type Permission, permissionName } from "../kube/request.ts";
import { userName } from "../kube/subject.ts";
import { uniqueBy } from "../model/collections.ts";
import type { Finding, Grant } from "../model/finding.ts";
import type { Need } from "../model/need.ts";
import { type ExplainedRefusal, isGrantable, type NextRefusal, type Origin, type Refusal } from "../model/refusal.ts";
import { withFix } from "./fix.ts";
import { subjectOf } from "./identity.ts";
import { infer } from "./sentences/context.ts";
import { placed } from "./sentences/sentence.ts";
import { type Account, allows, mayBe, transposed } from "./shipped.ts";

/** A permission that a check of the repository finds an account to lack. */
interface Gap {
  account: Account;
  grant: Grant;
  finding: Finding;
}

function sole<T>(values: T[]): T | undefined {
  return new Set(values.map((value) => JSON.stringify(value))).size === 1 ? values[0] : undefined;
}

function placeKey({ location }: Need): string {
  return `${location.file}:${location.line}`;
}

/** Whether a permission may be the one that a refusal is about, as far as the text tells. */
function fits(refusal: Refusal, { verb, group, resource }: Permission): boolean {
  if (refusal.cause === "owner-finalizers" && !resource.endsWith("/finalizers")) return false;
  return (
    (refusal.verb ?? verb) === verb && (refusal.group ?? group) === group && (refusal.resource ?? resource) === resource
  );
}

export class Origins {
  private readonly accounts: Account[];
  private readonly gaps: Gap[];
  private readonly catalog: Catalog;

  constructor(accounts: Account[], catalog: Catalog, findings: Finding[]) {
    this.catalog = catalog;
    this.accounts = accounts;
    const missing = findings.filter(
      ({ category, severity }) => (category === "permission" || category === "install") && severity !== "note",
    );
    this.gaps = missing.flatMap((finding) =>
      finding.installs.flatMap(({ path, variant, subject, grants = [] }) => {
        const account = this.accounts.find(
          (one) =>
            one.install.path === path &&
            one.install.variant === variant &&
            subject &&
            userName(one.subject) === userName(subject),
        );
        return account ? grants.map((grant) => ({ account, grant, finding })) : [];
      }),
    );
  }

  explain(told: Refusal): ExplainedRefusal {
    const refusal = { ...told };
    if (!isGrantable(refusal) || (refusal.verb === null && refusal.resource === null))
      return withFix(refusal, this.catalog);
    this.resolveKind(refusal);
    const accounts = this.accountsFor(refusal);
    const gaps = this.gapsFor(refusal, accounts);
    fillIn(refusal, gaps);
    const explained = withFix(refusal, this.catalog);
    if (refusal.resource !== null || refusal.path !== null || gaps.length === 0)
      return { ...explained, origin: originOf(explained, accounts, gaps) };
    const open = ["The text does not say which of these it was. All will be refused, and rbacheck fix grants them."];
    return { ...explained, fix: { ...explained.fix, open }, origin: candidatesFor(refusal, gaps) };
  }

  /** What the accounts behind these refusals lack besides. */
  next(refusals: ExplainedRefusal[]): NextRefusal[] {
    const fixed = new Set(
      refusals.flatMap(({ fix, origin }) => [
        ...fix.grants.flatMap((grant) => ("path" in grant ? [] : [permissionName(grant)])),
        ...(origin?.code.flatMap(({ candidate }) => candidate ?? []) ?? []),
      ]),
    );
    const lacking = refusals.flatMap(({ origin }) => origin?.lacking ?? []);
    const next = new Map<string, NextRefusal>();
    for (const { account, grant, finding } of this.gaps) {
      const { path, variant } = account.install;
      const involved = lacking.some(
        (one) => one.install === path && one.variant === variant && one.subject === account.subject,
      );
      const key = permissionName(grant);
      if (!involved || finding.severity !== "error" || fixed.has(key)) continue;
      const entry = next.get(key) ?? { grant, location: finding.location, installs: [] };
      next.set(key, { ...entry, installs: [...new Set([...entry.installs, path])] });
    }
    return [...next.values()];
  }

  /** The repository's CRDs know the plural of a kind, which the text leaves to a guess. */
  private resolveKind(refusal: Refusal): void {
    const { kind, group, cause } = refusal;
    const known = sole(this.catalog.all().filter((one) => one.kind === kind && (group ?? one.group) === one.group));
    if (!known) return;
    const resource = cause === "owner-finalizers" ? `${known.plural}/finalizers` : known.plural;
    if (refusal.resource === null) infer(refusal, { group: known.group, resource });
    else refusal.resource = resource;
  }

  /** A release's name and namespace change an account's, so where none matches, any of them may be meant. */
  private accountsFor({ subject }: Refusal): Account[] {
    const seen = subject === null ? undefined : subjectOf(subject);
    const named = this.accounts.filter((account) => seen && mayBe(account.subject, seen));
    return named.length > 0 ? named : this.accounts.filter(({ needs }) => needs);
  }

  private gapsFor(refusal: Refusal, accounts: Account[]): Gap[] {
    const gaps = this.gaps.filter(({ account, grant }) => accounts.includes(account) && fits(refusal, grant));
    const ofTarget = gaps.filter(({ account, grant }) =>
      onTarget(refusal, account).some((need) => permissionName(need) === permissionName(grant)),
    );
    const likeliest = ofTarget.length > 0 ? ofTarget : gaps;
    const byDefault = likeliest.filter(({ account }) => account.install.variant === undefined);
    return byDefault.length > 0 ? byDefault : likeliest;
  }
}

function needsOf({ needs = [] }: Account): Need[] {
  return needs;
}

/** The needs that arise on a line which writes the object that the message names. */
function onTarget(refusal: Refusal, account: Account): Need[] {
  const { target } = refusal;
  const needs = needsOf(account);
  const writes = new Set(
    needs.filter(({ group, resource }) => group === target?.group && resource === target.resource).map(placeKey),
  );
  return needs.filter((need) => fits(refusal, need) && writes.has(placeKey(need)));
}

function fillIn(refusal: Refusal, gaps: Gap[]): void {
  const permission = sole(gaps.map(({ grant: { verb, group, resource } }) => ({ verb, group, resource })));
  if (!permission) return;
  infer(refusal, permission);
  const seen = refusal.subject === null ? undefined : subjectOf(refusal.subject);
  const namespace = sole(
    gaps.map(({ account, grant }) => transposed(grant, account.subject, seen ?? account.subject).namespace ?? ""),
  );
  if (namespace !== undefined && (refusal.scope === "unknown" || namespace !== "")) infer(refusal, placed(namespace));
  const users = new Set(
    gaps.flatMap(({ account: { subject } }) => (subject.kind === "ServiceAccount" ? userName(subject) : [])),
  );
  if (seen || users.size === 0) return;
  infer(refusal, { subject: sole([...users]) });
  const advice = `As the installs render, the account is ${[...users].join(" or ")}. Yours may differ: see --namespace, --release and --as.`;
  refusal.advice = [...refusal.advice, advice];
}

/** The gaps that may be meant. An object is often named after the code that makes it, which orders them. */
function candidatesFor({ targetName = "" }: Refusal, gaps: Gap[]): Origin {
  const words = targetName.split(/[^a-z]+/).filter((word) => word.length > 3);
  const likeness = ({ finding }: Gap): number => words.filter((word) => finding.location.file.includes(word)).length;
  const distinct = uniqueBy(gaps, ({ grant }) => permissionName(grant)).sort((a, b) => likeness(b) - likeness(a));
  return {
    code: distinct.map(({ grant, finding: { location, reason = "", chain = [] } }) => ({
      location,
      reason,
      chain,
      candidate: permissionName(grant),
    })),
    lacking: [...new Set(gaps.map(({ account }) => account))].map(lackingIn),
    granting: [],
  };
}

function lackingIn({ install, subject }: Account): Origin["lacking"][number] {
  return { install: install.path, variant: install.variant, subject };
}

function originOf(refusal: ExplainedRefusal, accounts: Account[], gaps: Gap[]): Origin {
  const named = refusal.resource !== null;
  const requesters = accounts.filter((account) => named && needsOf(account).some((need) => fits(refusal, need)));
  const seen = refusal.subject === null ? undefined : subjectOf(refusal.subject);
  const suspects = requesters.length > 0 ? requesters : accounts.filter(({ subject }) => seen && mayBe(subject, seen));
  const grant = refusal.fix.grants.find(({ verb }) => verb === refusal.verb);
  const lacks = (account: Account): boolean =>
    grant && refusal.scope !== "unknown" && (refusal.scope === "cluster" || refusal.namespace !== null)
      ? !allows(account.access.policy, account.subject, transposed(grant, seen, account.subject))
      : gaps.some((gap) => gap.account === account);
  // A variant is worth naming only where the install's defaults are fine.
  const allLacking = suspects.filter(lacks);
  const byDefault = new Set(
    allLacking.filter(({ install }) => install.variant === undefined).map(({ install }) => install.path),
  );
  const lacking = allLacking.filter(({ install }) => install.variant === undefined || !byDefault.has(install.path));
  const granting = suspects.filter(
    ({ install }) => grant && !allLacking.some((one) => one.install.path === install.path),
  );

  const makers = lacking.length > 0 ? lacking : requesters;
  const exact = makers.flatMap((account) => onTarget(refusal, account));
  const needs = exact.length > 0 ? exact : makers.flatMap(needsOf).filter((need) => fits(refusal, need));
  const live = needs.filter(({ gate }) => gate.state !== "off");
  const code = new Map((live.length > 0 ? live : needs).map((need) => [placeKey(need), need]));
  return {
    code: named ? [...code.values()].map(({ location, reason, chain }) => ({ location, reason, chain })) : [],
    lacking: lacking.map(lackingIn),
    granting: [...new Set(granting.map(({ install }) => install.path))],
  };
}
