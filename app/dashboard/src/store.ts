// How long the store takes to answer.
import type { Status } from './api.js';
import { Chart, type Series } from './chart.js';
import { byId, make, setText } from './dom.js';
import { count, dotted, micros } from './format.js';
import type { History } from './history.js';
import { Timings } from './timings.js';

const KINDS = [['reads', 'Reads'], ['commits', 'Commits']] as const;

const SERIES = KINDS.flatMap(([kind]): Series[] => [
  { shape: 'dashed', tone: kind, value: (sample) => sample[kind].percentileUs(50) },
  { shape: 'line', tone: kind, value: (sample) => sample[kind].percentileUs(99) },
  { shape: 'dots', tone: kind, value: (sample) => sample[kind].percentileUs(99) },
]);

export class StoreLatency {
  readonly #chart = new Chart(byId('store-chart'));

  show({ total }: Status, history: History): void {
    this.#chart.logarithmic(history, SERIES);
    setText(byId('store-summary'), dotted(`${count(total.store_requests)} under way`,
      total.commits_refused > 0 && `${count(total.commits_refused)} refused`));
    byId('store-rows').replaceChildren(...KINDS.map(([kind, name]) => {
      const timings = Timings.merged(history.samples.map((sample) => sample[kind]));
      const cells = [
        count(timings.count), micros(timings.percentileUs(50)), micros(timings.percentileUs(99)),
      ];
      return make('tr', '', make('th', '', make('i', `key ${kind}`), name),
        ...cells.map((text) => make('td', 'number', text)));
    }));
  }
}
