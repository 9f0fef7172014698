// Connections that break, and servers that go away.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sdk, startServer } from './harness.js';
import { clickOn, nameIn, open, play, say, shows, until } from './player.js';

const server = await startServer();

/**
 * A tab whose WebSockets pass through the test. `wire.cut()` breaks the present one, and
 * `wire.edit` turns each batch of the server's messages into what the page gets, in one piece.
 * They wait for `wire.held`, if that is a promise.
 */
async function openWired(t) {
  const page = await open(t, server);
  const wire = { edit: (messages) => messages };
  await page.routeWebSocket(/./, (socket) => {
    const far = socket.connectToServer();
    let whole = true;
    wire.cut = () => {
      whole = false;
      return Promise.all([socket.close(), far.close()]);
    };
    socket.onMessage((bytes) => whole && far.send(bytes));
    far.onMessage(async (bytes) => {
      await wire.held;
      const messages = [...new sdk.Splitter().push(bytes)].map(sdk.decodeMessage);
      socket.send(Buffer.concat(wire.edit(messages).map(sdk.encodeMessage)));
    });
  });
  await page.reload();
  return { page, wire };
}

test('a resume keeps the guild without news, and one that loses the character says so', async (t) => {
  const { page, wire } = await openWired(t);
  await page.click('#guest');
  await page.waitForSelector('#hud');
  await say(page, '/found Night Owls');
  await shows(page, '#chat-log', 'You are in the guild Night Owls.');
  const before = await page.evaluateHandle(() => game.client.state.guild);
  await wire.cut();
  await page.waitForFunction((before) => (game.client.state.guild ?? before) !== before, before);
  await until(page, (game) => game.client.status === 'world');
  await say(page, '/resign');
  await until(page, (game) => !game.client.state.guild);
  assert.deepEqual(await page.locator('#chat-log p', { hasText: 'guild' }).allTextContents(), [
    'You are in the guild Night Owls. /g speaks to it.',
    'You are no longer in the guild Night Owls.',
  ]);

  wire.edit = (messages) => messages
    .filter(({ op }) => op === 'WELCOME' || op === 'LOGGED_IN')
    .map((message) => ({ ...message, character: 0n }));
  await wire.cut();
  await shows(page, '#ended', 'could not bring your character back');
});

test('a close that comes with the first frame is shown', async (t) => {
  const { page, wire } = await openWired(t);
  const close = { op: 'CLOSE', reason: 'shutdown', detail: '' };
  wire.edit = (messages) => messages.flatMap((one) => (one.op === 'FRAME' ? [one, close] : one));
  await page.click('#guest');
  await shows(page, '#entrance', 'The server has shut down.');
});

test('a click on a far merchant outlasts a late answer', async (t) => {
  const { page, wire } = await openWired(t);
  await page.click('#guest');
  await until(page, (game) => !!game.chart);
  await page.exposeFunction('hold', () => void (wire.held = sleep(800)));
  await page.evaluate(() => addEventListener('pointerdown', () => window.hold(), true));
  await clickOn(page, 'merchant');
  await shows(page, '#dialogue', 'What will it be?');
});

test('the page outlasts a restart, however soon the player tries again', async (t) => {
  const page = await play(t, server, 'Fay');
  await server.stop();
  await page.click('#return');
  await shows(page, '#ended', 'The server cannot be reached.');
  await server.start();
  await Promise.all([page.waitForEvent('load'), page.click('#return')]);
  assert.equal(await nameIn(page), 'Fay');
});
