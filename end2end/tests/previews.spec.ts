import { expect } from "@playwright/test";
import { click, link, open, region, test } from "../support/fixtures.js";

const ONE_DAYS_AGO = 15;

test("the demo's branch is previewed, for a reader alone, until it is stopped", async ({
  page,
  forq,
  browser,
}) => {
  await forq.demo();
  await open(page, forq.link);
  await link(page, "Golden").click();
  await page.getByRole("combobox", { name: "Branch" }).fill("night-theme");
  await click(page, "Preview");
  await expect(region(page, "Verdict")).toContainText("Ready", { timeout: 60_000 });

  const opening = page.context().waitForEvent("page");
  await link(page, "Open the preview").click();
  const app = await opening;
  await expect(app.getByText("Cabin by the lake")).toBeVisible();
  await expect(app.locator("body")).toHaveCSS("background-color", "rgb(29, 34, 51)");
  expect(new URL(app.url()).hostname).toMatch(/^p\w+\.localhost$/);

  const stranger = await browser.newPage();
  expect((await stranger.goto(app.url()))?.status()).toBe(401);
  await stranger.close();

  await link(page, "Golden").first().click();
  await click(page, "Stop");
  await expect(link(page, "Open the preview")).toHaveCount(0);
  expect((await app.reload())?.status()).toBe(404);
});

test("a proven fix's pull request is shown before and after", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  await click(page, `Fix #${ONE_DAYS_AGO}`);
  await expect(region(page, "Verdict")).toContainText("Verified", { timeout: 60_000 });
  await click(page, "Preview this fix");
  await link(page, "Before and after").click({ timeout: 60_000 });

  const body = (side: RegExp) => page.getByTitle(side).contentFrame().locator("body");
  await expect(body(/^Before/)).toContainText("1 days ago");
  await expect(body(/^After/)).toContainText("yesterday");
  const [before, after] = await Promise.all(
    [/^Before/, /^After/].map((side) => page.getByTitle(side).boundingBox()),
  );
  expect(after?.y).toBe(before?.y);
  expect(after?.height).toBeGreaterThan(400);
});

test("the golden is synced from its page", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  await link(page, "Golden").click();
  await click(page, "Sync now");
  await expect(page.getByRole("main")).toContainText(/\d+ passed/, { timeout: 60_000 });
  await click(page, "Work out the settings");
  await expect(region(page, "forq.yml")).toContainText("python3 -m halfsies", { timeout: 60_000 });
});
