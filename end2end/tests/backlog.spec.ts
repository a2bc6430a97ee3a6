import { expect } from "@playwright/test";
import { BUG, TWINS } from "../support/demo.js";
import { click, link, open, region, row, test } from "../support/fixtures.js";

const LEAP_DAY = 5;
const SLOWLY = { timeout: 60_000 };

test("a sweep finds the commit that fixed an issue by the way, and proposes closing it", async ({
  page,
  forq,
}) => {
  await forq.demo();
  await open(page, forq.link);
  await click(page, `Fix #${LEAP_DAY}`);
  await expect(region(page, "Verdict")).toContainText("not reproduced", SLOWLY);
  await open(page, forq.link);
  await link(page, "Backlog").click();
  await click(page, "Sweep now");
  await expect(row(page, LEAP_DAY)).toContainText(
    /fixedby \w+ \(Tidy up the date helpers\)/,
    SLOWLY,
  );

  await link(page, "Go to the proposals to close them").click();
  await expect(page.getByRole("main")).toContainText("This was fixed by");
  await link(page, "Queue").click();
  await page.getByLabel("Show").selectOption("Found fixed");
  await expect(page.locator("tbody tr")).toHaveText([/29 February.*fixed/]);
});

test("one patch is shown to fix twin issues", async ({ page, forq }) => {
  const [twin] = TWINS;
  await forq.demo();
  await open(page, forq.link);
  await row(page, twin).locator(".row-link").click();
  await click(page, "Reproduce only");
  await expect(region(page, "Verdict")).toContainText("Reproduced", SLOWLY);

  await open(page, forq.link);
  await expect(row(page, twin)).toContainText("reproduces");
  await click(page, `Fix #${BUG}`);
  await expect(region(page, "Also fixes")).toContainText(`#${twin}`, SLOWLY);
});

test("two pull requests are shown to clash", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  await link(page, "Backlog").click();
  await click(page, "Check them");
  await expect(page.getByRole("list", { name: "Clashes" })).toHaveText(
    "forest-theme with night-theme conflicts in halfsies/home.html",
    SLOWLY,
  );
  await expect(page.getByRole("list", { name: "Merge order" })).toHaveText("night-theme");
});
