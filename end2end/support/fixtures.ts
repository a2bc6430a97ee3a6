import { test as base, expect, type Page } from "@playwright/test";
import { type Agent, Forq } from "./forq.js";

interface Fixtures {
  forq: Forq;
  /** Console messages that a test causes on purpose. Any other error or warning fails it. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  forq: async ({}, use) => {
    const forq = new Forq();
    await use(forq);
    await forq.remove();
    expect(forq.stderr).not.toContain("panicked");
  },

  // It needs `forq` so that the page closes before the server stops.
  expectedErrors: [
    async ({ page, forq }, use) => {
      const [expected, seen]: [RegExp[], string[]] = [[], []];
      page.on("pageerror", (error) => seen.push(String(error)));
      page.on("console", (message) => {
        if (["error", "warning"].includes(message.type())) seen.push(message.text());
      });
      page.on("request", (request) => {
        const url = request.url().replace(/^http:\/\/[pq][0-9a-f]+\.localhost/, "http://127.0.0.1");
        if (!url.startsWith(forq.url("/"))) seen.push(`Asked for ${request.url()}`);
      });
      await use(expected);
      await page.goto("about:blank");
      expect(seen.filter((text) => !expected.some((pattern) => pattern.test(text)))).toEqual([]);
    },
    { auto: true },
  ],
});

export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await expect(page.locator("html"), "forq must be built with its WASM bundle").toHaveAttribute(
    "data-hydrated",
  );
}

export async function click(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

export async function addRepository(page: Page, path: string): Promise<void> {
  await page.getByLabel("Add a git repository").fill(path);
  await click(page, "Add");
}

export async function typeIssue(page: Page, title: string, body = ""): Promise<void> {
  await page.getByRole("link", { name: "New issue" }).click();
  await page.getByLabel("Title", { exact: true }).fill(title);
  await page.getByLabel("Description").fill(body);
  await click(page, "Create issue");
}

/** Goes from an empty server to a click on Fix, with `agent` doing the work. */
export async function fixWith(page: Page, forq: Forq, agent?: Agent, title = "double(5) is 7") {
  const repository = forq.repository(agent);
  await forq.serve();
  await open(page, forq.link);
  await addRepository(page, repository);
  await typeIssue(page, title);
  await page.getByRole("article").getByRole("button", { name: "Fix #1" }).click();
  return repository;
}

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

/** An issue's row in the queue, or its runs' rows in the list of runs. */
export const row = (page: Page, issue: number) =>
  page.getByRole("row").filter({ has: page.getByText(`#${issue}`, { exact: true }) });

export const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

/** Serves a repository with these issues, and gives the address of its queue. */
export async function serveQueue(forq: Forq, issues: object[], agent?: Agent): Promise<string> {
  const repository = forq.repository(agent);
  await forq.serve();
  const repo = JSON.parse(forq.run("repos", "add", repository, "--json"));
  const lines = issues.map((issue) => JSON.stringify(issue)).join("\n");
  forq.run("issues", "import", repo.id, forq.write("issues.jsonl", lines));
  const link = new URL(forq.link);
  link.searchParams.set("next", `/repos/${repo.id}/queue`);
  return link.href;
}

/** Issues 1 to `count`, each with the fields that `more` gives it. */
export const numbered = (count: number, more: (number: number) => object = () => ({})) =>
  Array.from({ length: count }, (_, index) => ({
    number: index + 1,
    title: `Issue ${index + 1}`,
    ...more(index + 1),
  }));
