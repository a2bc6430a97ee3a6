import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { BUG, ISSUES, NEEDS_A_DECISION, STALLED } from "../support/demo.js";
import { click, link, numbered, open, region, row, serveQueue, test } from "../support/fixtures.js";

const box = (page: Page, issue: number) => page.getByLabel(`Select #${issue}`, { exact: true });

async function burnDownAll(page: Page): Promise<void> {
  await link(page, "Select all that match").click();
  await click(page, "Burn down");
  await expect(region(page, "Batch")).toBeVisible();
}

test("the whole queue burns down over one stream, with no page load", async ({ page, forq }) => {
  test.slow();
  await forq.demo();
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.resourceType()));
  await open(page, forq.link);
  const documents = requests.filter((kind) => kind === "document");

  await link(page, "Select all that match").click();
  await expect(region(page, "Selection")).toContainText(`${ISSUES} issues`);
  await expect(region(page, "Selection")).toContainText("at most $60.00");
  await click(page, "Burn down");
  await expect(region(page, "Selection")).toBeHidden();

  await expect(row(page, BUG)).toBeHidden({ timeout: 240_000 });
  await expect(region(page, "Batch")).toContainText(`${ISSUES} of ${ISSUES} done`, {
    timeout: 240_000,
  });
  await expect(region(page, "Batch").getByText("completed", { exact: true })).toBeVisible();
  await expect(row(page, NEEDS_A_DECISION).getByRole("link", { name: "Needs you" })).toBeVisible();
  await expect(page.locator("tbody tr")).toHaveCount(2);
  await expect(
    page.getByRole("img", { name: `Issues to do: 2 now, and ${ISSUES} ` }),
  ).toBeVisible();
  await page.getByRole("link", { name: `Pull requests ${ISSUES - 2}` }).click();
  await expect(row(page, BUG)).toContainText(/forq\/1-.*Verified/);
  expect(requests.filter((kind) => kind === "eventsource")).toHaveLength(1);
  expect(requests.filter((kind) => kind === "document")).toEqual(documents);

  await link(page, "Issues 2").click();
  await page.getByLabel("Show").selectOption("All open");
  await expect(row(page, BUG)).toContainText("Verified");
  await link(page, "Select all that match").click();
  await expect(region(page, "Selection")).toContainText(/Skips #20, .*already has a branch/);
  await expect(page.getByRole("button", { name: "Burn down" })).toBeDisabled();
});

test("issues are chosen by range, page and label", async ({ page, forq }) => {
  await forq.demo(STALLED);
  await open(page, forq.link);
  const bar = region(page, "Selection");

  await box(page, 7).click();
  await box(page, 3).click({ modifiers: ["Shift"] });
  await expect(bar).toContainText("5 issues");
  await page.getByLabel("Select this page").click();
  await expect(bar).toContainText(`${ISSUES} issues`);

  await row(page, BUG).getByRole("link", { name: "money", exact: true }).click();
  await expect(page).toHaveURL(/label=money/);
  await expect(bar).toBeHidden();
  await expect(row(page, NEEDS_A_DECISION)).toBeHidden();
  const labelled = await page.locator("tbody tr").count();
  await link(page, "Select all that match").click();
  await expect(bar).toContainText(`${labelled} issues`);

  await page.getByLabel("Budget").fill("lots");
  await expect(bar.getByRole("alert")).toContainText("an amount in US dollars");
  await page.getByLabel("Budget").fill("$2.50");
  await click(page, "Burn down");
  await expect(region(page, "Batch")).toContainText(`0 of ${labelled} done`);
  await expect(region(page, "Batch")).toContainText("$2.50");
});

test("a batch that spends its budget says so, and resumes with more", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  const batch = region(page, "Batch");
  await box(page, 1).click();
  await box(page, 2).click();
  await page.getByLabel("Budget").fill("0.0001");
  await click(page, "Burn down");
  await expect(batch.getByRole("status")).toContainText("budget");
  await expect(batch).toContainText("0 of 2 done");

  await batch.getByLabel("New budget").fill("20");
  await click(page, "Resume");
  await expect(batch).toContainText("2 verified");
  await expect(batch).toContainText("of $20.00");
});

test("a run that spends its own budget says so", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  const [{ path }] = (await (await page.request.get(forq.url("/api/v1/repos"))).json()).items;
  appendFileSync(join(path, "forq.yml"), "funding: { run_usd: 0.001 }\n");
  forq.git(path, "commit", "--quiet", "--all", "--message=Spend less");

  await click(page, `Fix #${BUG}`);
  await expect(region(page, "Verdict")).toContainText("The budget ran out");
  await page.goBack();
  await expect(row(page, BUG).getByRole("link", { name: "Over budget" })).toBeVisible();
});

test("the runs list follows all work, and holds it", async ({ page, forq }) => {
  await forq.demo(STALLED);
  await open(page, forq.link);
  const runs = await page.context().newPage();
  await open(runs, forq.url("/runs"));
  await expect(runs.getByText("No runs yet")).toBeVisible();

  await click(runs, "Pause all");
  await expect(page.getByRole("status")).toContainText("All work is paused");
  await burnDownAll(page);
  await expect(runs.getByRole("cell", { name: "Queued" })).toHaveCount(ISSUES);
  await click(page, "Resume all");
  await expect(row(runs, ISSUES)).toContainText("Implementing");

  await runs.getByLabel("Status").selectOption("aborted");
  await expect(runs).toHaveURL(/status=aborted/);
  await expect(runs.getByText("No runs match")).toBeVisible();
  await click(runs, "Abort all");
  await click(runs, "Keep going");
  await expect(runs.getByRole("alertdialog")).toBeHidden();
  await click(runs, "Abort all");
  await click(runs, "Abort everything");
  await expect(runs.getByRole("cell", { name: "Aborted" })).toHaveCount(ISSUES);
});

test("200 live runs share one stream, on every page of the queue", async ({ page, forq }) => {
  const queue = await serveQueue(forq, numbered(200), { reproduce: "sleep 600", fix: ":" });
  let streams = 0;
  page.on("request", (request) => request.resourceType() === "eventsource" && streams++);
  await open(page, queue);

  await burnDownAll(page);
  await expect(region(page, "Batch")).toContainText("0 of 200 done");
  await expect(row(page, 200)).toContainText("Implementing");
  await link(page, "Next page").click();
  await expect(page.getByRole("cell", { name: "Queued" })).toHaveCount(50);
  await click(page, "Abort");
  await click(page, "Abort the batch");
  await expect(page.getByRole("cell", { name: "Aborted" })).toHaveCount(50);
  expect(streams).toBe(1);
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "hydrated" : "with JavaScript off", () => {
    test.use({ javaScriptEnabled });

    test("a batch is confirmed, paused, resumed and aborted", async ({ page, forq }) => {
      await forq.demo(STALLED);
      await (javaScriptEnabled ? open(page, forq.link) : page.goto(forq.link));
      const batch = region(page, "Batch");
      await box(page, 2).click();
      await box(page, 5).click();
      if (!javaScriptEnabled) await click(page, "Review selection");
      await expect(region(page, "Selection")).toContainText("2 issues");
      await expect(batch).toHaveCount(0);

      await click(page, "Burn down");
      await expect(batch).toContainText("0 of 2 done");
      await click(page, "Pause");
      await expect(batch).toContainText("paused");
      await click(page, "Resume");
      await click(page, "Abort");
      // The question stays open while the status changes behind it.
      await expect(batch.getByText("running", { exact: true })).toBeVisible();
      await click(page, "Abort the batch");
      await expect(row(page, 5).getByRole("link", { name: "Aborted" })).toBeVisible();
    });
  });
}
