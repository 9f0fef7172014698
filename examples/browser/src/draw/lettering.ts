// Text and bars on the canvas, in CSS pixels.
import type { Pen } from '../art/pen.js';

const METER_WIDTH = 38;
const BUBBLE = { width: 190, lines: 4, lineHeight: 15, padding: 7 };

function setFont({ context }: Pen, size: number, weight: number): void {
  context.font = `${weight} ${size}px system-ui, sans-serif`;
  context.textAlign = 'center';
  context.textBaseline = 'middle';
}

/** Centred on the point, with an outline that reads on any ground. */
export function write(
  pen: Pen,
  text: string,
  x: number,
  y: number,
  color: string,
  size = 12,
): void {
  const { context } = pen;
  setFont(pen, size, 600);
  context.lineJoin = 'round';
  context.lineWidth = 3;
  context.strokeStyle = '#17121ce0';
  context.strokeText(text, x, y);
  context.fillStyle = color;
  context.fillText(text, x, y);
}

export function meter(pen: Pen, x: number, y: number, part: number, color: string): void {
  pen.box('#17121ce0', x - METER_WIDTH / 2 - 1, y - 1, METER_WIDTH + 2, 6, 3);
  pen.box(color, x - METER_WIDTH / 2, y, METER_WIDTH * Math.min(part, 1), 4, 2);
}

function wrap({ context }: Pen, text: string): string[] {
  const lines: string[] = [];
  // A long word is taken in pieces, so that it too can be broken.
  for (const piece of text.match(/\S{1,14}\s*/gu) ?? []) {
    const longer = `${lines.at(-1)}${piece}`;
    const fits = lines.length > 0 && context.measureText(longer).width <= BUBBLE.width;
    if (fits) lines[lines.length - 1] = longer;
    else lines.push(piece);
  }
  if (lines.length > BUBBLE.lines) {
    lines.splice(BUBBLE.lines - 1, Infinity, `${lines[BUBBLE.lines - 1]}…`);
  }
  return lines.map((line) => line.trim());
}

/** Its tail is at the point. */
export function bubble(pen: Pen, text: string, x: number, y: number): void {
  const { context } = pen;
  const { lineHeight, padding } = BUBBLE;
  setFont(pen, 12, 400);
  const lines = wrap(pen, text);
  const width = Math.max(12, ...lines.map((line) => context.measureText(line).width)) + 2 * padding;
  const height = lines.length * lineHeight + padding;
  const top = y - 6 - height;
  pen.box('#fffaf0', x - width / 2, top, width, height, 8);
  pen.shape('#fffaf0', x - 5, y - 7, x + 5, y - 7, x, y);
  context.fillStyle = '#231c26';
  lines.forEach((line, i) =>
    context.fillText(line, x, top + padding / 2 + (i + 0.55) * lineHeight),
  );
}
