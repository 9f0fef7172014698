import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { cells, eventually, giveToken, openDashboard, pixelsOf, shows } from './dashboard.js';
import { importSource, openTab, screenshot, startServer } from './harness.js';

const MARKUP = '<img src=x onerror=alert(1)><b>&amp;';

/** The largest map there can be, about the origin. Players start in its sector -625, -4. */
function addWaste(world) {
  const start = { x: -20000, y: -100 };
  world.title = MARKUP;
  world.default_map = 'waste';
  world.maps.waste = {
    kind: 'open', width: 65536, height: 65536, origin: [-32768, -32768], view_radius: 1,
    zones: { columns: 2, rows: 2 }, start,
    portals: [{ to: 'town', ...start }, { to: 'waste', ...start, arrival: { x: 30000, y: 30000 } }],
  };
}

function microseconds(text) {
  const [, figure, unit] = /([\d.]+) (µs|ms|s)/.exec(text) ?? assert.fail(`no time in "${text}"`);
  return figure * { µs: 1, ms: 1e3, s: 1e6 }[unit];
}

const dropOne = (client) => client.drop(client.state.itemsIn('bag')[0].item);

/** Changes the real server's answers, to show what is hard to bring about. */
function amend(page, path, change) {
  return page.route(`**/api/${path}*`, async (route) => {
    const json = await (await route.fetch()).json();
    change(json);
    await route.fulfill({ json });
  });
}

describe('the dashboard', { concurrency: true, timeout: 240_000 }, () => {
  let server, ann;

  // Ann and Bo stay at the start, Cy goes to the far corner, and Di to the town.
  before(async () => {
    server = await startServer({ world: addWaste, settings: ['admin.play=off'] });
    const [first, bo, cy, di] = await Promise.all(
      ['Ann', 'Bo', 'Cy', 'Di'].map((name) => server.join(name)));
    ann = first;
    assert.deepEqual(await Promise.all([dropOne(bo), cy.enterMap('waste'), di.enterMap('town')]),
      ['ok', 'ok', 'ok']);
  });

  it('opens only to the token, and keeps that in the tab', async (t) => {
    const page = await openTab(t, server.dashboard);
    const addresses = [];
    page.on('request', (request) => addresses.push(request.url()));
    await shows(page, '#token-help', /admin\.token/);
    await screenshot(page, 'dashboard-token');
    for (const wrong of ['guess', '合言葉']) {
      await giveToken(page, wrong);
      await shows(page, '#gate-error', /does not accept that token/);
      assert.equal(await page.locator('#board').isVisible(), false);
    }

    await giveToken(page, ` ${server.token} `);
    await shows(page, '#ready', /^Ready$/);
    await page.reload();
    await shows(page, '#ready', /^Ready$/);
    const kept = () => page.evaluate(() =>
      [Object.values(sessionStorage), localStorage.length, document.cookie]);
    assert.deepEqual(await kept(), [[server.token], 0, '']);
    assert.deepEqual([page.url(), ...addresses].filter((url) => url.includes(server.token)), []);

    await page.getByRole('button', { name: 'Forget token' }).click();
    await shows(page, '#gate', /Admin token/);
    assert.deepEqual(await kept(), [[], 0, '']);
  });

  it('shows the players, the cores and the store as they are', async (t) => {
    const page = await openDashboard(t, server);
    await shows(page, '#health', /^Healthy$/);
    await shows(page, '#about', /^Worldring \d\S+ · up \d.* · 2 cores · 20 Hz/);
    assert.equal(await page.locator('#world').textContent(), MARKUP);
    assert.equal(await page.title(), `4 players · ${MARKUP}`);
    await shows(page, '.tile:has-text("Players") p', /^4\n4 connections$/);

    const ofInterest = ([map, kind, , zone, , players]) => [map, kind, zone, players];
    const rows = (await cells(page, '#instances')).filter((row) => row[5] !== '0');
    assert.deepEqual(rows.map(ofInterest).sort(),
      [['town', 'town', '–', '1'], ['waste', 'open', '0', '2'], ['waste', 'open', '3', '1']]);
    for (const core of ['0', '1']) {
      const players = rows.reduce((sum, row) => sum + (row[4] === core ? Number(row[5]) : 0), 0);
      await shows(page, `.core:has-text("Core ${core}") .detail`,
        new RegExp(`${players} players? · tick p99 \\d`));
    }

    await page.getByRole('button', { name: /^Core 1/ }).press('Enter');
    await shows(page, '#tick-title', /core 1$/);
    await shows(page, '#tick-summary', /^Mean .* of 50 ms$/);
    const [summary, ...phases] =
      await page.locator('#tick-summary, #tick-legend b').allTextContents();
    const mean = microseconds(summary);
    const sum = phases.slice(0, -1).reduce((total, text) => total + microseconds(text), 0);
    assert(mean > 0 && Math.abs(sum - mean) <= 10 + mean / 50, `${phases} make ${summary}`);
    const line = page.locator('#tick-chart .p99');
    await eventually(async () => assert.match(await line.getAttribute('d'), /^M\d.*L1000,\d+$/));

    // What was committed before the page opened is not counted, and this is.
    const commits = async () => (await cells(page, '#store-rows'))[1];
    const counted = Number((await commits())[1]);
    const [potion] = ann.state.itemsIn('bag').filter(({ type }) => type === 'potion');
    for (let move = 0; move < 10; move++) {
      assert.equal(await ann.drop(potion.item), 'ok');
      assert.equal(await ann.pickUp(potion.item), 'ok');
    }
    await eventually(async () => assert(Number((await commits())[1]) >= counted + 20));
    const [, count, p50, p99] = await commits();
    const { store_latency: latency } = await (await fetch(`${server.dashboard}api/status`,
      { headers: { Authorization: `Bearer ${server.token}` } })).json();
    assert(Number(count) < latency.commits.count);
    assert(microseconds(p50) <= microseconds(p99));
    assert(microseconds(p99) <= latency.commits.max_us * 1.01);
  });

  it('maps the sectors of a huge map, for the pointer and the keyboard', async (t) => {
    const page = await openDashboard(t, server);
    const heat = page.locator('#heat');
    await shows(page, '#heat-title', /^Sectors of waste$/);
    await shows(page, '#heat-detail', /^2,048 × 2,048 sectors · 4 zones · \d+ ready · 0 load/);

    // The zones' borders reach across the whole map.
    await page.getByRole('button', { name: 'Whole map' }).click();
    const map = await pixelsOf(page, '--zone'), hottest = await pixelsOf(page, '--heat-4');
    const scale = (map.right - map.left) / 2048;
    assert(Math.abs(map.left + (1024 - 625) * scale - hottest.left) <= 2);
    assert(Math.abs(map.top + (1024 - 4) * scale - hottest.top) <= 2);

    const start = /^Sector -625, -4 · ready · tiles -20000, -128 to -19969, -97 · zone 0 /;
    await heat.press('ArrowRight');
    await shows(page, '#heat-detail', start);
    await heat.press('ArrowUp');
    await shows(page, '#heat-detail', /^Sector -625, -5 .* 0 players .* 2 watchers$/);
    for (let step = 0; step < 10; step++) await heat.press('ArrowRight');
    await shows(page, '#heat-detail', /^Sector 9\d\d, 9\d\d .* zone 3 .* 1 watcher$/);
    await heat.press('Escape');

    await heat.hover({ position: { x: hottest.left + 1, y: hottest.top + 1 } });
    await shows(page, '#heat-detail', /^Sector -62\d, -\d /);
    await heat.press('Escape');
    await heat.press('ArrowRight');
    for (let step = 0; step < 10; step++) await heat.press('+');
    const near = await pixelsOf(page, '--heat-4');
    assert(near.right - near.left > 5);
    await heat.press('Escape');
    await heat.hover({ position: { x: (near.left + near.right) / 2, y: near.top + 2 } });
    await shows(page, '#heat-detail', start);
    await shows(page, '#heat-detail', /2 players · 0 creatures · 1 item · 2 watchers$/);

    await page.getByLabel('Filter instances').fill('TOWN');
    assert.deepEqual((await cells(page, '#instances')).map(([name]) => name), ['town']);
    await page.getByRole('button', { name: 'town' }).press('Enter');
    await shows(page, '#heat-title', /^Sectors of town$/);
    await page.mouse.move(0, 0);
    await shows(page, '#heat-detail', /^2 × 1 sectors · 2 ready/);
  });

  it('fits a phone with 64 cores in trouble, and keeps every name as text', async (t) => {
    const page = await openTab(t, server.dashboard, { viewport: { width: 360, height: 740 } });
    await amend(page, 'status', (status) => {
      status.shards = Array.from({ length: 64 }, (_, core) =>
        ({ ...status.shards[0], load_permille: core * 15, overloaded: Number(core > 60) }));
      const pool = { role: 'game', name: MARKUP, status: 'draining' };
      Object.assign(status, { health: 'database_down', ready: false, pool });
    });
    await amend(page, 'instances', ({ instances }) =>
      instances.push({ ...instances[0], map: MARKUP }));
    await amend(page, 'sectors', (answer) => {
      answer.sectors = answer.sectors.filter(({ players }) => players > 0);
      for (const one of answer.sectors) one.state = one.zone === 0 ? 'loading' : 'unloaded';
    });
    await giveToken(page, server.token);
    await shows(page, '.badge', /^Database down\nNot ready$/);
    await shows(page, '.core.bad .load', /^92%\n93%\n95%$/);
    await shows(page, '#heat-detail', /0 ready · 1 loading · 1 unloaded/);
    await eventually(async () => {
      const loading = await pixelsOf(page, '--loading'), idle = await pixelsOf(page, '--unloaded');
      assert(loading?.right < idle?.left && loading.bottom < idle.top);
    });

    assert((await page.locator('#about').textContent()).includes(MARKUP));
    assert.equal((await cells(page, '#instances')).at(-1)[0], MARKUP);
    assert.equal(await page.locator('img[src=x]').count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    await screenshot(page, 'dashboard-phone', { fullPage: true });
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  it('says that the server is lost, and then that it has restarted', async (t) => {
    const own = await startServer();
    await own.join('Ann');
    const page = await openDashboard(t, own);
    await shows(page, '#tick-summary', /^Mean/);
    assert.equal(await page.locator('#restart').isVisible(), false);

    await own.stop();
    await shows(page, '#trouble', /^The server is not answering\. These figures are from \d/);
    assert.equal(await page.locator('.badge:visible').count(), 0);
    await screenshot(page, 'dashboard-lost');

    await own.start();
    await shows(page, '.banner', /^The server restarted at \d.*$/);
    await shows(page, '.tile:has-text("Players") p', /^0\n0 connections$/);
    assert.doesNotMatch(await page.locator('#tiles').textContent(), /-\d|NaN/);
  });

  it('takes percentiles from the difference of two histograms', async () => {
    const { Timings } = await importSource('app/dashboard/src/timings.ts');
    const first = { sum_us: 9000, max_us: 900, buckets: [[1023, 10]] };
    const second = { sum_us: 24_000, max_us: 4500, buckets: [[111, 98], [1023, 11], [5119, 1]] };
    const between = Timings.between(first, second);
    assert.deepEqual([between.count, between.meanUs], [100, 150]);
    assert.deepEqual([50, 98, 99, 100].map((percent) => between.percentileUs(percent)),
      [111, 111, 1023, 4500]);
    assert.equal(Timings.merged([between, between]).count, 200);
    assert.equal(Timings.between(second, second).percentileUs(50), undefined);
  });
});
