// The header and the row of totals.
import type { Status } from './api.js';
import { Plot } from './chart.js';
import { byId, make, setText } from './dom.js';
import { bytes, count, counted, dotted, duration, percent } from './format.js';
import { growth, perSecond, type History, type Sample } from './history.js';

const HEALTHS: Record<string, [text: string, tone: string]> = {
  ok: ['Healthy', 'good'],
  disk_low: ['Disk low', 'warn'],
  disk_full: ['Disk full', 'bad'],
  database_down: ['Database down', 'bad'],
};

/** A server has held its tick while fewer of its steps than this are late. */
const LATE_SHARE_BAD = 0.01;

interface Tile {
  title: string;
  trend: (sample: Sample) => number | undefined;
  read: (status: Status, history: History) => { figure: string; note: string; tone?: string };
}

function lateShare(samples: Sample[]): number {
  return growth(samples, 'steps_late') / Math.max(growth(samples, 'steps'), 1);
}

const TILES: Tile[] = [{
  title: 'Players',
  trend: ({ after }) => after.players,
  read: ({ total }) => ({
    figure: count(total.players),
    note: dotted(counted(total.connections, 'connection'),
      total.queued > 0 && `${count(total.queued)} queued`),
    tone: total.queued > 0 ? 'warn' : undefined,
  }),
}, {
  title: 'Sent a second',
  trend: (sample) => perSecond([sample], 'bytes_out'),
  read: (_, { recent }) => ({
    figure: bytes(perSecond(recent, 'bytes_out')),
    note: counted(perSecond(recent, 'frames'), 'frame'),
  }),
}, {
  title: 'Received a second',
  trend: (sample) => perSecond([sample], 'bytes_in'),
  read: (_, { recent }) => ({
    figure: bytes(perSecond(recent, 'bytes_in')),
    note: counted(perSecond(recent, 'requests'), 'request'),
  }),
}, {
  title: 'Sectors in memory',
  trend: ({ after }) => after.sectors,
  read: ({ total }) => ({
    figure: count(total.sectors),
    note: `${counted(total.creatures_awake, 'creature')} awake`,
  }),
}, {
  title: 'Late steps',
  trend: (sample) => lateShare([sample]),
  read: ({ total }, { recent }) => ({
    figure: percent(lateShare(recent)),
    note: `${count(total.steps_late)} since the start`,
    tone: lateShare(recent) >= LATE_SHARE_BAD ? 'bad' : undefined,
  }),
}, {
  title: 'Heap',
  trend: ({ heapBytes }) => heapBytes,
  read: ({ heap_bytes: heap, disk_free_bytes: free }) => ({
    figure: bytes(heap),
    note: free === undefined ? 'Stored in PostgreSQL' : `${bytes(free)} of disk free`,
  }),
}];

function setBadge(id: string, text: string, tone: string): void {
  setText(byId(id), text);
  byId(id).className = `badge ${tone}`;
}

function showHeader(status: Status): void {
  const { pool, health, ready } = status;
  setText(byId('world'), status.world);
  setText(byId('about'), dotted(
    `Worldring ${status.version}`, pool && `${pool.role} server ${pool.name}, ${pool.status}`,
    `up ${duration(status.uptime_s)}`, counted(status.shards.length, 'core'),
    `${status.tick_hz} Hz`, status.io));
  setBadge('health', ...HEALTHS[health] ?? [health, 'bad']);
  setBadge('ready', ready ? 'Ready' : 'Not ready', ready ? 'good' : 'warn');
}

export class Summary {
  readonly #tiles = TILES.map((tile) => {
    const parts = { figure: make('p', 'figure'), note: make('p', 'dim'), plot: new Plot() };
    const box = make('div', 'tile', make('h2', '', tile.title), parts.figure, parts.note,
      parts.plot.element);
    byId('tiles').append(box);
    return { tile, box, ...parts };
  });

  show(status: Status, history: History): void {
    showHeader(status);
    for (const { tile, box, figure, note, plot } of this.#tiles) {
      const read = tile.read(status, history);
      setText(figure, read.figure);
      setText(note, read.note);
      box.className = `tile ${read.tone ?? ''}`;
      plot.spark(history, tile.trend);
    }
  }
}
