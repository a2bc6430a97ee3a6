import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, type Page } from "@playwright/test";
import { BUG, NEEDS_A_DECISION } from "../support/demo.js";
import { addRepository, test as base, click, link, open, region } from "../support/fixtures.js";
import { FIXES, type Forq, REPRODUCES } from "../support/forq.js";
import { review } from "../support/review.js";

const KEY = "sk-typed-0123456789-wxyz";
const HOSTILE = "<img src=x onerror=alert(1)>";

const test = base.extend<{ provider: string }>({
  /** The base URL of a stand-in that takes only `KEY`, and quotes any other. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  provider: async ({}, use) => {
    const server = createServer(({ headers: { authorization } }, response) => {
      const isKnown = authorization === `Bearer ${KEY}`;
      response.writeHead(isKnown ? 200 : 401, { connection: "close" });
      const reply = { choices: [{ message: { content: "ok" } }] };
      response.end(JSON.stringify(isKnown ? reply : { error: `Unknown: ${authorization}` }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
    server.close();
  },
});

async function saveKey(page: Page, provider: string, key: string): Promise<void> {
  await page.getByLabel("API key").fill(key);
  await page.getByLabel("Base URL").fill(provider);
  await click(page, "Test and save");
}

function onlyRepository(forq: Forq): string {
  return JSON.parse(forq.run("repos", "--json")).items[0].id;
}

function commitConfig(forq: Forq, repository: string, text: string): void {
  forq.write("sums/forq.yml", text);
  forq.git(repository, "commit", "--quiet", "--all", "--message=Configure");
}

const figure = (page: Page, name: string) =>
  page.locator(".glance > div").filter({ hasText: name }).locator(".amount");

for (const javaScriptEnabled of [true, false]) {
  test.describe(`with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => {
    test.use({ javaScriptEnabled });
    const visit = (page: Page, url: string) =>
      javaScriptEnabled ? open(page, url) : page.goto(url);

    test("the first steps tick off from real state", async ({ page, forq, provider }) => {
      await forq.serve();
      await visit(page, forq.link);
      const done = page.getByRole("img", { name: "Done" });
      await expect(done).toHaveCount(0);
      await saveKey(page, provider, KEY);
      await expect(done).toHaveCount(1);
      await addRepository(page, forq.repository());
      await expect(page).toHaveURL(/queue$/);

      await visit(page, forq.url("/"));
      await expect(region(page, "First steps")).toHaveCount(0);
      forq.run("model", "remove");
      forq.run("issues", "new", "sums", "double is wrong");
      await visit(page, forq.url("/"));
      await expect(done).toHaveCount(2);
      await expect(region(page, "First steps").getByRole("link")).toHaveText(["Add a model key"]);

      await link(page, "1 open in the queue of sums").click();
      await expect(page).toHaveURL(/queue$/);
      await page.goBack();
      await page.getByRole("table").getByRole("link", { name: "sums", exact: true }).click();
      await expect(figure(page, "Open issues")).toHaveText("1");
    });

    test("a key is tried, kept out of sight and removed", async ({
      page,
      forq,
      provider,
      expectedErrors,
    }) => {
      expectedErrors.push(/status of (401|422)/);
      const urls: string[] = [];
      page.on("request", (request) => urls.push(request.url()));
      await forq.serve();
      await visit(page, forq.link);
      await visit(page, forq.url("/settings"));
      const [model, machine] = [region(page, "Model"), region(page, "Machine")];
      await expect(machine).toContainText("no model key is set");

      await page.getByLabel("Provider").selectOption("Nebius");
      await saveKey(page, provider, "sk-typed-but-wrong-0000");
      await expect(model.getByRole("alert")).toContainText("refused the key (HTTP 401)");
      if (!javaScriptEnabled) await page.getByLabel("Provider").selectOption("Nebius");
      await saveKey(page, provider, KEY);
      await expect(model).toContainText("••••wxyz");
      await expect(model.getByRole("alert")).toHaveCount(0);
      await expect(machine).toContainText("from nebius");
      await expect(page.getByLabel("API key")).toHaveValue("");
      await expect(page.getByLabel("Provider")).toHaveValue("nebius");
      await expect(page.getByLabel("Base URL")).toHaveValue(provider);

      // A failed plain form comes back with its error in the URL, in base64.
      const errors = urls.map((url) => new URL(url).searchParams.get("__err") ?? "");
      const decoded = errors.map((error) => Buffer.from(error, "base64url").toString()).join("");
      expect(decoded.includes("refused the key")).toBe(!javaScriptEnabled);
      expect([...urls, decoded, await page.content(), forq.stderr].join()).not.toContain(
        "sk-typed",
      );

      await click(page, "Remove the stored key");
      await expect(model).toContainText("No model key is set");
      await expect(region(page, "Budgets and limits")).toContainText("FORQ_MAX_DAY_USD");
      await click(page, "Sign out of this browser");
      await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    });

    test("a personal key is tried, kept out of sight and removed", async ({
      page,
      forq,
      provider,
      expectedErrors,
    }) => {
      expectedErrors.push(/status of 422/);
      await forq.serve({ FORQ_PERSONAL_PROVIDERS: `openai=${provider}` });
      await visit(page, forq.link);
      await visit(page, forq.url("/settings"));
      const personal = region(page, "Personal key");
      await personal.getByLabel("Your key").fill("sk-typed-but-wrong-0000");
      await click(page, "Add your key");
      await expect(personal.getByRole("alert")).toContainText("refused the key (HTTP 401)");
      await personal.getByLabel("Your key").fill(KEY);
      await click(page, "Add your key");
      await expect(personal).toContainText("••••wxyz");
      await expect(personal.getByLabel("Your key")).toHaveValue("");
      await expect(region(page, "Model")).toContainText("No model key is set");

      await click(page, "Remove your key");
      await expect(personal).toContainText("Add your key");
    });

    test("the agents are listed, checked and tried", async ({ page, forq, expectedErrors }) => {
      // A plain form's reply is no page, so the browser guesses where the icon is.
      if (!javaScriptEnabled) expectedErrors.push(/status of 404/);
      forq.run("repos", "add", forq.repository({ reproduce: "", fix: "" }));
      forq.write("bin/script-agent", `#!/bin/sh\necho '${HOSTILE}'; echo tried >note.txt\n`);
      await forq.serve();
      await visit(page, forq.link);
      await visit(page, forq.url("/settings"));
      const agents = region(page, "Agents");
      await expect(agents).toContainText("npm install -g @opencoven/coven-code");
      await click(page, "Check the agents");
      await expect(page.locator("body")).toContainText("starts in a fork");

      await visit(page, forq.url("/settings"));
      await agents.getByRole("combobox", { name: "Agent" }).selectOption("script");
      await agents.getByLabel("Prompt").fill("Leave a note");
      await click(page, "Send the prompt");
      await expect(page.locator("body")).toContainText("+tried");
    });

    test("a repository's pages show its golden and its settings, sound or broken", async ({
      page,
      forq,
    }) => {
      const repository = forq.repository({ reproduce: REPRODUCES, fix: FIXES });
      forq.run("repos", "add", repository);
      forq.run("issues", "new", "sums", HOSTILE);
      await forq.serve();
      await visit(page, forq.link);
      const go = (ending: string) =>
        visit(page, forq.url(`/repos/${onlyRepository(forq)}${ending}`));
      await go("/golden");
      await expect(page.getByRole("heading", { name: "Not built yet" })).toBeVisible();

      forq.run("implement", "sums", "1");
      await go("");
      await expect(figure(page, "Verified fixes")).toHaveText("1");
      await expect(region(page, "Recent runs")).toContainText(HOSTILE);
      await link(page, "Details").click();
      await expect(region(page, "Baseline")).toContainText("1 passed, 0 failed");
      await expect(region(page, "Commands")).toContainText("python3 -m unittest");

      const install = `echo '${HOSTILE}'; exit 3`;
      commitConfig(
        forq,
        repository,
        `golden:\n  install: ${install}\nactions: { agent: script, width: 9 }`,
      );
      expect(() => forq.run("implement", "sums", "1")).toThrow();
      await go("/golden");
      await expect(page.getByRole("alert")).toContainText(`exited with 3:\n${HOSTILE}`);
      await link(page, "See the settings").click();
      const value = (key: string) => page.getByRole("row").filter({ hasText: key });
      await expect(value("golden.install")).toContainText(`${install}file line 2`);
      await expect(value("test.command")).toContainText("detected from test_sums.py");
      await expect(value("actions.width")).toContainText("capped by FORQ_MAX_WIDTH");

      commitConfig(forq, repository, `test:\n  comand: ${HOSTILE}\n`);
      await go("/settings");
      await expect(page.getByRole("alert")).toContainText("line 2: unknown key `comand`");
      await expect(region(page, "File").locator("[aria-current]")).toContainText(HOSTILE);
      await expect(region(page, "File")).toContainText(
        forq.git(repository, "rev-parse", "HEAD").slice(0, 10),
      );
      await expect(page.locator("img")).toHaveCount(0);
      for (const ending of ["", "/golden", "/settings"]) {
        expect((await page.request.get(forq.url(`/repos/nothing${ending}`))).status()).toBe(404);
      }
    });
  });
}

test("the overview follows runs with no reload, in dollars", async ({ page, forq }) => {
  await forq.demo();
  await open(page, forq.link);
  const repoId = new URL(page.url()).pathname.split("/")[2];
  await open(page, forq.url(`/repos/${repoId}`));
  await expect(region(page, "Golden")).toContainText("not built yet");
  const headers = { authorization: `Bearer ${new URL(forq.link).searchParams.get("token")}` };
  for (const number of [BUG, NEEDS_A_DECISION]) {
    const data = { repoId, target: { type: "issue", number } };
    await page.request.post(forq.url("/api/v1/actions/implement"), { headers, data });
  }
  await expect(figure(page, "Verified fixes")).toHaveText("1");
  await expect(figure(page, "Need you")).toHaveText("1");
  await expect(figure(page, "Per verified fix")).toHaveText(/^\$0\.\d*[1-9]/);
  await expect(region(page, "Golden")).toContainText("ready");
  await expect(region(page, "Needs you")).toContainText(`#${NEEDS_A_DECISION}`);
});

test("the first steps and the settings are accessible, and fit a phone", async ({ page, forq }) => {
  await forq.serve();
  await open(page, forq.link);
  await review(page);
  await open(page, forq.url("/settings"));
  await review(page);
  await click(page, "System");
  await expect(page.getByRole("button", { name: "(chosen)" })).toContainText("System");
  forq.run("repos", "add", forq.repository());
  await open(page, forq.url("/"));
  await review(page);
});
