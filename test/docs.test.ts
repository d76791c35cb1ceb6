import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { EXAMPLE } from "./cli/example.ts";
import { repositoryRoot, run } from "./support/project.ts";

const read = (page: string) => readFileSync(join(repositoryRoot, page), "utf8");
const prose = (page: string) => read(page).replace(/^```[\s\S]*?^```/gm, "");
const anchorsOf = (page: string) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
const docs = readdirSync(join(repositoryRoot, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

test("every link between pages leads somewhere", () => {
  const broken = ["README.md", "bench/README.md", ...docs].flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      const leads = existsSync(join(repositoryRoot, target)) && (anchor === "" || anchorsOf(target).includes(anchor));
      return leads ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README shows a finding as the example gives it", async () => {
  const [, finding] = /^```\n(error .*?)```/ms.exec(read("README.md")) ?? [];
  expect((await run([EXAMPLE])).stdout).toContain(finding);
});
