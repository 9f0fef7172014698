// Plays the game page with real keys and clicks. The page's `game` is only ever read.
import { openTab } from './harness.js';

const POLLING = { polling: 50 };

/** Waits until `holds`, run in the page with its game, gives something true, and returns that. */
export async function until(page, holds, argument) {
  const source = `window.game?.client.me && (${holds})(game, ${JSON.stringify(argument)})`;
  // A string would be evaluated in the page, which its Content-Security-Policy forbids.
  const deadline = Date.now() + 60_000;
  for (;;) {
    const found = await page.evaluate(source);
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`it never came true: ${source}`);
    await page.waitForTimeout(POLLING.polling);
  }
}

/** Waits until the map is drawn, so that clicks land where they should. */
export function arrived(page, map) {
  return until(page, (game, map) => {
    const drawn = stage.camera.toScreen(game.seenAt(game.client.me));
    return game.chart?.name === map && Math.hypot(drawn.x - innerWidth / 2, drawn.y - innerHeight / 2) < 2;
  }, map);
}

/** A new tab's guest, under that name or else the suggested one. */
export async function play(t, server, name, options) {
  const page = await openTab(t, server.play, options);
  if (name) await page.fill('#name', name);
  await page.click('#guest');
  await page.waitForSelector('#hud', { state: 'attached' });
  await arrived(page, await until(page, (game) => game.client.state.place.map));
  return page;
}

/** Where a page draws the entity of that name or type, in tiles. */
export function whereIs(page, name) {
  return until(page, (game, name) => {
    const entity = game.nearest(Infinity, (e) => e.name === name || e.type === name);
    const found = entity ?? (game.client.me.name === name && game.client.me);
    return found && game.seenAt(found);
  }, name);
}

/** The camera follows the player, so this first waits for it to come to rest. */
export async function clickAt(page, point) {
  const { x, y } = await until(page, (game, point) => {
    const { me } = game.client;
    const [seen, truly] = [game.seenAt(me), game.trulyAt(me)];
    const drawn = stage.camera.toScreen(truly);
    const still = me.motion.speed === 0 && Math.hypot(seen.x - truly.x, seen.y - truly.y) < 0.05;
    const centred = Math.hypot(drawn.x - innerWidth / 2, drawn.y - innerHeight / 2) < 3;
    return still && centred && stage.camera.toScreen(point);
  }, point);
  await page.mouse.click(x, y);
}

export async function clickOn(page, name) {
  const { x, y } = await whereIs(page, name);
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

export async function type(page, line) {
  await page.keyboard.press('Enter');
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

/** Waits for that text within an element. */
export function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}
