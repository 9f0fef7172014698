// Plays the game page with real keys and clicks. Its `game` and `stage` are only ever read.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openTab } from './harness.js';

const PATIENCE_MS = 60_000;
const POLL_MS = 30;
/** Drawing without a GPU costs by the pixel. */
const SCREEN = { deviceScaleFactor: process.env.SCREENSHOTS ? 1 : 0.5 };

/** Settings for a server whose day is at that hour, and passes in real time. */
export function atHour(hour) {
  const midnight = new Date(Date.now() - hour * 3_600_000).toISOString().slice(0, 19);
  return [`light.world_start_utc=${midnight}Z`, 'light.seconds_per_minute=60'];
}

/** The page reloads itself to come back into the game, some time after the click that asks it. */
function unlessReloading(error) {
  if (!error.message.includes('Execution context was destroyed')) throw error;
}

/** Waits until `holds`, run in the page with its game, gives something true, and returns that. */
export async function until(page, holds, argument) {
  const source = `window.game?.client.me && (${holds})(game, ${JSON.stringify(argument)})`;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await page.evaluate(source).catch(unlessReloading);
    if (found) return found;
  }
  throw new Error(`this never came true: ${source}`);
}

/** Waits for that text within an element. */
export function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

export function arrived(page, map) {
  return until(page, (game, map) => game.chart?.name === map, map);
}

/** Runs in the page. Ten pictures a second are enough to play by. */
function drawLess() {
  window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
}

export async function open(t, server, options) {
  const page = await openTab(t, server.play, { ...SCREEN, prepare: drawLess, ...options });
  if (process.env.SCREENSHOTS) return page;
  // A toast would fade before a busy machine had looked for it.
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Animation.setPlaybackRate', { playbackRate: 0 });
  return page;
}

/** A new tab's guest, under that name or else the suggested one. */
export async function play(t, server, name, options) {
  const page = await open(t, server, options);
  if (name) await page.fill('#name', name);
  await page.click('#guest');
  await page.waitForSelector('#hud');
  await until(page, (game) => !!game.chart);
  return page;
}

export function nameIn(page) {
  return until(page, (game) => game.client.me.name);
}

/** Where a page draws the nearest other entity of that name or type, in tiles. */
export function whereIs(page, name) {
  return until(page, (game, name) => {
    const entity = game.nearest(Infinity, (other) => other.name === name || other.type === name);
    return entity && game.seenAt(entity);
  }, name);
}

/** Waits until the player and the camera have come to rest, and says where, in tiles. */
export function atRest(page) {
  return until(page, (game) => {
    const { me } = game.client;
    const here = game.trulyAt(me);
    const { x, y } = stage.camera.toScreen(here);
    return me.motion.speed === 0 && Math.hypot(x - innerWidth / 2, y - innerHeight / 2) < 3 && here;
  });
}

export async function clickAt(page, point) {
  await atRest(page);
  const { x, y } = await page.evaluate((point) => stage.camera.toScreen(point), point);
  const hit = await page.evaluate(([x, y]) => document.elementFromPoint(x, y)?.id, [x, y]);
  assert.equal(hit, 'stage', `${point.x},${point.y} is off the screen or under a panel`);
  await page.mouse.click(x, y);
}

export async function clickOn(page, name) {
  const { x, y } = await whereIs(page, name);
  await until(page, (_, point) => !!stage.entityAt(point), { x, y: y - 0.4 });
  await clickAt(page, { x, y: y - 0.4 });
}

/** By a click on the middle of a tile. */
export async function walkTo(page, x, y) {
  const point = { x: x + 0.5, y: y + 0.5 };
  await clickAt(page, point);
  await until(page, (game, point) => {
    const { x, y } = game.trulyAt(game.client.me);
    return game.client.me.motion.speed === 0 && Math.hypot(x - point.x, y - point.y) < 0.4;
  }, point);
}

export async function say(page, line) {
  await page.keyboard.press('Enter');
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

/** Opens the bag if it is shut, chooses an item, and presses one of its buttons. */
export async function doWith(page, item, action) {
  if (await page.isHidden('#bag')) await page.keyboard.press('b');
  await page.click(`#bag [title="${item}"]`);
  await page.click(`#bag-details >> text=${action}`);
}
