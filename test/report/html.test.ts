import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { formatCheck } from "../../src/report/formats.ts";
import { findProgram } from "../support/programs.mjs";
import { makeProject, run } from "../support/project.ts";
import { describeWith } from "../support/suite.ts";
import { sampleReport } from "./sample.ts";

describeWith(["chromium"], "the HTML page in Chromium", () => {
  let browser: Browser;
  let example = "";
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findProgram("chromium") });
    example = (await run(["check", "examples/website-operator", "--format", "html"])).stdout;
  });
  afterAll(() => browser?.close());

  /** `trouble` gathers script errors, breaches of the page's policy, dialogs and requests for anything else. */
  async function open(html, options = {}) {
    const page = await browser.newPage(options);
    const url = pathToFileURL(join(makeProject({ "page.html": html }), "page.html")).href;
    const trouble = [];
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("console", (message) => trouble.push(message.text()));
    page.on("dialog", (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
    await page.goto(url);
    return { page, trouble };
  }

  const labels = (page, selector) => page.locator(selector).evaluateAll((cells) => cells.map((cell) => cell.ariaLabel));

  test("shows what is missing, and a cell opens its code, chain and rule", async () => {
    const { page, trouble } = await open(example);
    expect(await labels(page, "button.missing")).toContain("watch secrets: missing");
    await page.getByLabel("list secrets: needed and granted").click();
    const panel = await page.locator("#panel").innerText();
    expect(panel).toMatch(/deploy\/\S+\.yaml:\d+/);
    expect(panel).toMatch(/resources:\s+- secrets\s+verbs:\s+- get\s+- list\n/);
    expect(panel).toMatch(/\.go:\d+/);
    expect(await page.locator("#panel .chain").first().innerText()).toMatch(/^main.*Reconcile/s);
    expect(trouble).toEqual([]);
  });

  test("filters, and is worked by the keyboard alone", async () => {
    const { page } = await open(example);
    await page.keyboard.press("/");
    await page.keyboard.type("secrets");
    expect(await page.locator("tbody th:visible").allInnerTexts()).toEqual([expect.stringMatching(/^secrets/)]);
    for (let step = 0; step < 3; step++) await page.keyboard.press("Tab");
    expect(await labels(page, ":focus")).toEqual(["watch secrets: missing"]);
    await page.keyboard.press("ArrowLeft");
    expect(await page.locator("#panel h2").innerText()).toMatch(/^list secrets/);

    await page.fill("#filter", "");
    await page.getByLabel("list secrets").focus();
    await page.keyboard.press("ArrowDown");
    expect((await labels(page, ":focus"))[0]).not.toContain("secrets");

    const all = await page.locator("tbody tr:visible").count();
    await page.check("#problems");
    expect(await page.locator("tbody tr:visible").count()).toBeLessThan(all);
    await page.fill("#filter", "no such thing");
    expect(await page.locator("#nothing").isVisible()).toBe(true);
  });

  test("follows the system's theme, and switches", async () => {
    const { page } = await open(example, { colorScheme: "dark" });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe("rgb(20, 23, 28)");
    await page.click("#theme");
    expect(await background()).toBe("rgb(255, 255, 255)");
  });

  test("shows hostile text as text, in each identity's own matrix", async () => {
    const hostile = `"'></template></script><img src=x onerror=alert(1)>`;
    const { report, matrices } = sampleReport((text) => text + hostile);
    const both = [...matrices, ...sampleReport().matrices];
    const { page, trouble } = await open(
      formatCheck("html", { report, matrices: () => both }, { dir: makeProject({}) }),
    );
    expect(await page.locator("#panel").innerText()).toContain(`it lists${hostile}`);
    await page.selectOption("#identity", { index: 1 });
    expect(await labels(page, "button.missing:visible")).toEqual(["watch deployments.apps: missing"]);
    expect(await page.locator("img").count()).toBe(0);
    expect(trouble).toEqual([]);
  });
});
