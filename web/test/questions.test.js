// Each kind of question has its place on the page.

import assert from "node:assert/strict";
import { FILE, FILES, RULES, designer, setQuestion } from "./designer.js";

designer(
  "each line is a question, and a mistake is marked in its own",
  async ({ page, sees, ask }) => {
    await ask("d4 + 100\n\n2d2 + 100");
    await sees("#chart", /d4 \+ 100.*2d2 \+ 100/s);
    await page.getByLabel("Which chance").selectOption("at_most");
    await sees("#chart", /at most/i);
    await ask("d6\nd8 + nobody");
    await sees("#query .cm-lintRange-error", /^nobody$/);
    await ask("100 + d1\n200 + d1");
    await page.getByRole("tab", { name: "Roll" }).click();
    await sees("#rolled", /101.*201/);
  },
  {},
);

designer("a target, the best builds and what matters most are found", async (bench) => {
  const { page, sees, ask } = bench;
  const find = page.locator("[name=goal]");
  await find.selectOption("target");
  await page.getByLabel("The target").fill("70%");
  await sees("#figures", /n = 2/);

  await ask("d1 + 100 * n", "n", "1..9");
  await find.selectOption("top");
  await page.getByLabel("How many").fill("1");
  await page.locator("#filter input").fill("n <= 7");
  await sees("#figures:not(.stale)", "701");

  await setQuestion(page, "attempt(ann, 0)");
  await find.selectOption("weigh");
  await sees("#chart:not(.stale)", "ann.grit");
  await sees("#figures", "target");
});

designer("a bar opens as a play that ends so, where the slider stands", async (bench) => {
  const { page, sees, ask, answered } = bench;
  await ask("10 * n + d2", "n", "1..9");
  await sees("#figures td", /^91\.5/);
  await page.locator(".sweep [type=range]:enabled").press("End");
  await answered("n = 9");
  await page.locator("#chart [data-story]").last().click();
  await sees(".story output", "92");
});

designer(
  "the options that are listed are those that change the answer",
  async ({ page, sees, ask }) => {
    await ask("gamble(ann, false)");
    await sees("#options", "first_luck");
    assert.equal(await page.getByRole("slider", { name: "stakes" }).count(), 0);
  },
  {
    ...FILES,
    [FILE]: `${RULES}option stakes = 2
option first_luck = 1
field fortune = first_luck
rule gamble(who: Character, bold: bool) = who.fortune + if bold { stakes } else { d2 }\n`,
  },
);
