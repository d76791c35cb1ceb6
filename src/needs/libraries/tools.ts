// Helm and kubectl, as libraries or as programs, find the pod's credentials themselves and may ask for anything.
import { each, type Library } from "../library.ts";
import type { Probe } from "../probe.ts";
import { textsOf } from "../values/terms.ts";

const HELM = /^helm\.sh\/helm\/v\d+\/pkg\/action$/;
const KUBECTL = /^k8s\.io\/(cli-runtime\/pkg\/resource|kubectl\/pkg\/cmd\/\w+)$/;
const PROGRAM = /(?:^|\/)(kubectl|oc|helm)$/;

function library(probe: Probe): void {
  if (HELM.test(probe.path)) probe.unresolved("it runs Helm, whose requests depend on the chart");
  if (KUBECTL.test(probe.path)) probe.unresolved("it runs a part of kubectl, whose requests are not known");
}

function command(probe: Probe): void {
  if (probe.path !== "os/exec") return;
  const paths = textsOf(probe.flow, probe.arg(probe.name === "Command" ? 0 : 1));
  const [name] = paths.flatMap((path) => PROGRAM.exec(path ?? "")?.[1] ?? []);
  if (name) probe.unresolved(`it runs ${name}, whose requests are not known`);
}

export const tools: Library = {
  packages: new RegExp(`${HELM.source}|${KUBECTL.source}`),
  calls: {
    ...each(["NewInstall", "NewUpgrade", "NewRollback", "NewUninstall", "NewList", "NewGet", "NewHistory"], library),
    ...each(["NewBuilder", "NewHelper"], library),
    ...each(["Command", "CommandContext"], command),
  },
  callPatterns: [[/^NewCmd[A-Z]|^New\w+Options$/, library]],
};
