// Figures as text. One that could not be measured is a dash.

const NONE = '–';
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function scaled(value: number | undefined, step: number, units: string[]): string {
  if (value === undefined) return NONE;
  let unit = 0;
  value = Math.round(value);
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= step;
  return `${short.format(value)} ${units[unit]}`;
}

export const count = (value?: number) => (value === undefined ? NONE : whole.format(value));
export const counted = (value: number | undefined, noun: string) =>
  `${count(value)} ${noun}${count(value) === '1' ? '' : 's'}`;
export const micros = (us?: number) => scaled(us, 1000, ['µs', 'ms', 's']);
export const bytes = (size?: number) => scaled(size, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
export const clock = (date: Date) => date.toLocaleTimeString();
export const dotted = (...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join(' · ');

export function percent(share?: number): string {
  if (share === undefined) return NONE;
  return `${(share * 100).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

export function duration(seconds: number): string {
  const [s, min, h, d] = [seconds % 60, seconds / 60 % 60, seconds / 3600 % 24, seconds / 86400]
    .map(Math.floor);
  if (d) return `${d} d ${h} h`;
  if (h) return `${h} h ${min} min`;
  return min ? `${min} min ${s} s` : `${s} s`;
}
