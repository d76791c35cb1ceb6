// Decides which of the repository's programs a container runs. No one signal is enough: other projects' operators
// are called `manager` too and take the same flags, so the image has to be ours before the program is chosen.
import { posix } from "node:path";
import type { SourceFiles } from "../model/files.ts";
import type { Program, ProgramTraits } from "../model/program.ts";
import { type Builds, defaultNameOf, type ImageRecipe, readBuilds } from "./builds.ts";
import type { CommandLine } from "./command-line.ts";
import { PLACEHOLDER } from "./invocation.ts";

export interface Link {
  program: Program;
  /** The arguments that the program gets, with those of the image's entrypoint. */
  args: string[];
  evidence: string[];
}

/** What is known of a container beyond its image and command. */
export interface Clues {
  variables: string[];
  /** Those of the container and of its workload. */
  names: string[];
  /** Nothing in any install could be linked, so its image need not look like ours. */
  isLastResort: boolean;
}

/** What a container's image and command line point to. */
interface Signs {
  image: string;
  imageName: string;
  executable: string | undefined;
  /** The programs that the image is built from by ko, and those that the command or the image is named for. */
  built: Program[];
  byCommand: Program[];
  byImage: Program[];
  /** The names of its flags, and its subcommand. */
  words: string[];
  /** The image is yet to be filled in. */
  isStandIn: boolean;
}

const STAND_IN = /^(|controller|manager|operator|placeholder|image|image[_-].*|.*_image|replace.*)$|[$<]/;
/** Names that many projects give their images and binaries. */
const GENERIC =
  /^(manager|controller|controller-manager|operator|webhooks?|server|agent|main|app|cmd|cli|proxy|api|apis|apiserver|go|k8s|kubernetes|tools?|e2e|tests?|init|sidecar|exporter)$/;
/** Tools that ride along in images, ours included. */
const UTILITY =
  /^((ba|a|da|z)?sh|cp|mv|rm|ln|mkdir|chmod|chown|cat|echo|sleep|tail|true|curl|wget|kubectl|oc|helm|busybox|python3?|node|java|nginx|redis|postgres|etcd|envoy|kube-rbac-proxy|.*\.(sh|py))$/;
/** Flags of the scaffolding and the logging libraries, which tell no two operators apart. */
const COMMON_FLAG =
  /^(v|zap-.*|log.*|leader-elect.*|enable-leader-election|(metrics|health).*|namespace|config|port|kubeconfig)$/;
/** Where a project keeps its main program. */
const MAIN = /^(\.|cmd)?$/;
const TOOL = /(^|\/)(tests?|e2e|hack|tools?|examples?|scripts|docs)(\/|$)|kubectl/;

/** A guess from the code alone: the program that does most with Kubernetes, if it stands out. */
export function likeliestProgram(programs: Program[], traits: ProgramTraits): Program | undefined {
  const counts = programs.map((program) => (TOOL.test(program.path) ? 0 : traits.clientPackages(program)));
  const [most = 0, next = 0] = counts.toSorted((a, b) => b - a);
  const first = most > 0 ? programs[counts.indexOf(most)] : undefined;
  return first && (most >= 3 * next || MAIN.test(first.path)) ? first : undefined;
}

export class Linker {
  private readonly builds: Builds;
  private readonly projectNames: string[];
  private readonly owners: string[];

  constructor(
    files: SourceFiles,
    readonly programs: Program[],
    readonly traits: ProgramTraits,
  ) {
    this.builds = readBuilds(files, programs);
    const modules = programs.map(({ importPath, path, modulePath }) => {
      const below = posix.relative(modulePath, path);
      return (below ? importPath.slice(0, -below.length - 1) : importPath)
        .toLowerCase()
        .replace(/\/v\d+$/, "")
        .split("/");
    });
    // github.com/owner/name, or owner.io/name, or name.com.
    const parts = modules.map(([host = "", ...rest]) =>
      /^(github|gitlab|bitbucket)\./.test(host) ? rest : [host.replace(/\.\w+$/, ""), ...rest],
    );
    this.owners = [...new Set(parts.flatMap(([owner]) => owner ?? []))];
    this.projectNames = [...new Set(parts.flatMap(([owner, name]) => name ?? owner ?? []))].filter(
      (name) => !GENERIC.test(name),
    );
  }

  /** The link of the last command that runs one of our programs. */
  link(image: string, lines: CommandLine[], clues: Clues): Link | undefined {
    const named = lines.filter(({ executable }) => executable && this.programsCalled(executable).length > 0);
    // A script that never names one of our binaries is only using the tools in the image.
    const line = lines.length === 1 ? lines[0] : named.at(-1);
    return line && this.linkLine(image.replace(/@.*|:[^/]*$/, "").toLowerCase(), line, clues);
  }

  private linkLine(image: string, line: CommandLine, clues: Clues): Link | undefined {
    const signs = this.signsOf(image, line);
    const { executable, args } = line;
    if (executable && signs.byCommand.length === 0 && UTILITY.test(executable)) return undefined;
    const isCertain = this.isOurs(signs);
    // An operator spells its operands' flags too, so flags speak only for an image that could be an operator.
    const couldBeOperator = clues.isLastResort
      ? !UTILITY.test(signs.imageName)
      : /operator|controller|manager|webhook/.test(signs.imageName);
    if (!isCertain && !signs.isStandIn && !couldBeOperator) return undefined;

    const { program, evidence } = this.choose(signs, clues);
    const byFlags = program && !isCertain ? this.evidenceOfFlags(program, signs, clues) : [];
    if (!program || !byFlags) return undefined;
    evidence.push(...byFlags);
    if (this.projectNames.includes(signs.imageName) && signs.byImage.length === 0)
      evidence.unshift("the image has the project's name");
    if (evidence.length === 0) evidence.push("it is the only program");
    const recipe = executable
      ? undefined
      : this.builds.images().find(({ programs }) => programs.length === 1 && programs[0] === program);
    return {
      program,
      evidence,
      args: [...(recipe?.fixedArgs ?? []), ...(args.length > 0 ? args : (recipe?.defaultArgs ?? []))],
    };
  }

  private signsOf(image: string, { executable, args }: CommandLine): Signs {
    const imageName = posix.basename(image);
    const target = image.replace(/^ko:\/\//, "");
    return {
      image,
      imageName,
      executable,
      built: this.programs.filter(
        ({ importPath, path }) => target === importPath.toLowerCase() || (target !== image && target === `./${path}`),
      ),
      byCommand: executable ? this.programsCalled(executable) : [],
      byImage: UTILITY.test(imageName) ? [] : this.programsCalled(imageName),
      words: args.flatMap(
        (word, index) =>
          /^--?([a-z][\w.-]*)/i.exec(word)?.[1] ?? (index === 0 && /^[a-z][\w-]*$/.test(word) ? word : []),
      ),
      isStandIn: PLACEHOLDER.test(image) || STAND_IN.test(image),
    };
  }

  /** Whether the image and the command alone show that the container runs one of our programs. */
  private isOurs({ image, imageName, executable, built, byCommand, byImage, isStandIn }: Signs): boolean {
    const isNamedForUs =
      this.projectNames.includes(imageName) || (byImage.length > 0 && (!GENERIC.test(imageName) || this.isKin(image)));
    const hasOwnCommand = byCommand.length > 0 && (!GENERIC.test(executable ?? "") || this.isKin(image));
    return built.length > 0 || isNamedForUs || hasOwnCommand || (isStandIn && (!executable || byCommand.length > 0));
  }

  /** Narrows the programs down, by the surest sign first. There is no program if several are left. */
  private choose(signs: Signs, { variables, names }: Clues): { program: Program | undefined; evidence: string[] } {
    const { image, imageName, executable, built, byCommand, byImage, words } = signs;
    const evidence: string[] = [];
    let candidates = this.programs;
    const narrow = (reason: string, test: (program: Program) => boolean): void => {
      const kept = candidates.filter(test);
      if (kept.length > 0) evidence.push(reason);
      if (kept.length > 0) candidates = kept;
    };
    const breakTie: typeof narrow = (reason, test) => {
      if (candidates.length > 1) narrow(reason, test);
    };
    narrow(
      image.startsWith("ko://") ? "ko builds the image from it" : "the image is named for its import path",
      (program) => built.includes(program),
    );
    narrow(`its binary is the command ${executable}`, (program) => byCommand.includes(program));
    if (!GENERIC.test(imageName) || image.includes("/"))
      narrow(`the image is called ${imageName}`, (program) => byImage.includes(program));
    const recipes = candidates.length > 1 ? this.recipesFor(imageName) : [];
    breakTie(`${recipes.map(({ file }) => file).join(" or ")} starts it`, (program) =>
      recipes.some(({ programs }) => programs.includes(program)),
    );
    breakTie("it uses a Kubernetes client", this.traits.usesKubernetes);
    const score = (program: Program): number =>
      2 * this.spelt(program, words).length + this.spelt(program, variables).length;
    const best = candidates.length > 1 ? Math.max(...candidates.map(score)) : 0;
    breakTie("it knows the container's flags and variables", (program) => best > 0 && score(program) === best);
    breakTie("it is not a tool", ({ path }) => !TOOL.test(path));
    breakTie("the container or its workload is named for it", (program) =>
      names.some((name) => `-${name}`.endsWith(`-${defaultNameOf(program).toLowerCase()}`)),
    );
    breakTie("it is the project's main program", ({ path, modulePath }) => MAIN.test(posix.relative(modulePath, path)));
    return { program: candidates.length === 1 ? candidates[0] : undefined, evidence };
  }

  /** For an image that is not plainly ours. Undefined if the container's flags do not show that it runs this program. */
  private evidenceOfFlags(
    program: Program,
    { image, words, isStandIn }: Signs,
    { isLastResort }: Clues,
  ): string[] | undefined {
    const telling = words.filter((word) => !COMMON_FLAG.test(word));
    const known = this.spelt(program, telling);
    const least = isLastResort ? 0 : isStandIn || this.isKin(image) ? 1 : 3;
    if (known.length < least || known.length < 0.8 * telling.length) return undefined;
    if (isLastResort && !this.traits.usesKubernetes(program)) return undefined;
    return [known.length > 0 ? `it defines ${known.slice(0, 3).join(", ")}` : "no other container could run it"];
  }

  private spelt(program: Program, words: string[]): string[] {
    return words.filter((word) => this.traits.mentions(program, word));
  }

  /** The programs whose binary may have this name. */
  private programsCalled(name: string): Program[] {
    const ending = name.split(PLACEHOLDER).at(-1) ?? name;
    return this.programs.filter((program) => {
      // The main package of `apiserver/cmd` goes by the name of its parent.
      const own = defaultNameOf({ ...program, importPath: program.importPath.replace(/\/cmd$/, "") }).toLowerCase();
      return (
        own === name ||
        (ending.length >= 3 && ending !== name && own.endsWith(ending)) ||
        this.projectNames.some((project) => name === `${project}-${own}`) ||
        this.builds.binaries.some((binary) => binary.name === name && binary.program === program)
      );
    });
  }

  /** Whether an image's path has the project's name or its owner's in it. So may that of an operand. */
  private isKin(image: string): boolean {
    return (
      this.projectNames.some((name) => image.includes(name)) ||
      this.owners.some((owner) => image.split("/").includes(owner))
    );
  }

  /** The Dockerfiles whose folder or suffix the image is named after, or else the topmost plain ones. */
  private recipesFor(imageName: string): ImageRecipe[] {
    const usable = this.builds.images().filter(({ programs }) => programs.length > 0);
    const labelsOf = (file: string): string[] => [
      posix.basename(posix.dirname(file)),
      ...posix.basename(file).split("."),
    ];
    const named = usable.filter(({ file }) =>
      labelsOf(file).some((label) => label !== "." && `-${imageName}-`.includes(`-${label}-`)),
    );
    return named.length > 0
      ? named
      : usable.filter(({ file }) => /^(build\/|docker\/)?(Docker|Container)file$/.test(file));
  }
}
