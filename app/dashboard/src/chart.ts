// Charts of the history, as SVG that stretches to fit. The style sheet colours them.
import { make } from './dom.js';
import { micros } from './format.js';
import { WINDOW_MS, type History, type Sample } from './history.js';

const SIDE = 1000;
/** No line crosses a longer silence than this. */
const GAP_MS = 4000;

export interface Series {
  /** An `area` is solid, a `wash` is faint, and `dots` show even a lone sample. */
  shape: 'area' | 'wash' | 'line' | 'dashed' | 'dots';
  tone?: string;
  value: (sample: Sample) => number | undefined;
}

type Point = [x: number, y: number];

function svgElement(tag: string, attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** A young page spreads what it has over a shorter axis. */
function spanMs({ samples, nowMs }: History): number {
  const knownMs = nowMs - (samples[0]?.toMs ?? nowMs);
  return [30_000, 60_000, 120_000].find((span) => span >= knownMs) ?? WINDOW_MS;
}

/** The unbroken stretches of a series. */
function runs(history: History, { value }: Series, top: number): Point[][] {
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
      Math.round(SIDE * (1 - Math.min(height / top, 1))),
    ]);
  }
  return found;
}

function outline(run: Point[], shape: Series['shape']): string {
  if (shape === 'dots') return run.map((point) => `M${point.join()}h0`).join('');
  const line = `M${run.join('L')}`;
  return shape === 'area' || shape === 'wash' ? `${line}V${SIDE}H${run[0]?.[0]}Z` : line;
}

function peak(history: History, series: Series[]): number {
  return Math.max(0, ...series.flatMap(({ value }) => history.samples.map((s) => value(s) ?? 0)));
}

/** Bare series, with no axes. */
export class Plot {
  readonly element = svgElement('svg', {
    viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: 'none', 'aria-hidden': 'true',
  });

  draw(history: History, series: Series[], top: number): void {
    this.element.replaceChildren(...series.map((one) => svgElement('path', {
      class: `${one.shape} ${one.tone ?? ''}`,
      d: runs(history, one, top).map((run) => outline(run, one.shape)).join(''),
    })));
  }

  /** One series, filled. It is scaled to its peak unless `top` is given. */
  spark(history: History, value: Series['value'], top?: number): void {
    const series: Series[] = [{ shape: 'wash', value }, { shape: 'line', value }];
    this.draw(history, series, top ?? (peak(history, series) * 1.15 || 1));
  }
}

/** Round values from 0 to at least `highest`, in at most five steps. */
function levels(highest: number): number[] {
  const power = 10 ** Math.floor(Math.log10(highest / 5));
  const step = power * ([1, 2, 5].find((times) => times * power * 5 >= highest) ?? 10);
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, index) => index * step);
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
  draw(history: History, series: Series[], limit?: { us: number; label: string }): void {
    let highest = Math.max(peak(history, series), 100);
    if (limit && highest > limit.us / 2) highest = Math.max(highest, limit.us);
    const marks = levels(highest), top = Math.max(...marks);
    const seconds = spanMs(history) / 1000;
    this.#plot.draw(history, series, top);
    this.element.replaceChildren(
      ...marks.map((us) => level('level', us / top, us > 0 ? micros(us) : '0')),
      this.#plot.element,
      moment(0, `${seconds} s ago`), moment(0.5, `${seconds / 2} s`), moment(1, 'now'));
    if (limit && limit.us <= top) {
      this.element.append(level('level limit', limit.us / top, limit.label));
    }
  }
}
