// A cluster runs many operators, and most of their binaries are called `manager`. This picks out one repository's.
import { Catalog } from "../kube/catalog.ts";
import { textAt } from "../kube/object.ts";
import type { Policy } from "../kube/policy.ts";
import { ruleAllowsSome } from "../kube/rule.ts";
import type { Workload } from "../model/workload.ts";
import { accountOf, COMMON_NAME, containersOf, imagePath, type LiveWorkload } from "./workloads.ts";

/** The live workloads that look like those which the repository ships, or like its modules. */
export function ours(live: LiveWorkload[], shipped: Workload[], modules: string[], policy: Policy): LiveWorkload[] {
  const images = new Set(shipped.flatMap(({ image }) => imageKey(image) ?? []));
  const names = new Set(shipped.map(({ manifest }) => manifest.object.metadata.name).filter(isDistinct));
  const containers = new Set(shipped.map(({ name }) => name));
  const projects = modules.flatMap((path) => /([^/]+?)(\/v\d+)?$/.exec(path)?.[1] ?? []).filter(isDistinct);

  // A mirror may rename the image and a release the workload, but a controller still writes its resources' status.
  const statusWrites = shipped
    .flatMap(({ needs }) => needs)
    .filter(({ group, resource }) => resource.endsWith("/status") && !Catalog.builtin().byPlural(group, resource));
  const controlsOurResource = (workload: LiveWorkload): boolean =>
    policy
      .rulesOf(accountOf(workload))
      .some(({ rule }) =>
        statusWrites.some((need) => rule.apiGroups.includes(need.group) && ruleAllowsSome(rule, need)),
      );

  return live.filter(
    (workload) =>
      names.has(workload.ref.name) ||
      containersOf(workload).some((container) => {
        const image = textAt(container, "image") ?? "";
        return (
          images.has(imageKey(image) ?? "") ||
          imagePath(image).some((part) => projects.includes(part)) ||
          (containers.has(textAt(container, "name") ?? "") && controlsOurResource(workload))
        );
      }),
  );
}

function isDistinct(name: string): boolean {
  return !COMMON_NAME.test(name);
}

/** An image's name without registry or tag. A common one, as in `acme/controller`, needs the part before it. */
function imageKey(image: string): string | undefined {
  const [name = "", project] = imagePath(image).toReversed();
  if (name !== "" && isDistinct(name)) return name;
  return project && `${project}/${name}`;
}
