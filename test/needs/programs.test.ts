import { expect, test } from "vitest";
import { listPrograms, programTraits } from "../../src/needs/programs.ts";
import { repositoryOf } from "../go/support.ts";

test("a program's traits come from all that it imports, even in a cycle", () => {
  const repository = repositoryOf({
    "go.mod": "module example.com/app",
    "cmd/manager/main.go": 'package main\nimport "example.com/app/a"\nfunc main() {}',
    "a/a.go": 'package a\nimport "example.com/app/b"\nvar c = Command{Use: "serve things"}',
    "b/b.go": `package b
import ("example.com/app/a"; "k8s.io/client-go/kubernetes")
var elect = flag.Bool("leader-elect", false, "hold a lease")
type Settings struct { Port int \`env:"PORT,required"\` }`,
    "tools/go.mod": "module example.com/tools",
    "tools/main.go": 'package main\nimport "k8s.io/api/core/v1"\nfunc main() {}',
  });
  const programs = listPrograms(repository);
  expect(programs).toEqual([
    { path: "cmd/manager", importPath: "example.com/app/cmd/manager", modulePath: "." },
    { path: "tools", importPath: "example.com/tools", modulePath: "tools" },
  ]);
  const { usesKubernetes, mentions } = programTraits(repository);
  expect(programs.map(usesKubernetes)).toEqual([true, false]);
  const words = ["leader-elect", "serve", "PORT", "leader", "elect", "hold"];
  expect(programs.map((program) => words.filter((word) => mentions(program, word)))).toEqual([words.slice(0, 3), []]);
});
