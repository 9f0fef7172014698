// A real server on the sample world, on loopback.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, tcp } from '../dist/node.js';

const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

const SETTINGS = [
  'server.view_checks=on', 'server.log_level=error', 'server.tick_hz=40', 'accounts.guests=on',
  'accounts.hash_memory_kib=8', 'storage.reserve_mib=0',
];

export async function until(condition) {
  for (let tries = 0; tries < 3000; tries++) {
    const value = condition();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`never true: ${condition}`);
}

/** Players walk faster in the copy, so that the tests wait less. */
function copyWorld(to) {
  cpSync(inRepository('examples/world'), to, { recursive: true });
  const file = join(to, 'world.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), walk_speed: 25 }));
  return to;
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), 'worldring-js-'));
  #clients = [];
  #child;

  async start(settings = []) {
    const world = copyWorld(join(this.folder, 'world'));
    this.#child = spawn(process.env.SERVER_PROGRAM ?? inRepository('build/worldring'), [
      'serve', '--world', world, '--data', join(this.folder, 'data'),
      '--listen', '127.0.0.1:0', '--cores', '2',
      ...[...SETTINGS, ...settings].flatMap((setting) => ['--set', setting]),
    ], { stdio: ['ignore', 'pipe', 'inherit'] });
    for await (const line of createInterface(this.#child.stdout)) {
      this.port = Number(/^listening on \S+:(\d+)/.exec(line)?.[1]);
      if (this.port) return;
    }
    throw new Error('the server did not start');
  }

  async stop() {
    for (const client of this.#clients) client.close();
    if (this.#child?.kill()) await once(this.#child, 'exit');
    rmSync(this.folder, { recursive: true });
  }

  async connect(transport = tcp()) {
    const client = new Client({ host: '127.0.0.1', port: this.port, transport });
    this.#clients.push(client);
    await client.connect();
    return client;
  }

  async join(name, transport) {
    const client = await this.connect(transport);
    await client.loginGuest(randomBytes(16));
    await client.selectCharacter((await client.createCharacter(name)).character);
    return client;
  }
}
