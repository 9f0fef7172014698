// Getting in, getting about, and being seen.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { screenshot, startServer } from './harness.js';
import {
  arrived, atHour, atRest, clickAt, clickOn, doWith, nameIn, open, play, say, shows, until, walkTo,
  whereIs,
} from './player.js';

const QUICK = { walk_speed: 12 };
const server = await startServer({ world: QUICK, settings: atHour(12) });

async function order(verb, body) {
  const headers = { 'Authorization': `Bearer ${server.token}`, 'Content-Type': 'application/json' };
  const request = { method: 'POST', headers, body: JSON.stringify(body) };
  const response = await fetch(`${server.dashboard}api/${verb}`, request);
  assert(response.ok, await response.text());
}

/** How many pixels of a canvas have exactly that colour. */
function countPixels(game, [id, ...color]) {
  const canvas = document.getElementById(id);
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) count += color.every((part, j) => data[i + j] === part);
  return count;
}

test('two tabs see each other move, pick up an item and take a portal', async (t) => {
  const ann = await play(t, server);
  const bob = await play(t, server, undefined, { beside: ann });
  const [annName, bobName] = [await nameIn(ann), await nameIn(bob)];
  assert.notEqual(annName, bobName);
  const sees = (page, name, x, y) => until(page, (game, [name, x, y]) => {
    const at = game.seenAt(game.nearest(Infinity, (entity) => entity.name === name));
    return Math.hypot(at.x - x, at.y - y) < 0.5;
  }, [name, x, y]);

  // Ann goes by the keys to the west end of the road, where the trees stop her.
  await ann.keyboard.down('a');
  await until(ann, (game) => game.trulyAt(game.client.me).x < 2);
  const end = await atRest(ann);
  await ann.keyboard.up('a');
  assert(end.x >= 1);
  await sees(bob, annName, end.x, end.y);
  await walkTo(bob, 24, 17);
  await sees(ann, bobName, 24.5, 17.5);

  await doWith(bob, 'Potion', 'Drop');
  await walkTo(bob, 26, 15);
  await walkTo(ann, 13, 17);
  await walkTo(ann, 20, 17);
  await screenshot(ann, 'play-town');
  await whereIs(bob, 'potion');
  await clickOn(ann, 'potion');
  await until(bob, (game) => !game.nearest(Infinity, (entity) => entity.type === 'potion'));
  await ann.keyboard.press('b');
  await ann.waitForSelector('#bag [aria-label="Potion (6)"]');

  await bob.keyboard.down('ArrowRight');
  await arrived(bob, 'field');
  await bob.keyboard.up('ArrowRight');
  await shows(bob, '#place', 'The Ashen Field');
  await until(ann, (game) => !game.nearest(Infinity, (entity) => entity.kind === 'player'));
  await ann.keyboard.press('b');
  await walkTo(ann, 30, 15);
  await clickAt(ann, { x: 39.5, y: 15.5 });
  await arrived(ann, 'field');
  await whereIs(ann, bobName);

  await ann.reload();
  await arrived(ann, 'field');
  assert.equal(await nameIn(ann), annName);
  assert.equal(await bob.isHidden('#ended'), true);
});

test('chat and announcements stay text, and a kick and a ban give their reasons', async (t) => {
  const markup = '<img src=x onerror=alert(1)><b>bold</b>';
  const page = await play(t, server, 'Cleo Vane');
  const dan = await server.join('Dan Marsh');
  await say(page, markup);
  await shows(page, '#chat-log .say', `Cleo Vane: ${markup}`);
  await dan.whisper('Cleo Vane', markup);
  await shows(page, '#chat-log .whisper', `Dan Marsh: ${markup}`);
  const reply = new Promise((resolve) => {
    dan.on('HEARD', (line) => line.channel === 'whisper' && resolve(line));
  });
  await say(page, '/w Dan Marsh: was, asked: wasd');
  assert.equal((await reply).text, 'was, asked: wasd');
  await say(page, '/w Nobody: hello');
  await shows(page, '#toasts', 'Nobody has that name.');
  await order('announce', { text: `Back soon ${markup}` });
  await shows(page, '#toasts .system', `Back soon ${markup}`);

  await order('kick', { player: 'Cleo Vane', reason: markup });
  await shows(page, '#ended', `An operator has removed you from the game. (${markup})`);
  assert.equal(await page.locator('img').count(), 0);
  await page.click('#return');
  assert.equal(await nameIn(page), 'Cleo Vane');
  await order('ban', { player: 'Cleo Vane', reason: 'Gold selling' });
  await shows(page, '#ended', 'This account is banned for good: Gold selling');
  await page.click('#return');
  await shows(page, '#entrance', /This account is banned for good: Gold selling/);
});

test('without guests it asks for an account, and says when the server has gone', async (t) => {
  const closed = await startServer({ settings: ['accounts.guests=off'] });
  const page = await open(t, closed);
  const submit = async (button, password) => {
    await page.fill('#login', 'eve');
    await page.fill('#password', password);
    await page.click(`#account-form >> text=${button}`);
  };
  await shows(page, '#entrance', 'This server takes no guests');
  assert.equal(await page.isHidden('#guest'), true);
  await page.fill('#name', 'Eve');
  await submit('Register', 'correct-horse');
  assert.equal(await nameIn(page), 'Eve');
  await page.reload();
  await page.click('#leave');
  await submit('Log in', 'wrong-horse');
  await shows(page, '#entrance', 'That name and password do not match.');
  await submit('Log in', 'correct-horse');
  assert.equal(await nameIn(page), 'Eve');

  const late = await open(t, closed);
  await late.waitForSelector('#login');
  await closed.stop();
  await shows(page, '#ended', 'The server has shut down.');
  await late.fill('#login', 'eve');
  await late.fill('#password', 'correct-horse');
  await late.keyboard.press('Enter');
  await shows(late, '#entrance', 'The server cannot be reached.');
});

test('the largest map of another world has its walls, zones and edge of view', async (t) => {
  // The start is by the corner where four zones, sectors and blocks of the atlas meet.
  const moor = await startServer({
    settings: atHour(12),
    world(world) {
      Object.assign(world, QUICK, { default_map: 'moor' });
      world.maps.moor = {
        kind: 'open', width: 65536, height: 65536, origin: [-32768, -32768], view_radius: 0,
        zones: { columns: 2, rows: 2 }, start: { x: -3, y: -3 },
        walls: [{ x: 3, y: -20, height: 24 }, { x: -4, y: 3, width: 7 }],
      };
    },
  });
  const page = await play(t, moor, undefined, { deviceScaleFactor: 1 });
  await until(page, (game) => game.chart.blocked(3, -3) && !game.chart.blocked(2, -3));
  await page.keyboard.down('d');
  await until(page, (game) => game.trulyAt(game.client.me).x > 2);
  assert((await atRest(page)).x < 3);
  // The server would stop a walker who pushes into a wall at a slant. The page slides along it.
  await page.keyboard.down('s');
  await until(page, (game) => game.trulyAt(game.client.me).y > 0);
  await atRest(page);
  for (const key of 'ds') await page.keyboard.up(key);

  const [edge, zone] = [[0x5f, 0xe3, 0xff], [0xff, 0x8a, 0xd8]];
  assert.equal(await page.evaluate(`(${countPixels})(game, ['stage', ${edge}])`), 0);
  await page.keyboard.press('g');
  await shows(page, '#legend', 'Sector 0,0 · view radius 0 · 4 zones');
  for (const id of ['stage', 'minimap']) await until(page, countPixels, [id, ...edge]);
  await until(page, countPixels, ['stage', ...zone]);
  await screenshot(page, 'play-overlay');
});

test('night darkens the map but not a lit region, and a lever opens a door', async (t) => {
  const yard = await startServer({
    settings: atHour(1),
    world(world) {
      Object.assign(world, QUICK, { default_map: 'yard' });
      world.maps.yard = {
        kind: 'open', width: 90, height: 30, start: { x: 20, y: 15 },
        spawns: [{ creature: 'lever', x: 19, y: 14 }],
        doors: [{ name: 'gate', x: 22, y: 0, height: 30 }],
        regions: [{ name: 'hall', x: 23, y: 0, width: 67, height: 30, light: 255 }],
      };
    },
  });
  const page = await play(t, yard);
  const greenIs = (low, high) => until(page, (_, [low, high]) => {
    const green = stage.camera.canvas.getContext('2d').getImageData(0, 0, 1, 1).data[1];
    return green >= low && green <= high;
  }, [low, high]);
  await shows(page, '#whereabouts', '20,15 · 01:');
  await greenIs(45, 70);
  await page.keyboard.press('e');
  await shows(page, '#chat-log', 'the gate rises');
  await page.keyboard.down('d');
  await shows(page, '#region', 'Hall');
  await page.keyboard.up('d');
  await greenIs(130, 255);
});

test('whoever arrives beside a portal stays, and can still walk into it', async (t) => {
  const page = await play(t, server);
  await walkTo(page, 29, 16);
  await clickAt(page, { x: 31.5, y: 19.8 });
  await arrived(page, 'house');
  await atRest(page);
  assert(await page.evaluate(() => !!game.client.state.portalAt(game.client.me.motion)));
  await clickAt(page, { x: 6.5, y: 8.5 });
  await arrived(page, 'town');
});
