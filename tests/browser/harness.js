// A real server on the sample world, and tabs of a real Chromium, all on loopback.
//
// CHROMIUM names the browser, if it is not `chromium` on the path. SCREENSHOTS names a folder for
// the tests' pictures.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const PATIENCE_MS = 60_000;
const SETTINGS = [
  'server.log_level=error', 'accounts.guests=on', 'accounts.hash_memory_kib=8',
  'storage.reserve_mib=0',
];

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const program = process.env.SERVER_PROGRAM ?? inRepository('build/worldring');

/** A folder that lasts until the tests end. */
export const scratch = mkdtempSync(join(tmpdir(), 'worldring-browser-'));
const servers = [];
let browser;

after(async () => {
  await (await browser)?.close();
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(scratch, { recursive: true });
});

/** Imports a TypeScript module into Node, by its path in the repository. */
export function importSource(path) {
  const file = join(scratch, `${path}.mjs`);
  execFileSync('esbuild', [
    inRepository(path), '--bundle', '--format=esm', '--platform=node', '--log-level=error',
    `--outfile=${file}`,
  ]);
  return import(pathToFileURL(file));
}

/** The TypeScript SDK. Not from its dist/, which another test may be writing. */
export const sdk = await importSource('sdk/js/src/node.ts');

/** Has `dashboard` and `play`, the addresses that it printed, the game's `port`, and `token`. */
class Server {
  folder = mkdtempSync(join(scratch, 'server-'));
  world = join(this.folder, 'world');
  #settings;
  #clients = [];
  #child;

  constructor(settings) {
    this.#settings = [...SETTINGS, ...settings];
  }

  /** After `stop`, it comes back on the same ports and data. */
  async start() {
    const data = join(this.folder, 'data');
    this.#child = spawn(program, [
      'serve', '--world', this.world, '--data', data, '--cores', '2',
      '--listen', `127.0.0.1:${this.port ?? 0}`,
      '--admin', this.dashboard ? new URL(this.dashboard).host : '127.0.0.1:0',
      ...this.#settings.flatMap((setting) => ['--set', setting]),
    ], { stdio: ['ignore', 'pipe', 'inherit'] });
    for await (const line of createInterface(this.#child.stdout)) {
      const [, page, address] = /^(dashboard|play) at (\S+)/.exec(line) ?? [];
      if (page) this[page] = address;
      const [, port] = /^listening on \S+:(\d+)/.exec(line) ?? [];
      if (!port) continue;
      this.port = Number(port);
      this.token = readFileSync(join(data, 'admin.token'), 'utf8').trim();
      return;
    }
    throw new Error('the server did not start');
  }

  async stop() {
    for (const client of this.#clients.splice(0)) client.close();
    if (this.#child?.kill()) await once(this.#child, 'exit');
  }

  /** A guest of the SDK, in the world under that name. */
  async join(name) {
    const client = new sdk.Client({ host: '127.0.0.1', port: this.port, transport: sdk.tcp() });
    this.#clients.push(client);
    await client.connect();
    await client.loginGuest(randomBytes(16));
    await client.selectCharacter((await client.createCharacter(name)).character);
    return client;
  }
}

/**
 * Serves a copy of the sample world until the file's tests end. `world` replaces fields of its
 * world.json, or is a function that changes them, and is given the copy's folder too.
 */
export async function startServer({ settings = [], world = {} } = {}) {
  const server = new Server(settings);
  servers.push(server);
  cpSync(inRepository('examples/world'), server.world, { recursive: true });
  const file = join(server.world, 'world.json');
  const fields = JSON.parse(readFileSync(file));
  if (typeof world === 'function') world(fields, server.world);
  else Object.assign(fields, world);
  writeFileSync(file, JSON.stringify(fields));
  await server.start();
  return server;
}

function launch() {
  const onPath = process.env.PATH.split(delimiter).flatMap(
    (folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, 'there is no chromium on the path: install it, or set CHROMIUM');
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu', '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}

function collectProblems(page, host) {
  const problems = [];
  const watch = (request) => {
    const url = new URL(request.url());
    if (url.hostname !== '' && url.hostname !== host) problems.push(`a request to ${url}`);
  };
  page.on('request', watch);
  page.on('websocket', watch);
  page.on('pageerror', (error) => problems.push(error.stack));
  // Chromium reports what breaks the Content-Security-Policy here. It also reports every failed
  // request, which tests cause on purpose.
  page.on('console', (message) => {
    const failedRequest = /^(Failed to load resource|WebSocket connection to .* failed)/;
    if (message.type() === 'error' && !failedRequest.test(message.text())) {
      problems.push(message.text());
    }
  });
  return problems;
}

/**
 * Opens a Playwright page for the length of the test `t`, which fails if the page throws, logs an
 * error, breaks its Content-Security-Policy or asks another host for anything. `options` are those
 * of a new browser context. With `beside`, another page, it shares that one's context and storage.
 * `prepare` runs in the page before its own scripts.
 */
export async function openTab(t, address, { beside, prepare, ...options } = {}) {
  browser ??= launch();
  const context = beside?.context() ??
    await (await browser).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const problems = collectProblems(page, new URL(address).hostname);
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  if (prepare) await page.addInitScript(prepare);
  await page.goto(address);
  return page;
}

/** Writes NAME.png, if pictures are wanted. */
export async function screenshot(page, name, options = {}) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), ...options });
}
