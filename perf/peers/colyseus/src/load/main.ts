import { setTimeout as sleep } from 'node:timers/promises';
import { TICK_MS, type Steer, type Workload } from '../world.js';
import { report, type Reading } from './report.js';
import { startServer } from './server-process.js';
import { Swarm } from './swarm.js';

const WARM_UP_MS = 5000;
const DRAIN_MAX_MS = 1000;
const OVERTIME_MS = 60_000;
const LOGIN_MAX_MS = 20;

const [workload, steer, ...rest] = process.argv.slice(2) as [Workload, Steer, ...string[]];
const [players, seconds, serverCpu] = [Number(rest[0]), Number(rest[1]), rest[2]];

setTimeout(
  () => {
    throw new Error('the run did not finish in time');
  },
  OVERTIME_MS + players * LOGIN_MAX_MS + seconds * 1000,
);

const server = await startServer(workload, steer, serverCpu);
const swarm = new Swarm(server.host, workload, steer);
const { tally } = swarm;

async function read(): Promise<Reading> {
  const { user, system } = process.cpuUsage();
  const { bytes, frames } = tally;
  const atMs = performance.now();
  return { atMs, cpuUs: user + system, bytes, frames, server: await server.stats() };
}

async function drain() {
  const untilMs = performance.now() + DRAIN_MAX_MS;
  let stats = await server.stats();
  while (stats.inputs < tally.inputs && performance.now() < untilMs) {
    await sleep(TICK_MS);
    stats = await server.stats();
  }
  // The last inputs have yet to go out in a patch.
  await sleep(3 * TICK_MS);
  return stats;
}

await swarm.logIn(players);
tally.windowFromMs = performance.now() + WARM_UP_MS;
tally.windowToMs = tally.windowFromMs + seconds * 1000;
const [from] = await Promise.all([sleep(WARM_UP_MS).then(read), swarm.walk()]);
const to = await read();
const result = report(swarm, seconds, from, to, await drain());
process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
