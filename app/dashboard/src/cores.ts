// Each core's load, and the tick time of the one that is chosen, or of all.
import type { Status } from './api.js';
import { Plot } from './chart.js';
import { byId, make, setText } from './dom.js';
import { counted, dotted, micros, percent } from './format.js';
import type { History } from './history.js';
import { TickTime } from './tick.js';
import { Timings } from './timings.js';

const LOAD_WARN = 0.6;
/** Past these many cores, each shows less. */
const MANY = 4, DENSE = 16;

class Core {
  readonly #load = make('span', 'load');
  readonly #detail = make('span', 'detail');
  readonly #plot = new Plot();
  readonly button: HTMLButtonElement;

  constructor(private readonly index: number) {
    this.button = make('button', 'core', this.#plot.element, make('span', 'name', `Core ${index}`),
      this.#load, this.#detail);
  }

  show({ shards }: Status, history: History): void {
    const shard = shards[this.index];
    if (!shard) return;
    const load = shard.load_permille / 1000;
    const ticks = Timings.merged(history.recent.map(({ cores }) => cores[this.index]?.ticks));
    const detail = dotted(shard.overloaded > 0 && 'Overloaded', counted(shard.players, 'player'),
      ticks.count > 0 && `tick p99 ${micros(ticks.percentileUs(99))}`);
    setText(this.#load, `${Math.round(load * 100)}%`);
    setText(this.#detail, detail);
    this.button.title = dotted(`Core ${this.index}`, `load ${percent(load)}`, detail);
    this.button.ariaLabel = this.button.title;
    this.button.className = `core ${shard.overloaded ? 'bad' : load >= LOAD_WARN ? 'warn' : ''}`;
    this.#plot.spark(history, ({ cores }) => cores[this.index]?.load, 1);
  }
}

export class Cores {
  readonly #tick = new TickTime();
  #cores: Core[] = [];
  #chosen?: number;
  #shown?: [Status, History];

  constructor() {
    byId('all-cores').onclick = () => this.#choose(undefined);
  }

  show(status: Status, history: History): void {
    this.#shown = [status, history];
    if (this.#cores.length !== status.shards.length) this.#layOut(status.shards.length);
    for (const [index, core] of this.#cores.entries()) {
      core.show(status, history);
      core.button.ariaPressed = String(index === this.#chosen);
    }
    byId('all-cores').ariaPressed = String(this.#chosen === undefined);
    this.#tick.show(status, history, this.#chosen);
  }

  #layOut(count: number): void {
    this.#chosen = undefined;
    this.#cores = Array.from({ length: count }, (_, index) => {
      const core = new Core(index);
      core.button.onclick = () => this.#choose(index === this.#chosen ? undefined : index);
      return core;
    });
    const grid = byId('cores');
    grid.classList.toggle('many', count > MANY);
    grid.classList.toggle('dense', count > DENSE);
    const columns = count <= 2 ? 1 : Math.min(Math.ceil(Math.sqrt(count)), 8);
    grid.style.gridTemplateColumns = `repeat(${columns}, 1fr)`;
    grid.replaceChildren(...this.#cores.map(({ button }) => button));
  }

  #choose(index: number | undefined): void {
    this.#chosen = index;
    if (this.#shown) this.show(...this.#shown);
  }
}
