// The programs of a repository, and what can be told of them from imports and plain text, without parsing.
import type { GoPackage } from "../go/program/package.ts";
import type { GoRepository } from "../go/program/repository.ts";
import { memoize } from "../model/collections.ts";
import type { Program, ProgramTraits } from "../model/program.ts";

/** Packages that make API requests, or that run code which does. Those with only types and helpers are left out. */
const CLIENTS = [
  /^k8s\.io\/client-go\/(kubernetes(?!\/scheme)|dynamic|metadata|informers|rest|tools\/(clientcmd|leaderelection))(\/|$)/,
  /^sigs\.k8s\.io\/controller-runtime($|\/pkg\/(client|manager|cluster|cache|builder)(\/|$))/,
  /^k8s\.io\/(apiserver\/pkg\/server|kubernetes\/cmd|cloud-provider\/app|cli-runtime)(\/|$)/,
  /^knative\.dev\/pkg\/injection(\/|$)/,
  /^github\.com\/(rancher\/(wrangler|lasso)|openshift\/library-go\/pkg\/controller)\//,
  /\/clientset(\/versioned)?$/,
];

export function listPrograms(repository: GoRepository): Program[] {
  return repository.mains().map(({ path, importPath, module }) => ({ path, importPath, modulePath: module.path }));
}

export function programTraits(repository: GoRepository): ProgramTraits {
  const closures = new Map<string, GoPackage[]>();
  const wordsOf = memoize(quotedWords);
  const importsClient = memoize(({ imports }: GoPackage) =>
    imports.some((path) => CLIENTS.some((client) => client.test(path))),
  );

  function packagesOf({ path }: Program): GoPackage[] {
    return closures.getOrInsertComputed(path, () => ownClosure(repository, path));
  }

  return {
    usesKubernetes: (program) => packagesOf(program).some(importsClient),
    clientPackages: (program) => packagesOf(program).filter(importsClient).length,
    mentions: (program, word) => packagesOf(program).some((pkg) => wordsOf(pkg).has(word)),
  };
}

/** A main package and all that it imports from the repository, vendored code aside. */
export function ownClosure(repository: GoRepository, mainPath: string): GoPackage[] {
  const main = repository.packageAt(mainPath);
  if (!main) return [];
  const found = new Set([main]);
  for (const pkg of found) {
    for (const path of pkg.imports) {
      const imported = repository.resolveOwn(path, main.module);
      if (imported) found.add(imported);
    }
  }
  return [...found];
}

/** Strings of one word, as in `"leader-elect"` or a tag's `env:"PORT,required"`, and the first word of a usage line. */
const QUOTED_WORD = /["`]-{0,2}([\w][\w.:/-]{0,99})(?=["`,=]| [[<(A-Z-])|\bUse: *"([\w-]+)/g;

function quotedWords(pkg: GoPackage): Set<string> {
  const words = new Set<string>();
  for (const { text, generated } of pkg.files) {
    if (generated) continue;
    for (const match of text.matchAll(QUOTED_WORD)) words.add((match[1] ?? match[2]) as string);
  }
  return words;
}
