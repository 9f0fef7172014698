// Charts of the history, as SVG that stretches to fit. The style sheet colours them.
import { make } from './dom.js';
import { micros } from './format.js';
import { WINDOW_MS, type History, type Sample } from './history.js';

const SIDE = 1000;
const SPAN_STEP_MS = 10_000;
/** No line crosses a longer silence than this. */
const GAP_MS = 4000;

export interface Series {
  /** An `area` is solid, a `wash` is faint, and `dots` show even a lone sample. */
  shape: 'area' | 'wash' | 'line' | 'dashed' | 'dots';
  tone?: string;
  value: (sample: Sample) => number | undefined;
}

type Point = [x: number, y: number];

/** Gives a value's share of the height. */
type Scale = (value: number) => number;

interface Axis {
  marks: number[];
  scale: Scale;
}

function svgElement(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** A young page spreads what it has over a shorter axis. */
function spanMs({ samples, nowMs }: History): number {
  const knownMs = nowMs - (samples[0]?.toMs ?? nowMs);
  return Math.min(Math.ceil((knownMs + 1) / SPAN_STEP_MS) * SPAN_STEP_MS, WINDOW_MS);
}

/** The unbroken stretches of a series. */
function runs(history: History, { value }: Series, scale: Scale): Point[][] {
  const found: Point[][] = [];
  const span = spanMs(history);
  let lastMs = -Infinity;
  for (const sample of history.samples) {
    const height = value(sample);
    if (height === undefined) continue;
    if (sample.toMs - lastMs > GAP_MS) found.push([]);
    lastMs = sample.toMs;
    found.at(-1)?.push([
      Math.round(SIDE * (1 - (history.nowMs - sample.toMs) / span)),
      Math.round(SIDE * (1 - Math.min(Math.max(scale(height), 0), 1))),
    ]);
  }
  return found;
}

function outline(run: Point[], shape: Series['shape']): string {
  if (shape === 'dots') return run.map((point) => `M${point.join()}h0`).join('');
  const line = `M${run.join('L')}`;
  return shape === 'area' || shape === 'wash' ? `${line}V${SIDE}H${run[0]?.[0]}Z` : line;
}

function valuesOf({ samples }: History, series: Series[]): number[] {
  return series.flatMap(({ value }) => samples.flatMap((sample) => value(sample) ?? []));
}

/** Bare series, with no axes. */
export class Plot {
  readonly element = svgElement('svg', {
    viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: 'none', 'aria-hidden': 'true',
  });

  draw(history: History, series: Series[], scale: Scale): void {
    this.element.replaceChildren(...series.map((one) => svgElement('path', {
      class: `${one.shape} ${one.tone ?? ''}`,
      d: runs(history, one, scale).map((run) => outline(run, one.shape)).join(''),
    })));
  }

  /** One series, filled. It is scaled to its peak unless `top` is given. */
  spark(history: History, value: Series['value'], top?: number): void {
    const series: Series[] = [{ shape: 'wash', value }, { shape: 'line', value }];
    const highest = top ?? (Math.max(0, ...valuesOf(history, series)) * 1.3 || 1);
    this.draw(history, series, (height) => height / highest);
  }
}

/** Round values from 0 to at least `highest`, in at most five steps. */
function linearAxis(highest: number): Axis {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const step = power * ([1, 2, 5].find((times) => times * power * 5 >= highest) ?? 10);
  const steps = Math.ceil(highest / step);
  return {
    marks: Array.from({ length: steps + 1 }, (_, index) => index * step),
    scale: (value) => value / (steps * step),
  };
}

/** Powers of ten, which take in 1 and 10 ms at least. */
function logarithmicAxis(values: number[]): Axis {
  const powers = values.map((us) => Math.log10(Math.max(us, 10)));
  const low = Math.floor(Math.min(3, ...powers)), high = Math.ceil(Math.max(4, ...powers));
  return {
    marks: Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index)),
    scale: (value) => (Math.log10(value) - low) / (high - low),
  };
}

function level(className: string, share: number, label: string): HTMLElement {
  const line = make('div', className, make('span', '', label));
  line.style.bottom = `${share * 100}%`;
  return line;
}

function moment(share: number, label: string): HTMLElement {
  const mark = make('span', 'when', label);
  mark.style.left = `${share * 100}%`;
  mark.style.translate = `${share * -100}%`;
  return mark;
}

/** Durations against time, with axes. */
export class Chart {
  readonly #plot = new Plot();

  constructor(private readonly element: HTMLElement) {
    element.classList.add('chart');
  }

  /** The limit is drawn once the series come near it. */
  linear(history: History, series: Series[], limitUs: number, limitLabel: string): void {
    const highest = Math.max(100, ...valuesOf(history, series));
    const near = highest > limitUs / 2;
    const axis = linearAxis(near ? Math.max(highest, limitUs) : highest);
    this.#draw(history, series, axis);
    if (near) this.element.append(level('level limit', axis.scale(limitUs), limitLabel));
  }

  /** For series that one spike would flatten. */
  logarithmic(history: History, series: Series[]): void {
    this.#draw(history, series, logarithmicAxis(valuesOf(history, series)));
  }

  #draw(history: History, series: Series[], { marks, scale }: Axis): void {
    const seconds = spanMs(history) / 1000;
    this.#plot.draw(history, series, scale);
    this.element.replaceChildren(
      ...marks.map((us) => level('level', scale(us), us > 0 ? micros(us) : '0')),
      this.#plot.element,
      moment(0, `${seconds} s ago`), moment(0.5, `${seconds / 2} s`), moment(1, 'now'));
    if (valuesOf(history, series).length === 0) {
      this.element.append(make('span', 'blank', 'Nothing to measure'));
    }
  }
}
