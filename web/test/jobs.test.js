// Whole jobs, done with no terminal.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  BlobReader,
  BlobWriter,
  TextReader,
  TextWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js";
import { FILE, FILES, RULES, designer, setQuestion } from "./designer.js";
import { program, scratch } from "./harness.js";

const STEEP = 'ruleset steep extends "../lantern"\noverride option target = 10\n';
const TWO = { ...FILES, "steep/steep.rules": STEEP };

/** The file that the page hands over when `act` is done. It never reaches the disk. */
async function downloaded(page, act) {
  await page.evaluate(() => {
    const { createObjectURL } = URL;
    let made;
    URL.createObjectURL = (blob) => createObjectURL((made = blob));
    window.handed = new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = async function () {
        resolve([this.download, [...new Uint8Array(await made.arrayBuffer())]]);
      };
    });
  });
  await act();
  const [name, bytes] = await page.evaluate(() => window.handed);
  return { name, content: Buffer.from(bytes) };
}

async function zip(files) {
  const writer = new ZipWriter(new BlobWriter(), { level: 0 });
  for (const [name, text] of Object.entries(files)) await writer.add(name, new TextReader(text));
  return Buffer.from(await (await writer.close()).arrayBuffer());
}

async function unzip(content) {
  const entries = await new ZipReader(new BlobReader(new Blob([content]))).getEntries();
  const read = async (entry) => [entry.filename, await entry.getData(new TextWriter())];
  return Object.fromEntries(await Promise.all(entries.map(read)));
}

function drop(page, name, content) {
  const dropped = ([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.querySelector("#editor .cm-content").dispatchEvent(event);
  };
  return page.evaluate(dropped, [name, [...content]]);
}

designer(
  "a setting is started, and a character joins the cast that it inherits",
  async ({ page, sees, pick, name, click, ask, read }) => {
    await pick("New game or setting");
    await name("dusk");
    await sees("#file-name", "dusk/dusk.rules");
    assert.match(await read("dusk/dusk.rules"), /ruleset dusk extends "..\/lantern"/);

    await page.locator("#ruleset").selectOption("steep");
    await sees("#file-name", "steep/");
    await click("+ New character");
    await name("Old Tom");
    await page.keyboard.insertText("grit = 3");
    await ask("100 + old_tom.grit + ann.grit");
    await sees("#figures td", "103");
  },
  TWO,
);

designer("files and rulesets are renamed and deleted, edits and all", async (bench) => {
  const { page, sees, pick, name, click, retype, read } = bench;
  await retype("2d6", "3d6");
  await click("Rename");
  await name("core.rules");
  await pick("Rename this one");
  await name("torch");
  await sees("#file-name", "torch/core.rules");
  await sees("#figures", "83.8%");
  assert.deepEqual([await read("torch/core.rules"), await read(FILE)], [RULES, null]);

  await click("hooks.rhai");
  await page.locator("#delete-file").click();
  await click("Delete");
  await sees("#problems", "hooks.rhai");
  await pick("Delete this one");
  await click("Delete");
  await page.locator(".welcome").waitFor();
  assert.equal(await read("torch/core.rules"), null);
  assert.ok(await page.locator("#elsewhere").isHidden());
});

designer(
  "a zip that comes out is read by the program, and goes in beside what is there",
  async ({ page, sees, pick, retype, read }) => {
    await page.locator("#ruleset").selectOption("steep");
    await sees("#file-name", "steep/");
    await retype("10", "12");
    const { name, content } = await downloaded(page, () => pick("Download this one"));
    assert.equal(name, "steep.zip");
    const { folder, remove } = scratch(await unzip(content));
    const odds = ["odds", "-r", join(folder, "steep"), "attempt(ann, luck() - 41)"];
    assert.match(execFileSync(program(), odds, { encoding: "utf8" }), /1\/36/);
    remove();

    await drop(page, name, content);
    await sees("#file-name", "steep_2/steep/steep.rules");
    await sees("#problem-count", "No problems");
    assert.equal(await read("steep/steep.rules"), STEEP);
    assert.equal(await read("steep_2/lantern/lantern.rules"), RULES);
  },
  TWO,
);

designer("a zip from any system goes in, and a bad one changes nothing", async (bench) => {
  const { page, sees, read } = bench;
  const rules = "\ufeffruleset fen\r\nconst depth = 3\r\n";
  const whole = await zip({
    "Fen\\fen.rules": rules,
    "Fen\\map.png": "",
    "__MACOSX/Fen/._fen.rules": "",
  });
  const spoilt = Buffer.from(whole);
  spoilt.write("4", spoilt.indexOf("= 3") + 2);
  for (const [name, content, why] of [
    ["spoilt.zip", spoilt, "spoilt.zip can't be unpacked"],
    ["short.zip", whole.subarray(0, 60), "short.zip can't be unpacked"],
    ["cast.zip", await zip({ "cast.toml": "[ann]" }), "no ruleset in cast"],
  ]) {
    await drop(page, name, content);
    await sees("#alert", why);
  }
  assert.equal(await read("Fen/fen.rules"), null);
  await drop(page, "fen.zip", whole);
  await sees("#alert", "map.png");
  await sees("#editor", "depth = 3");
  assert.equal(await read("Fen/fen.rules"), rules);
});

designer.chromium("a folder is dropped, or picked", async ({ page, sees, read }) => {
  const { folder, remove } = scratch({ ...FILES, "lantern/.git/config.toml": "" });
  const path = join(folder, "lantern");
  const protocol = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await protocol.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
  }
  await sees("#file-name", "lantern_2/");
  await page.locator("#folder-input").setInputFiles(path);
  await sees("#file-name", "lantern_3/");
  assert.equal(await read("lantern_2/hooks.rhai"), readFileSync(join(path, "hooks.rhai"), "utf8"));
  assert.equal(await read("lantern_3/.git/config.toml"), null);
  remove();
});

designer("a chart and its figures are downloaded, and say what was changed", async (bench) => {
  const { page, sees, click, retype } = bench;
  await retype("2d6", "3d6");
  await page.getByLabel("target, as a number").press("ArrowUp");
  await page.getByLabel("The chart's title").fill("Three dice");
  await sees("#chart:not(.stale)", "Three dice");
  await sees("#figures", "74.1%");
  const chart = await downloaded(page, () => click("Download chart"));
  assert.equal(chart.name, "Three-dice.svg");
  for (const words of [/Three dice/, /target = 9/, /Was in .*2d6/, /Now in .*3d6/]) {
    assert.match(chart.content.toString(), words);
  }
  const { content } = await downloaded(page, () => click("Download CSV"));
  assert.match(content.toString(), /now,0,outcome,true,0\.7407/);
});

designer("a long answer can be shown whole, and a sweep that is left over waits", async (bench) => {
  const { page, sees, click } = bench;
  await setQuestion(page, "d200 + 1000");
  await sees(".sweep", "not used");
  await click("Show all");
  await sees("#figures td", /^1117$/);
  assert.doesNotMatch(await page.locator("#figures").textContent(), /--/);
});

designer("changes that don't touch are both kept", async (bench) => {
  const { page, click, retype, read, write, comeBack } = bench;
  await retype("2d6", "3d6");
  await write(FILE, RULES.replace("unused = 1", "unused = 2"));
  await comeBack();
  await click("Compare");
  await click("Keep both changes");
  await page.locator("#save:disabled").waitFor();
  assert.equal(await read(FILE), RULES.replace("2d6", "3d6").replace("unused = 1", "unused = 2"));
});

designer(
  "unsaved work in another ruleset stays in sight",
  async ({ page, sees, click, retype }) => {
    await retype("2d6", "3d6");
    await page.locator("#ruleset").selectOption("/");
    await click("1 unsaved file elsewhere");
    await click("lantern.rules, in lantern");
    await sees("#editor", "3d6");
  },
);

designer(
  "any two rulesets are compared, and so are the saved rules and the edited ones",
  async ({ page, sees, retype }) => {
    await page.getByRole("tab", { name: "Changes" }).click();
    await sees("#differences", "The rules are the same");
    await retype("2d6", "3d6");
    await sees("#differences .difference", "3d6");
    await sees("#differences td", "83.8");
    await page.locator("#other").selectOption("steep");
    await page.locator("#scope").selectOption("question");
    await sees("#differences:not(.stale)", "steep → lantern");
    await sees("#differences .difference", "target");
  },
  TWO,
);

designer("the tests' status follows the rules, there and back", async ({ page, sees, retype }) => {
  await page.getByRole("tab", { name: "Tests" }).click();
  await sees("#test-summary", "1 test");
  await retype("2d6", "3d6");
  await sees("#test-summary", "have changed");
  await page.keyboard.press("ControlOrMeta+z");
  await sees("#test-summary", "1 test");
});

designer("lines are indented, and problems don't hide the one being typed", async (bench) => {
  const { page, sees, read } = bench;
  await page.locator("#editor .cm-content").press("ControlOrMeta+End");
  await page.keyboard.insertText("\n".repeat(80));
  await page.keyboard.type("rule f() {\nif true {\nnobody\nnothing\nnowhere");
  await sees("#problems", "nowhere");
  await page.waitForFunction(() => {
    const edge = (it) => document.querySelector(it).getBoundingClientRect().bottom;
    return edge("#editor .cm-activeLine") <= edge("#editor") + 1;
  });
  await page.keyboard.press("ControlOrMeta+s");
  await page.locator("#save:disabled").waitFor();
  const typed = "rule f() {\n  if true {\n    nobody\n    nothing\n    nowhere\n  }\n}";
  assert.equal((await read(FILE)).slice(RULES.length).trim(), typed);
});

designer("a pane is resized, and the chart's words keep their size", async ({ page }) => {
  const fitted = async () => {
    await page.waitForFunction(() => {
      const chart = document.querySelector("#chart svg");
      return Math.abs(chart.viewBox.baseVal.width - chart.clientWidth) < 1;
    });
    return (await page.locator("#chart svg").boundingBox()).width;
  };
  const before = await fitted();
  for (let n = 0; n < 5; n++) await page.getByLabel("Width of the results").press("ArrowRight");
  assert.ok((await fitted()) < before - 100);
});

designer(
  "on a phone, file names are whole and nothing is wider than the page",
  async ({ page }) => {
    const overflowing = (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length;
    assert.equal(await page.locator("html, #files button span").evaluateAll(overflowing), 0);
  },
  FILES,
  { viewport: { width: 390, height: 844 } },
);
