import type { KubeObject } from "../../kube/object.ts";
import { permissionName } from "../../kube/request.ts";
import { type PolicyRule, permissionsOf, writtenRules } from "../../kube/rule.ts";
import { groupBy, memoize } from "../../model/collections.ts";
import type { Marker } from "../../model/need.ts";
import type { Survey } from "../../model/survey.ts";
import { type Access, accessesOf } from "./access.ts";

/** The role that controller-gen writes from the markers: a ClusterRole, and Roles of that name for some namespaces. */
export interface GeneratedRole {
  access: Access;
  roles: [KubeObject, ...KubeObject[]];
  /** Whether it holds nothing that the markers lack, so that nobody has edited it. */
  isPure: boolean;
}

/** controller-gen writes the group "core" as "". */
export function markerRule({ groups, resources, verbs, resourceNames }: Marker): PolicyRule {
  const apiGroups = groups.map((group) => (group === "core" ? "" : group));
  return { apiGroups, resources, verbs, ...(resourceNames.length > 0 && { resourceNames }) };
}

/** Below this share of common permissions, a role is taken to be written by hand and the markers to be left over. */
const LEAST_OVERLAP = 0.6;

/** The shipped role that is most like the markers, if any is like them. */
export const generatedRoleOf = memoize((survey: Survey): GeneratedRole | undefined => {
  const cells = (rules: PolicyRule[]): Set<string> => new Set(rules.flatMap(permissionsOf).map(permissionName));
  const marked = cells(survey.markers.map(markerRule));
  if (marked.size === 0) return undefined;
  const candidates = accessesOf(survey)
    // controller-gen writes plain YAML. A chart or a bundle holds a copy at best.
    .filter(({ install }) => install.kind === "kustomize" || install.kind === "yaml")
    .flatMap((access) =>
      [...groupBy(access.roles, (role) => `${role.metadata.name} ${access.locate(role).file}`).values()].map(
        (roles) => {
          const granted = cells(roles.flatMap(writtenRules));
          const common = [...granted].filter((cell) => marked.has(cell)).length;
          const overlap = common / (granted.size + marked.size - common);
          return { access, roles, isPure: common === granted.size, overlap };
        },
      ),
    );
  const isSource = ({ access }: GeneratedRole): number => Number(access.install.kind === "kustomize");
  return candidates
    .filter(({ overlap }) => overlap >= LEAST_OVERLAP)
    .sort((a, b) => isSource(b) - isSource(a) || b.overlap - a.overlap)[0];
});
