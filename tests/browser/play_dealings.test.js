// The panels, and a fight.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { screenshot, startServer } from './harness.js';
import { arrived, atHour, clickOn, doWith, play, say, shows, until, walkTo } from './player.js';

const server = await startServer({ world: { walk_speed: 12 }, settings: atHour(12) });

test('a player takes a quest, shops, wears a sword and banks', async (t) => {
  const page = await play(t, server);
  await shows(page, '#quests', 'Speak to Warden Maren');
  await page.keyboard.press('e');
  await shows(page, '#dialogue', 'Wolves have closed the east road.');
  await page.click('text=Yes, I will.');
  await shows(page, '#quests', '0 of 3');

  await doWith(page, 'Sword', 'Wear');
  await page.waitForSelector('#equipment [title=Sword]');
  await walkTo(page, 16, 16);
  await clickOn(page, 'merchant');
  await page.click('text=Buy bread');
  await shows(page, '#dialogue', 'You have 5 gold.');
  await page.waitForSelector('#bag-items [title=Bread]');
  await page.click('text=Buy helmet');
  await shows(page, '#chat-log', 'You have too little for that.');
  await screenshot(page, 'play-shop');
  await page.click('#choices >> text=Leave');

  for (const key of 'bj') await page.keyboard.press(key);
  for (const [x, y] of [[20, 17], [27, 15], [31, 12]]) await walkTo(page, x, y);
  await clickOn(page, 'banker');
  await page.click('#bag-items [title=Bread]');
  await page.waitForSelector('#bank-items [title=Bread]');
  await page.fill('#bank-amount', '2');
  await page.click('#deposit');
  await shows(page, '#bank-gold', '2 gold');
  await shows(page, '#bag-gold', '3 gold');
});

test('two players trade and form a party', async (t) => {
  const ann = await play(t, server, 'Ann');
  await walkTo(ann, 18, 17);
  const bob = await play(t, server, 'Bob');
  await walkTo(bob, 24, 17);
  await until(ann, (game) => game.seenAt(game.nearest(99, ({ name }) => name === 'Bob')).x > 24.4);
  await clickOn(ann, 'Bob');
  await ann.click('#target-trade');
  await shows(bob, '#questions', 'Ann wants to trade.');
  await bob.click('#questions >> text=Accept');
  await ann.click('#bag-items [title=Sword]');
  await bob.waitForSelector('#their-offer [title=Sword]');
  await bob.fill('#my-gold', '4');
  await bob.keyboard.press('Enter');
  await shows(ann, '#their-gold', '4 gold');
  await ann.click('#trade-accept');
  await bob.waitForSelector('#their-side.accepted');
  await screenshot(bob, 'play-trade');
  await bob.click('#trade-accept');
  await shows(ann, '#bag-gold', '10 gold');
  await bob.locator('#bag-items [title=Sword]').nth(1).waitFor();
  assert.equal(await ann.locator('#bag-items [title=Sword]').count(), 0);

  await ann.click('#target-invite');
  await bob.click('#questions >> text=Accept');
  await shows(ann, '#members', 'Bob');
  await say(bob, '/p Ready?');
  await shows(ann, '#chat-log .party', 'Bob: Ready?');
  await bob.click('#party-leave');
  await bob.waitForSelector('#party', { state: 'hidden' });
});

test('a player kills a wolf for its pelt, dies and revives', async (t) => {
  const den = await startServer({
    settings: atHour(12),
    world(world) {
      Object.assign(world, { walk_speed: 12, default_map: 'den' });
      world.loot_tables.wolf = [{ item: 'pelt' }];
      Object.assign(world.creatures.wolf, { health: 15, walk_speed: 0, wander: 0, aggro: 0 });
      delete world.spells.strike.cooldown_seconds;
      world.spells.maul = { damage: [500, 500] };
      world.creatures.bear = { name: 'Bear', health: 900, spell: 'maul' };
      world.maps.den = {
        kind: 'open', width: 30, height: 20, start: { x: 10, y: 10 }, revival_map: 'town',
        spawns: [{ creature: 'wolf', x: 15, y: 10 }, { creature: 'bear', x: 4, y: 12 }],
      };
    },
  });
  const page = await play(t, den);
  await page.keyboard.press('3');
  await shows(page, '#toasts', 'That needs level 2.');

  // The cast bar is up for only a second, which a busy machine could miss by looking.
  await page.evaluate(() => {
    const bar = document.getElementById('cast');
    const observer = new MutationObserver(() => (window.castShown ||= bar.textContent));
    observer.observe(bar, { childList: true });
  });
  await page.keyboard.press('2');
  await shows(page, '#target-health', /^[2-6] \/ 15$/);
  assert.equal(await page.evaluate(() => window.castShown), 'Firebolt');
  await screenshot(page, 'play-fight');
  await page.click('#hotbar >> text=Strike');
  await clickOn(page, 'pelt');
  await page.keyboard.press('b');
  await page.waitForSelector('#bag-items [title=Pelt]');

  await page.keyboard.press('1');
  await shows(page, '#death', 'You have fallen');
  await page.click('#revive');
  await arrived(page, 'town');
  await shows(page, '#me-health', '100 / 100');
});

test('a small window has room for the bag, a question and guild commands', async (t) => {
  const page = await play(t, server, 'Gil', { viewport: { width: 640, height: 420 } });
  await page.keyboard.press('b');
  const hal = await server.join('Hal');
  assert.equal(await hal.invite('party', 'Gil'), 'ok');
  await page.click('#questions >> text=Accept');
  await shows(page, '#members', 'Hal');
  await say(page, '/recruit');
  await shows(page, '#chat-log', 'Commands:');
  await server.join('Ivy');
  await say(page, '/found Larks');
  await shows(page, '#chat-log', 'You are in the guild Larks.');
  await say(page, '/recruit Ivy');
  await shows(page, '#chat-log', 'You have invited Ivy.');
  await page.click('#bag .close');
  await page.waitForSelector('#bag', { state: 'hidden' });
});
