import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Stats } from '../server/stats.js';
import type { Steer, Workload } from '../world.js';

export async function startServer(workload: Workload, steer: Steer, cpu: string) {
  const main = fileURLToPath(new URL('../server/main.js', import.meta.url));
  const child = spawn('taskset', ['-c', cpu, process.execPath, main, workload, steer], {
    stdio: ['ignore', process.stderr, process.stderr, 'ipc'],
  });
  const died = (): never => {
    throw new Error('the server ended before the run did');
  };
  const reply = async <T>() => (await once(child, 'message'))[0] as T;
  child.on('exit', died);
  process.on('exit', () => child.kill('SIGKILL'));

  return {
    host: `127.0.0.1:${await reply<number>()}`,
    stats(): Promise<Stats> {
      child.send('stats');
      return reply<Stats>();
    },
  };
}
