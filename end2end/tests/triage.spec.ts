import { expect, type Page } from "@playwright/test";
import { ISSUES } from "../support/demo.js";
import { click, link, numbered, open, region, serveQueue, test } from "../support/fixtures.js";

const proposal = (page: Page, issue: number) =>
  page.locator(".row-link", { hasText: new RegExp(`^#${issue} `) });

test("the inbox is worked through by keyboard, and each decision can be undone", async ({
  page,
  forq,
}) => {
  await forq.demoFromTriage();
  await open(page, forq.link);
  await page.keyboard.press("t");
  await expect(link(page, "Waiting 6")).toBeVisible({ timeout: 60_000 });

  await page.keyboard.press("j");
  await expect(proposal(page, 5)).toBeFocused();
  await page.keyboard.press("d");
  await expect(proposal(page, 10)).toBeFocused();
  await page.keyboard.press("a");
  await expect(proposal(page, 13)).toBeFocused();
  await page.keyboard.press("u");
  await expect(link(page, "Waiting 5")).toBeVisible();
  await expect(proposal(page, 13)).toBeFocused();

  for (const key of ["x", "j", "x", "Shift+A"]) await page.keyboard.press(key);
  await expect(page.getByText("Applied 2 proposals.")).toBeVisible();
  await expect(page.locator(".row-link")).toHaveText([/^#10/, /^#16/, /^#17/]);

  await link(page, "Dismissed").click();
  await click(page, "Restore");
  await expect(link(page, "Waiting 4")).toBeVisible();
  for (const key of ["g", "q"]) await page.keyboard.press(key);
  await expect(link(page, `Issues ${ISSUES - 1}`)).toBeVisible();
});

test("with no key, an issue's triage shows those like it, and no verdict", async ({
  page,
  forq,
}) => {
  await open(
    page,
    await serveQueue(
      forq,
      numbered(2, () => ({ title: "<b>Totals</b> are wrong" })),
    ),
  );
  await page.getByRole("searchbox").fill("totalls");
  await link(page, "Show the closest matches").click();
  await page.locator(".row-link").last().click();
  await page.goto(page.url().replace(/issue=\d/, "issue=2"));
  await click(page, "Triage");
  await expect(region(page, "Triage")).toContainText("No model judged this");
  await expect(page.getByRole("list", { name: "Similar issues" })).toHaveText(
    "#1<b>Totals</b> are wrong",
  );
});

test.describe("with JavaScript off", () => {
  test.use({ javaScriptEnabled: false });

  test("triage starts, and ticked proposals are approved", async ({ page, forq }) => {
    await forq.demoFromTriage();
    await page.goto(forq.link);
    await click(page, `Triage ${ISSUES} issues`);
    await expect(async () => {
      await page.reload();
      await expect(link(page, "Waiting 6")).toBeVisible({ timeout: 200 });
    }).toPass();
    await page.getByLabel("Select #14").check();
    await click(page, "Approve selected");
    await expect(link(page, "Waiting 5")).toBeVisible();
  });
});
