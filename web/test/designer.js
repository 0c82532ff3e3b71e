// A test that uses the page as a designer would, on a small ruleset.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { IS_FIREFOX, IS_SITE, find, launch, workbench } from "./harness.js";

export const RULES = `/// Lanterns in the dark 🏮.
ruleset lantern

/// What a roll has to reach.
option target: 2..12 = 8
option unused = 1
/// How hard a character can push.
attribute grit: 0..6 = 0

/// Tries something risky.
rule attempt(who: Character, bonus: int) = 2d6 + who.grit + bonus >= target
hook luck() -> int from "hooks.rhai"

test "a high roll succeeds" {
  with dice [4, 4] { expect attempt(ann, 0) }
}
snapshot "attempts" {
  odds attempt(ann, n) for n in 0..3
}
`;
export const FILE = "lantern/lantern.rules";
export const FILES = {
  [FILE]: RULES,
  "lantern/hooks.rhai": "fn luck() { 41 }\n",
  "lantern/cast.toml": "[ann]\ngrit = 0\n",
};

/** It is launched by the first test, since a file may have none for this transport. */
let browser;
after(() => browser?.close());

/** `fill` would select behind the editor's back, and a reply that comes just then undoes that. */
export async function setQuestion(page, query) {
  await page.getByRole("textbox", { name: "Question" }).press("ControlOrMeta+a");
  await (query ? page.keyboard.insertText(query) : page.keyboard.press("Delete"));
}

/** Opens the workbench in a page, and gives what can be done there once it has drawn a chart. */
async function visit(page, address) {
  await page.goto(address);
  /** Waits until the chart is an answer. On a busy machine, any question may first be estimated. */
  const answered = (hasText) =>
    page.locator(".stage:not(.estimated) > #chart:not(.stale) svg", { hasText }).waitFor();
  await answered();
  assert.equal(await page.locator("#alert-text").textContent(), "");
  return {
    page,
    answered,
    sees: (selector, hasText) =>
      page.locator(selector, { hasText }).first().waitFor({ state: "attached" }),
    click: (name) => page.getByRole("button", { name, exact: true }).last().click(),
    /** A browser without a screen never says that its window has the keyboard again. */
    comeBack: () => page.evaluate(() => dispatchEvent(new Event("focus"))),
    /** Picks something from the Rulesets menu. */
    async pick(name) {
      await page.getByText("Rulesets", { exact: true }).click();
      await page.locator(".menu").getByRole("button", { name }).click();
    },
    /** Gives the dialog that is open a name, and waits until it has been taken. */
    async name(text) {
      await page.locator("#dialog input").fill(text);
      await page.keyboard.press("Enter");
      await page.locator("#dialog").waitFor({ state: "hidden" });
    },
    async retype(words, text) {
      await find(page, words);
      await page.keyboard.insertText(text);
    },
    async ask(query, ...sweep) {
      await page.bringToFront();
      for (const remove of await page.getByLabel("Remove this sweep").all()) await remove.click();
      await setQuestion(page, query);
      // A list of completions would come late, and might cover what is clicked next.
      await page.keyboard.press("Escape");
      if (sweep.length === 0) return;
      await page.getByRole("button", { name: "+ Sweep" }).click();
      await page.getByLabel("Name to sweep").fill(sweep[0]);
      await page.getByLabel("Values to sweep").fill(sweep[1]);
    },
  };
}

/** A test of a page that has drawn its first chart, and that must end with no fault. */
export function designer(title, body, files = FILES, options = {}) {
  test(title, { timeout: 300_000 }, async (t) => {
    const bench = await workbench((browser ??= await launch()), files, options);
    t.after(bench.close);
    const anotherTab = async (address = bench.address) =>
      visit(await bench.page.context().newPage(), address);
    await body({ ...bench, ...(await visit(bench.page, bench.address)), anotherTab });
    assert.deepEqual(bench.faults, []);
  });
}

const only = (isWanted) => (isWanted ? designer : () => {});
/** For a test that stops the server, or holds back its replies. */
designer.served = only(!IS_SITE);
designer.site = only(IS_SITE);
/** Firefox's driver can't drag a folder, pretend a dark desktop or pass on a reply that it held. */
designer.chromium = only(!IS_FIREFOX);
designer.holding = only(!IS_SITE && !IS_FIREFOX);
