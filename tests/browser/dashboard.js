// Reads the dashboard as an operator would.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTab } from './harness.js';

const TRIES = 1200, RETRY_MS = 50;

/** Runs the assertions until they hold. */
export async function eventually(check) {
  for (let tries = 1; tries < TRIES; tries++) {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof assert.AssertionError)) throw error;
    }
    await sleep(RETRY_MS);
  }
  return check();
}

/** Waits until the element is visible and its text matches. */
export function shows(page, selector, pattern) {
  return eventually(async () => {
    const texts = await page.locator(`${selector}:visible`).allTextContents();
    assert.match(texts.join('\n'), pattern);
  });
}

export async function giveToken(page, token) {
  await page.getByLabel('Admin token').fill(token);
  await page.keyboard.press('Enter');
}

export async function openDashboard(t, server, options) {
  const page = await openTab(t, server.dashboard, options);
  await giveToken(page, server.token);
  await page.locator('#board').waitFor();
  return page;
}

/** The text of each cell of a table's body. */
export function cells(page, body) {
  return page.locator(body).evaluate(({ rows }) =>
    [...rows].map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** Where the heat map has the style sheet's colour of that name, as offsets in the canvas. */
export function pixelsOf(page, colour) {
  return page.locator('#heat').evaluate((canvas, name) => {
    const { width, height } = canvas;
    const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(name).trim().slice(1), 16);
    const { data } = canvas.getContext('2d').getImageData(0, 0, width, height);
    const pixels = new DataView(data.buffer);
    let box;
    for (let at = 0; at < width * height; at++) {
      if (pixels.getUint32(at * 4) !== wanted * 256 + 255) continue;
      const x = at % width, y = Math.floor(at / width);
      box = { left: Math.min(box?.left ?? x, x), top: box?.top ?? y,
        right: Math.max(box?.right ?? x, x), bottom: y };
    }
    return box;
  }, colour);
}
