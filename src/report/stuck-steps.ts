// Turns the causes in a chain into steps. Each cause has its remedies; forcing is common to all.

import { groupBy, uniqueBy } from "../model/collections.ts";
import {
  type Cause,
  type CauseKind,
  describeRef,
  type Hold,
  type ObjectRef,
  type Risk,
  refName,
  type Step,
  type StuckObject,
} from "../model/stuck.ts";
import { forcingSteps, type Kubectl } from "./stuck-force.ts";
import { grantStep } from "./stuck-grant.ts";

/** One cause, with all that it holds. */
interface Case {
  cause: Cause;
  /** The first of its holds. Those with the same key have the same remover. */
  hold: Hold;
  objects: [StuckObject, ...StuckObject[]];
  /** What the cause is about, or else the first object. */
  about: ObjectRef;
}

type Remedy = (found: Case, kubectl: Kubectl) => Step[];

const RISKS: Risk[] = ["inspect", "repair", "bypass", "force"];

/** The steps that free these objects, safest first. */
export function stepsFor(stuck: StuckObject[], kubectl: Kubectl): Step[] {
  const objects = uniqueBy(stuck.flatMap(innermostFirst), describeRef);
  const steps = casesOf(objects).flatMap((found) => remedies[found.cause.kind](found, kubectl));
  const distinct = uniqueBy(steps, ({ title, commands }) => JSON.stringify([title, commands]));
  return [...distinct, ...forcingSteps(objects, kubectl)].sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk));
}

function innermostFirst(object: StuckObject): StuckObject[] {
  return [...object.holds.flatMap(({ waitsFor }) => waitsFor.flatMap(innermostFirst)), object];
}

function casesOf(objects: StuckObject[]): Case[] {
  const all = objects.flatMap((object) =>
    object.holds.flatMap((hold) => hold.causes.map((cause) => ({ object, hold, cause }))),
  );
  return [
    ...groupBy(all, ({ object, hold, cause }) => JSON.stringify([cause, hold.finalizer, object.resource])).values(),
  ].map(([{ object, hold, cause }, ...others]) => ({
    cause,
    hold,
    objects: [object, ...others.map((other) => other.object)],
    about: cause.about ?? object,
  }));
}

const readLogs: Remedy = ({ about }, kubectl) => [
  {
    risk: "inspect",
    title: `Read why ${describeRef(about)} does not finish its cleanup`,
    commands: [kubectl(about, "logs", refName(about), "--all-containers", "--tail=100")],
  },
];

const describe: Remedy = ({ about }, kubectl) => [
  {
    risk: "inspect",
    title: `Read the state and the events of ${describeRef(about)}`,
    // `describe` would print a Secret's token, and any object's annotations or environment.
    commands: [kubectl(about, "get", refName(about)), kubectl(about, "events", `--for=${refName(about)}`)],
  },
];

function restore(what: string): Step {
  return { risk: "repair", title: `If it is still wanted, bring back the server of ${what}`, commands: [] };
}

const letPastWebhook: Remedy = ({ cause, about }, kubectl) => {
  const setPolicy = (failurePolicy: string): string =>
    kubectl(
      about,
      "patch",
      refName(about),
      "-p",
      JSON.stringify({ webhooks: [{ name: cause.webhook, failurePolicy }] }),
    );
  return [
    {
      risk: "bypass",
      title: `Let requests past webhook ${cause.webhook} when it does not answer`,
      commands: [setPolicy("Ignore")],
      afterwards: [setPolicy("Fail")],
      warning: "Until then, all that it guards goes unchecked.",
    },
  ];
};

const remedies: Record<CauseKind, Remedy> = {
  "controller-gone": ({ cause: { about }, hold }, kubectl) => {
    if (!about) {
      const title = `Run the controller of ${hold.finalizer} again, in a namespace that stays, and let it clean up`;
      return [{ risk: "repair", title, commands: [] }];
    }
    const scale = (replicas: number): string[] => [kubectl(about, "scale", refName(about), `--replicas=${replicas}`)];
    return [{ risk: "repair", title: `Start ${describeRef(about)}`, commands: scale(1), afterwards: scale(0) }];
  },
  "controller-down": describe,
  "controller-failing": readLogs,
  "account-gone": ({ hold, about }, kubectl) => {
    const account = hold.remover?.account ?? about;
    // A token is tied to the old account's uid, so only a new pod gets a good one.
    const restart = about.resource.endsWith(".apps") ? [kubectl(about, "rollout", "restart", refName(about))] : [];
    const commands = [kubectl(account, "create", "serviceaccount", account.name), ...restart];
    return [{ risk: "repair", title: `Give ${describeRef(about)} its service account back`, commands }];
  },
  "binding-gone": ({ cause, hold, objects }, kubectl) =>
    hold.remover?.account ? [grantStep(hold.remover.account, objects, cause.bindIn, kubectl)] : [],
  "dead-webhook": (found, kubectl) => [restore(`webhook ${found.cause.webhook}`), ...letPastWebhook(found, kubectl)],
  "unverified-webhook": (found, kubectl) => {
    const [object] = found.objects;
    const trial = found.hold.finalizer
      ? ["patch", refName(object), "--type=json", "-p", "[]"]
      : ["delete", refName(object)];
    const title = `See whether webhook ${found.cause.webhook} answers, by a trial that changes nothing`;
    const commands = [kubectl(object, ...trial, "--dry-run=server")];
    return [{ risk: "inspect", title, commands }, ...letPastWebhook(found, kubectl)];
  },
  "dead-conversion-webhook": ({ about }, kubectl) => [
    restore(`the conversion webhook of ${about.name}`),
    {
      risk: "force",
      title: `Turn off conversion for ${about.name}, then run this command again`,
      commands: [
        kubectl(
          about,
          "patch",
          refName(about),
          "--type=merge",
          "-p",
          '{"spec":{"conversion":{"strategy":"None","webhook":null}}}',
        ),
      ],
      warning: "Its objects in every namespace are then served unconverted, and a write to one may drop fields.",
    },
  ],
  "unavailable-apiservice": ({ about }, kubectl) => [
    restore(`APIService ${about.name}`),
    {
      risk: "bypass",
      title: `If it is gone for good, unregister APIService ${about.name}`,
      commands: [kubectl(about, "delete", refName(about))],
      warning: "Whatever that server stores is not cleaned up, and its API is gone until it is installed again.",
    },
  ],
  "pod-holds-namespace": () => [],
  "pod-not-stopped": describe,
  "in-use": ({ about }, kubectl) => [
    {
      risk: "bypass",
      title: `If it is no longer wanted, delete ${describeRef(about)}`,
      commands: [kubectl(about, "delete", refName(about), "--wait=false")],
      warning: "The volume is then released, and its reclaim policy may delete its data.",
    },
  ],
  "namespace-gone": ({ about }, kubectl) => [
    {
      risk: "repair",
      title: `Create namespace ${about.name} again, so that its objects can be updated`,
      commands: [kubectl(about, "create", "namespace", about.name)],
      afterwards: [kubectl(about, "delete", refName(about))],
    },
  ],
  unknown: describe,
};
