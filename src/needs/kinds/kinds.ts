// Turns Go's names for things (types, kinds, clientset methods) into API resources. When unsure it gives nothing,
// since a wrong group is a false alarm.
import type { GoModule } from "../../go/program/module.ts";
import type { GoPackage } from "../../go/program/package.ts";
import type { GoRepository } from "../../go/program/repository.ts";
import type { Expr, TypeSpec } from "../../go/syntax/ast.ts";
import { pluralOf } from "../../kube/catalog.ts";
import type { KnownApis } from "../../model/apis.ts";
import { embedsObjectMeta, isObject, itemType, typeMarkers } from "./api-types.ts";
import { builtinGroup, isBuiltinPackage, isCustomGroup } from "./builtin.ts";
import { findType, type Located, MAX_STEPS, qualify } from "./declarations.ts";
import { appliedGroup, followClient } from "./generated-clients.ts";
import { KnownResources } from "./known-resources.ts";
import { declaredGroup } from "./package-group.ts";
import { hasVersion, labelOfAccessor, labelOfPath, looksLikeApiPath } from "./path-words.ts";
import { answersTo, hasKind, only, type Resource } from "./resource.ts";
import { wellKnownGroups } from "./well-known.ts";

/** A duck type is a shape that objects of many kinds have. */
const DUCK_TYPES = /\/duck(\/v\d\w*)?$/;

export type { Resource };

export class Kinds {
  private readonly known: KnownResources;
  private readonly answers = new Map<string, unknown>();

  constructor(
    private readonly repository: GoRepository,
    apis: KnownApis,
  ) {
    this.known = new KnownResources(repository, apis);
  }

  /** A list or an apply configuration stands for its object. A type that is no API object gives nothing. */
  ofType(importPath: string, typeName: string, from: GoModule): Resource | undefined {
    return this.remember(`type ${from.path} ${importPath} ${typeName}`, () =>
      this.findType(importPath, typeName, from, MAX_STEPS),
    );
  }

  /** Where only the group is certain, the plural is formed as controller-gen would. */
  ofKind(group: string | undefined, kind: string): Resource | undefined {
    return this.remember(`kind ${group} ${kind}`, () => {
      const found = orListed(kind, (name) => this.known.find(group, (resource) => hasKind(resource, name), name));
      const name = kind.replace(/(.)List$/, "$1");
      const isRegular = /^[A-Z]\w*[^s]$/.test(name);
      if (found || group === undefined || !isRegular || !isCustomGroup(group)) return found;
      return { group, kind: name, plural: pluralOf(name), namespaced: undefined };
    });
  }

  ofPlural(group: string | undefined, plural: string): Resource | undefined {
    return this.remember(`plural ${group} ${plural}`, () => {
      const found = this.known.find(group, (resource) => resource.plural === plural);
      return found ?? (group === undefined ? undefined : { group, plural, namespaced: undefined });
    });
  }

  /** For `AppsV1().Deployments` or `Apps().V1().Deployments`. The hint is the package where the chain starts. */
  ofClientset(
    groupAccessor: string | undefined,
    pluralAccessor: string,
    hint: string | undefined,
    from: GoModule,
  ): Resource | undefined {
    return this.remember(`client ${from.path} ${hint} ${groupAccessor} ${pluralAccessor}`, () => {
      const label = groupAccessor ? labelOfAccessor(groupAccessor) : labelOfPath(hint ?? "");
      const test = (resource: Resource): boolean => answersTo(resource, pluralAccessor);
      if (hint === undefined || isBuiltinPackage(hint)) {
        const found = this.known.findBuiltin(label, test);
        return found || hint || !label ? found : this.known.guess("", label, test);
      }
      const read = this.readClient(groupAccessor, pluralAccessor, hint, from);
      if (read) return read;
      const groups = wellKnownGroups(hint, label);
      if (groups.length > 0) return this.known.findAmong(groups, test);
      const found = this.known.guess(hint, label, test);
      if (found || !groupAccessor || !/s$/.test(pluralAccessor)) return found;
      const group = this.known.guessGroup(hint, label);
      return group === undefined ? undefined : this.ofPlural(group, pluralAccessor.toLowerCase());
    });
  }

  /** The API group of a package of types. */
  ofPackage(importPath: string, from: GoModule): string | undefined {
    return this.remember(`package ${from.path} ${importPath}`, () => {
      const label = labelOfPath(importPath) ?? importPath.split("/").at(-1);
      if (isBuiltinPackage(importPath)) return builtinGroup(label);
      if (DUCK_TYPES.test(importPath)) return undefined;
      const pkg = this.repository.resolve(importPath, from);
      const group = (pkg && declaredGroup(this.repository, pkg)) ?? only(wellKnownGroups(importPath));
      return group ?? (pkg || !hasVersion(importPath) ? undefined : this.known.guessGroup(importPath, label));
    });
  }

  isApiPackage(pkg: GoPackage): boolean {
    return this.remember(`api ${pkg.path}`, () => embedsObjectMeta(pkg));
  }

  private findType(importPath: string, typeName: string, from: GoModule, steps: number): Resource | undefined {
    if (importPath.startsWith("k8s.io/apimachinery/") || DUCK_TYPES.test(importPath) || steps === 0) return undefined;
    const name = typeName.replace(/(.)ApplyConfiguration$/, "$1");
    const pkg = isBuiltinPackage(importPath) ? undefined : this.repository.resolve(importPath, from);
    if (!pkg) return orListed(name, (kind) => this.ofAbsentType(importPath, kind));
    if (name !== typeName) {
      const group = appliedGroup(pkg, name);
      return group === undefined ? undefined : this.ofKind(group, name);
    }
    const type = findType(pkg, name);
    return type && this.ofDeclaredType(type, steps);
  }

  private ofAbsentType(importPath: string, kind: string): Resource | undefined {
    const test = (resource: Resource): boolean => hasKind(resource, kind);
    const label = labelOfPath(importPath);
    if (isBuiltinPackage(importPath)) {
      const group = /\/(api|applyconfigurations)\//.test(importPath) ? builtinGroup(label) : undefined;
      return group === undefined ? undefined : this.known.find(group, test, kind);
    }
    const groups = wellKnownGroups(importPath);
    if (groups.length > 0) return this.known.findAmong(groups, test, kind);
    return looksLikeApiPath(importPath) ? this.known.guess(importPath, label, test, kind) : undefined;
  }

  private ofDeclaredType(type: Located<TypeSpec>, steps: number): Resource | undefined {
    const { file, node } = type;
    const { importPath, module } = file.package;
    const kind = node.name.name;
    const follow = (other: Expr | undefined): Resource | undefined => {
      const named = other && qualify(this.repository, { file, node: other });
      return named && this.findType(named.importPath, named.name, module, steps - 1);
    };
    if (node.alias) return follow(node.type);
    if (!isObject(this.repository, type)) {
      return kind.endsWith("List") ? follow(itemType(node) ?? { ...node.name, name: kind.slice(0, -4) }) : undefined;
    }
    const test = (resource: Resource): boolean => hasKind(resource, kind);
    const group = this.ofPackage(importPath, module);
    if (group === undefined) {
      const defining = this.known.groupsWith((resource) => resource.kind === kind);
      return this.known.guess(importPath, labelOfPath(importPath), test, kind) ?? this.known.findAmong(defining, test);
    }
    const marked = typeMarkers(type);
    const defined = this.known.find(group, (resource) => resource.kind === kind);
    if (defined) return defined;
    // Some objects, such as duck types and configuration files, have a group that no server serves.
    if (!marked.isRoot && this.known.groupsWith((resource) => resource.group === group).length === 0) return undefined;
    const plural = marked.plural ?? this.known.find(group, test)?.plural ?? pluralOf(kind);
    return { group, kind, plural, namespaced: marked.namespaced ?? (marked.isRoot || undefined) };
  }

  private readClient(
    groupAccessor: string | undefined,
    accessor: string,
    hint: string,
    from: GoModule,
  ): Resource | undefined {
    const start = this.repository.resolve(hint, from);
    const target = start && followClient(this.repository, start, groupAccessor, accessor);
    const resource = target && this.ofType(target.importPath, target.kind, from);
    if (!target || !resource) return undefined;
    return {
      ...resource,
      plural: target.plural ?? resource.plural,
      namespaced: resource.namespaced ?? target.namespaced,
    };
  }

  private remember<Answer>(question: string, find: () => Answer): Answer {
    return this.answers.getOrInsertComputed(question, find) as Answer;
  }
}

/** A kind may itself end in `List`, so the whole name is tried first. */
function orListed(name: string, find: (kind: string) => Resource | undefined): Resource | undefined {
  return find(name) ?? (/.List$/.test(name) ? find(name.slice(0, -"List".length)) : undefined);
}
