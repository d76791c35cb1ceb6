import * as z from "zod";
import { SEVERITIES } from "../model/severity.ts";

const text = z.string().min(1);
const texts = z.array(text);

const install = z.strictObject({
  path: text.describe("A chart, kustomization, OLM bundle, YAML file or folder, relative to the repository."),
  values: texts.optional().describe("Helm values files. With these or `set`, only that configuration is checked."),
  set: z.array(text.regex(/=/, "expected key=value")).optional().describe("Helm values, each as key=value."),
  release: text.optional().describe("The Helm release's name."),
  namespace: text.optional().describe("The namespace to install in."),
  kubeVersion: text.optional().describe("The Kubernetes version that the chart sees."),
  apiVersions: texts.optional().describe("API versions that the chart sees."),
});

const subject = z.strictObject({
  kind: z.enum(["ServiceAccount", "User", "Group"]),
  name: text,
  namespace: text.optional().describe("A service account's namespace. By default the pod's."),
});

const link = z.strictObject({
  container: text.describe("The container's name."),
  workload: text.optional().describe("Only in the Deployment, Job or the like that has this name."),
  install: text.optional().describe("Only in the install at this path."),
  program: text
    .nullable()
    .optional()
    .describe("The folder of the main package that it runs, or null if it runs another project's program."),
  subject: subject.optional().describe("Whom the API server takes it to be, if not its pod's service account."),
});

const need = z.strictObject({
  program: text.optional().describe("The folder of the main package that needs it. By default every program."),
  groups: z.array(z.string()).min(1).describe('API groups. The core group is "".'),
  resources: texts.min(1).describe("Plurals, such as pods or pods/log."),
  verbs: texts.min(1),
  resourceNames: texts.optional(),
  namespace: text
    .optional()
    .describe("Where: a namespace's name, or \".\" for the pod's own. By default cluster-wide."),
  reason: text.describe("Why it is needed. Reports show it."),
});

const acceptance = z.strictObject({
  rule: text,
  severity: z.enum(SEVERITIES).optional().describe("Only while the finding is no graver than this."),
  permissions: texts.optional().describe('Only findings about these, each written as "watch deployments.apps".'),
  installs: texts.optional().describe("Only in the installs at these paths."),
  subjects: texts.optional().describe("Only for the identities with these names."),
  file: text.optional().describe("Only findings located in this file."),
  message: text.optional().describe("Only the finding with exactly this message."),
  reason: text.describe("Why the project lives with it."),
});

/** The shape of rbacheck.yaml. It is also the source of schema.json. */
export const configSchema = z
  .strictObject({
    version: z.literal(1).describe("The version of this format."),
    installs: z.array(install).optional().describe("The installs to check. By default all that are found."),
    links: z.array(link).optional().describe("Which program and identity a container has, where the guess is wrong."),
    needs: z.array(need).optional().describe("Requests that cannot be seen in the code."),
    rules: z
      .record(text, z.enum([...SEVERITIES, "off"]))
      .optional()
      .describe("The severity of each rule's findings."),
    accepted: z.array(acceptance).optional().describe("Findings that the project lives with."),
  })
  .meta({ title: "rbacheck.yaml" });
