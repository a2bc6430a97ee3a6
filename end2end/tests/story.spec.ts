import { resolve } from "node:path";
import { expect, type Page } from "@playwright/test";
import { ISSUES, NEEDS_A_DECISION, NEEDS_A_SEARCH, TWINS } from "../support/demo.js";
import { click, link, open, region, row, test } from "../support/fixtures.js";

/** `npm run pictures` tells the story slowly, and keeps what it saw for the README. */
const PICTURES = process.env.npm_lifecycle_event === "pictures";

async function picture(page: Page, name: string): Promise<void> {
  if (!PICTURES) return;
  // The banner and the `cd` name a temporary folder.
  const namings = page.locator(".banner").or(page.getByText(/^cd \//));
  for (const naming of await namings.all()) {
    await naming.evaluate((element: HTMLElement) => element.style.setProperty("display", "none"));
  }
  await page.mouse.move(0, 0);
  const path = resolve(import.meta.dirname, `../../docs/pictures/${name}.png`);
  await page.screenshot({ path, animations: "disabled" });
}

test.use({ viewport: { width: 1280, height: 800 } });

test("triage, burn down, watch the tree, read the proof, answer a question", async ({
  page,
  forq,
}) => {
  test.slow();
  await forq.demoFromTriage(PICTURES ? 500 : 100);
  await open(page, forq.link);
  let pageLoads = 0;
  page.on("load", () => pageLoads++);

  await click(page, `Triage ${ISSUES} issues`);
  await expect(region(page, "Batch")).toContainText(`${ISSUES} triaged`, { timeout: 60_000 });
  await link(page, "Duplicates").click();
  await expect(page.getByRole("article")).toHaveText([/4\.35/, /19\.99/, /Otter/, /Dinner/]);
  await picture(page, "triage");
  await click(page, `Approve these ${TWINS.length}`);
  await expect(page.getByText("Applied 2 proposals.")).toBeVisible();

  const left = ISSUES - TWINS.length;
  await link(page, "Most worth fixing").click();
  await expect(page.locator("tbody tr").first()).toContainText(/deleted two.*Worth 100/);
  await page.getByLabel("Select this page").check();
  await expect(region(page, "Selection")).toContainText(`${left} issuesat most $54.00`);
  await click(page, "Burn down");
  await expect(row(page, 19)).toHaveCount(0, { timeout: 90_000 });
  await expect(row(page, NEEDS_A_SEARCH).locator(".live")).toBeVisible({ timeout: 90_000 });
  await picture(page, "queue");

  await row(page, NEEDS_A_SEARCH).locator(".run-link").click();
  const tree = page.getByLabel("Fork tree");
  await expect(tree.getByRole("link", { name: /exploring/ }).first()).toBeVisible();
  await expect(region(page, "Verdict")).toContainText("Verified against these tests", {
    timeout: 120_000,
  });
  await expect(page.getByRole("group", { name: "Before the patch" })).toContainText(/[1-9] failed/);
  await expect(page.getByRole("group", { name: "After the patch" })).toContainText("0 failed");
  await expect(region(page, "Changes")).toContainText("halfsies/");
  await picture(page, "proof");
  await expect(region(page, "Search")).toContainText("proven at depth 2");
  await region(page, "Search").evaluate((search) =>
    scrollBy(0, search.getBoundingClientRect().top - 72),
  );
  await picture(page, "tree");

  await page
    .getByRole("navigation", { name: "Main" })
    .getByRole("link", { name: /Needs you/ })
    .click();
  await row(page, NEEDS_A_DECISION).locator(".row-link").click({ timeout: 90_000 });
  await page.getByLabel("Your answer").fill("One currency for each group.");
  await click(page, "Answer");
  await expect(region(page, "Verdict")).toContainText("Verified against these tests", {
    timeout: 90_000,
  });

  await page
    .getByRole("navigation", { name: "Main" })
    .getByRole("link", { name: /halfsies/ })
    .click();
  await expect(link(page, `Pull requests ${left - 1}`)).toBeVisible({ timeout: 90_000 });
  await expect(page.locator("tbody tr")).toHaveText([/29 February.*Needs you/]);
  expect(pageLoads).toBe(0);
});
