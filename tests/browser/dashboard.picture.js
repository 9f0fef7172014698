// Remakes the picture in docs/dashboard.md, in about a minute. It needs build/worldring-bench.
//
//   SCREENSHOTS=docs node tests/browser/dashboard.picture.js
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDashboard, shows } from './dashboard.js';
import { program, scratch, screenshot, startServer } from './harness.js';

const BOTS = 600, PICTURE_AFTER_S = 57;

/** Room for the bots to spread out in. */
function addPlains(world) {
  world.default_map = 'plains';
  world.maps.plains = {
    kind: 'open', width: 1152, height: 512, view_radius: 1, zones: { columns: 2, rows: 2 },
    start: { x: 430, y: 190, width: 200, height: 130 },
    spawns: [{ creature: 'cat', x: 0, y: 0, width: 1152, height: 512, count: 1500 }],
    portals: [{ to: 'town', x: 530, y: 255, radius: 200 }],
  };
}

test('the dashboard under load', async (t) => {
  const key = join(scratch, 'ticket.key');
  writeFileSync(key, randomBytes(32).toString('hex'), { mode: 0o600 });
  const server = await startServer({
    world: addPlains,
    settings: [`accounts.ticket_key_file=${key}`, 'limits.connections_per_address=0'],
  });
  for (let guest = 0; guest < 45; guest++) {
    await (await server.join(`Guest ${guest}`)).enterMap('town');
  }
  const bots = spawn(`${program}-bench`, [
    'field', '--players', BOTS, '--seconds', PICTURE_AFTER_S + 30, '--untimed',
    '--connect', `127.0.0.1:${server.port}`, '--ticket-key-file', key,
  ], { stdio: 'inherit' });
  t.after(() => bots.kill() && once(bots, 'exit'));
  const page = await openDashboard(t, server, { viewport: { width: 1440, height: 900 } });
  await page.getByRole('button', { name: 'plains' }).first().click();
  await page.mouse.move(0, 0);
  await sleep(PICTURE_AFTER_S * 1000);
  await shows(page, '#heat-title', /plains/);
  await screenshot(page, 'dashboard');
});
