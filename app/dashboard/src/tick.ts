// Where a tick's time goes: the phases' means, stacked, under the 99th percentile of the whole.
import { PHASES, type Phase, type Status } from './api.js';
import { Chart, type Series } from './chart.js';
import { byId, make, setText } from './dom.js';
import { micros, percent } from './format.js';
import { sum, type CoreSample, type History, type Sample } from './history.js';
import { Timings } from './timings.js';

function meanUs(samples: CoreSample[], phases: Phase[]): number | undefined {
  const ticks = sum(samples, (sample) => sample.ticks.count);
  const spent = sum(samples, ({ phaseUs }) => sum(phases, (phase) => phaseUs[phase]));
  return ticks > 0 ? spent / ticks : undefined;
}

function legendItem(key: string, name: string, us?: number): HTMLElement {
  return make('li', '', make('i', `key ${key}`), `${name} `, make('b', '', micros(us)));
}

export class TickTime {
  readonly #chart = new Chart(byId('tick-chart'));

  /** Of one core, or of all. */
  show(status: Status, history: History, core?: number): void {
    const pick = (samples: Sample[]) =>
      samples.flatMap((sample) => (core === undefined ? sample.all : sample.cores[core] ?? []));
    const tickUs = 1e6 / status.tick_hz;

    // Each area is the sum up to its phase, and the tallest is painted first.
    const stack = PHASES.map((phase, index): Series => ({
      shape: 'area', tone: phase,
      value: (sample) => meanUs(pick([sample]), PHASES.slice(0, index + 1)),
    })).reverse();
    this.#chart.linear(history, [...stack, {
      shape: 'line', tone: 'p99', value: (sample) => pick([sample])[0]?.ticks.percentileUs(99),
    }], tickUs, 'A whole tick');

    const recent = pick(history.recent);
    const ticks = Timings.merged(recent.map((sample) => sample.ticks));
    setText(byId('tick-title'), `Tick time, ${core === undefined ? 'all cores' : `core ${core}`}`);
    setText(byId('tick-summary'), ticks.meanUs === undefined ? 'No ticks with players' :
      `Mean ${micros(ticks.meanUs)}, ${percent(ticks.meanUs / tickUs)} of ${micros(tickUs)}`);
    byId('tick-budget').replaceChildren(...PHASES.map((phase) => {
      const part = make('i', phase);
      part.style.width = `${(meanUs(recent, [phase]) ?? 0) / tickUs * 100}%`;
      return part;
    }));
    byId('tick-legend').replaceChildren(
      ...PHASES.map((phase) => legendItem(phase, phase, meanUs(recent, [phase]))),
      legendItem('line p99', 'total p99', ticks.percentileUs(99)));
  }
}
