import { expect, type Page } from "@playwright/test";
import { BUG, NEEDS_A_DECISION, NEEDS_A_SEARCH } from "../support/demo.js";
import { click, open, test } from "../support/fixtures.js";
import type { Forq } from "../support/forq.js";
import { review } from "../support/review.js";

/** A demo in which three runs have ended. Gives each address with words that only its data has. */
async function routes(page: Page, forq: Forq): Promise<[string, string][]> {
  await forq.demo();
  await page.goto(forq.link);
  const repoId = new URL(page.url()).pathname.split("/")[2];
  const headers = { authorization: `Bearer ${new URL(forq.link).searchParams.get("token")}` };
  const finish = async (number: number) => {
    const data = { repoId, target: { type: "issue", number } };
    const started = await page.request.post(forq.url("/api/v1/actions/implement"), {
      headers,
      data,
    });
    const run = `/runs/${(await started.json()).id}`;
    await page.request.get(forq.url(`/api/v1${run}/events`), { timeout: 0 });
    return run;
  };
  const [proven, searched, asking] = await Promise.all(
    [BUG, NEEDS_A_SEARCH, NEEDS_A_DECISION].map(finish),
  );
  const data = { repoId, action: "triage", all: true };
  const batch = await page.request.post(forq.url("/api/v1/actions/batch"), { headers, data });
  const triages: string[] = (await batch.json()).runs.map(
    ({ id }: { id: string }) => `/runs/${id}`,
  );
  for (const run of triages) await page.request.get(forq.url(`/api/v1${run}/events`));
  const repo = `/repos/${repoId}`;
  return [
    ["/", "halfsies"],
    [repo, "peak: 20 open"],
    [`${repo}/queue?issue=7&pick=2,3`, "Bread, cheese and apples"],
    [`${repo}/queue?pick=all`, "14 issues"],
    [`${repo}/triage`, "Close as a duplicate of #1"],
    [triages[13] ?? "", "Similar earlier issues"],
    [`${repo}/queue?tab=pulls`, "forq/1-"],
    [`${repo}/queue?issue=new`, "Create issue"],
    [`${repo}/golden`, "passed"],
    [`${repo}/settings`, "unittest"],
    ["/runs", "19.99 is saved as 19.98"],
    ["/runs?status=needs_human&unanswered=true", "euros"],
    [proven, "test_exact_cents"],
    [`${searched}?node=1`, "proven at depth 2"],
    [asking, "one currency"],
    ["/settings", "scripted-demo"],
    ["/nothing", "Nothing is at this address"],
  ];
}

test("every route hydrates, is accessible in both themes, and fits a phone", async ({
  page,
  forq,
  expectedErrors,
}) => {
  test.slow();
  expectedErrors.push(/status of 40[14]/);
  for (const [path, words] of await routes(page, forq)) {
    await open(page, forq.url(path));
    await expect(page.getByRole("main"), path).toContainText(words);
    await review(page);
  }
  await click(page, "Sign out");
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await review(page);
});

test.describe("with JavaScript off", () => {
  test.use({ javaScriptEnabled: false });

  test("every route shows its data", async ({ page, forq, expectedErrors }) => {
    expectedErrors.push(/status of 404/);
    for (const [path, words] of await routes(page, forq)) {
      await page.goto(forq.url(path));
      await expect(page.getByRole("main"), path).toContainText(words, { useInnerText: true });
    }
  });
});
