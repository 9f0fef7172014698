import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { reckon, tcp, TILE } from '../dist/node.js';
import { Server, until } from './server.js';

const next = (emitter, event) => new Promise((resolve) => emitter.on(event, resolve));
const owned = (client, type) => client.state.itemsIn('bag').find((item) => item.type === type);

/** Checks the view against the server's at every step of the way. */
async function walkTo(client, tileX, tileY) {
  const [x, y] = [(tileX + 0.5) * TILE, (tileY + 0.5) * TILE];
  client.goTo(x, y);
  for (let at; at?.x !== x || at.y !== y; at = reckon(client.me.motion, client.view.tick)) {
    assert.deepEqual(await client.checkView(), []);
  }
}

describe('against a real server', { concurrency: true, timeout: 60000 }, () => {
  const server = new Server();
  before(() => server.start());
  after(() => server.stop());

  it('an account registers, is refused, and logs in to its character', async () => {
    const first = await server.connect();
    await assert.rejects(first.register('ada', 'short'), { result: 'weak_password' });
    await first.register('ada', 'open sesame');
    await first.createCharacter('Zoë');
    assert.equal((await first.logout()).reason, 'logged_out');

    const second = await server.connect();
    await assert.rejects(second.loginTicket('forged'), { result: 'not_allowed' });
    await second.login('ada', 'open sesame');
    const { characters } = await second.listCharacters();
    await assert.rejects(second.selectCharacter(1n), { result: 'not_found' });
    await second.selectCharacter(characters[0].character);
    assert.deepEqual([second.me.name, second.state.gold.get('bag')], ['Zoë', 6]);
  });

  it('two players see each other, talk, pass an item, trade and form a party', async () => {
    const [ann, bo] = await Promise.all([server.join('Ann'), server.join('Bo')]);
    await Promise.all([walkTo(ann, 20, 15), walkTo(bo, 21, 15)]);
    await until(() => bo.view.get(ann.me.id)?.motion.x === ann.me.motion.x);

    const heard = next(bo, 'HEARD');
    assert.equal(await ann.chat('say', 'Catch!'), 'ok');
    assert.equal((await heard).text, 'Catch!');

    const sword = owned(ann, 'sword').item;
    assert.equal(await ann.drop(sword), 'ok');
    await until(() => bo.view.get(sword));
    assert.equal(await bo.pickUp(sword), 'ok');
    assert.deepEqual([ann.state.items.has(sword), bo.state.items.has(sword)], [false, true]);

    assert.equal(await ann.openTrade(bo.me.id), 'ok');
    assert.equal(await bo.openTrade(ann.me.id), 'ok');
    assert.equal(await bo.offerTrade(2, [sword]), 'ok');
    const { revision } = await until(() => ann.state.trade?.items[0]?.theirs && ann.state.trade);
    await Promise.all([ann.acceptTrade(revision), bo.acceptTrade(revision)]);
    await until(() => !ann.state.trade);
    assert.deepEqual([ann.state.items.has(sword), ann.state.gold.get('bag')], [true, 8]);

    const invited = next(bo, 'INVITED');
    assert.equal(await ann.invite('party', 'Bo'), 'ok');
    assert.equal(await bo.acceptInvite('party', (await invited).band), 'ok');
    await until(() => ann.state.party?.members.size === 2 && bo.state.party?.members.size === 2);
  });

  it('scripts answer with a menu and with a message of their own', async () => {
    const client = await server.join('Cy');
    await walkTo(client, 21, 15);
    const warden = [...client.view].find(({ type }) => type === 'warden');
    assert.equal(await client.interact(warden.id), 'ok');
    await until(() => client.state.menu?.choices.length > 0);
    await walkTo(client, 16, 15);
    assert.equal(await client.choose(0), 'too_far');
    assert.equal(await client.closeMenu(), 'ok');
    assert.equal(client.state.menu, undefined);

    const journal = next(client, 'GAME');
    assert.equal(await client.sendGame('journal'), 'ok');
    assert.equal((await journal).kind, 'journal');
  });

  it('the view stays exact through a portal and over the borders of zones', async () => {
    const clients = await Promise.all([server.join('Di'), server.join('Flo')]);
    await Promise.all(clients.map(async (client) => {
      assert.equal(await client.enterMap('field'), 'not_near_portal');
      await walkTo(client, 39, 15);
      assert.equal(client.state.portalAt(client.me.motion).map, 'field');
      assert.equal(await client.enterMap('field'), 'ok');
    }));
    await Promise.all(clients.map(async (client, index) => {
      let crossed = false;
      const gone = [];
      client.on('FRAME', ({ flags }) => (crossed ||= (flags & 1) === 1));
      client.view.on('despawn', ({ id }) => gone.push(id));
      await walkTo(client, 39, 19 + 2 * index);
      while (!crossed) assert.deepEqual(await client.checkView(), []);
      assert.ok(client.view.get(clients[1 - index].me.id));
      assert.deepEqual(gone, []);
    }));
  });

  it('a cut connection resumes in the same place', async () => {
    let socket;
    const client = await server.join('Ed', (address, events) => (socket = tcp()(address, events)));
    await walkTo(client, 19, 15);
    const [{ x, y }, { instance }, statuses] = [client.me.motion, client.state.place, []];
    client.on('status', (status) => statuses.push(status));
    socket.close();
    await until(() => statuses.includes('world') && client.me);
    assert.deepEqual(statuses, ['resuming', 'entering', 'world']);
    assert.deepEqual([client.me.motion.x, client.me.motion.y], [x, y]);
    assert.equal(client.state.place.instance, instance);
    assert.equal(await client.moveItem(owned(client, 'sword').item, 'equipment'), 'ok');
  });
});
