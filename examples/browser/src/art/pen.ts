// All the art is made of these few shapes. Units are tiles, and y points down.

const TURN = 2 * Math.PI;
const INK = '#231c26';
const INK_WIDTH = 0.07;

export class Pen {
  /** While set, each filled shape gets a dark outline. */
  inked = false;

  constructor(readonly context: CanvasRenderingContext2D) {}

  /** A pen on a canvas of its own, whose top left corner is the point `left`, `top`. */
  static onSheet(left: number, top: number, width: number, height: number, scale: number): Pen {
    const canvas = document.createElement('canvas');
    [canvas.width, canvas.height] = [Math.ceil(width * scale), Math.ceil(height * scale)];
    const pen = Pen.on(canvas);
    pen.context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    return pen;
  }

  static on(canvas: HTMLCanvasElement): Pen {
    const context = canvas.getContext('2d');
    if (!context) throw new Error('This browser cannot draw on a canvas.');
    return new Pen(context);
  }

  box(color: string, x: number, y: number, width: number, height: number, radius = 0): void {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.#fill(color);
  }

  oval(color: string, x: number, y: number, radiusX: number, radiusY = radiusX): void {
    this.context.beginPath();
    this.context.ellipse(x, y, radiusX, radiusY, 0, 0, TURN);
    this.#fill(color);
  }

  ring(
    color: string,
    width: number,
    x: number,
    y: number,
    radiusX: number,
    radiusY = radiusX,
  ): void {
    this.context.beginPath();
    this.context.ellipse(x, y, radiusX, radiusY, 0, 0, TURN);
    this.#stroke(color, width);
  }

  /** `points` are x and y in turn, here and in `line`. */
  shape(color: string, ...points: number[]): void {
    this.#trace(points);
    this.context.closePath();
    this.#fill(color);
  }

  line(color: string, width: number, ...points: number[]): void {
    this.#trace(points);
    if (this.inked) this.#stroke(INK, width + INK_WIDTH);
    this.#stroke(color, width);
  }

  /** A disc that fades to nothing. `color` is #rrggbb. */
  glow(color: string, x: number, y: number, radius: number, strength = 1): void {
    const { context } = this;
    const gradient = context.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, color);
    gradient.addColorStop(0.45, `${color}88`);
    gradient.addColorStop(1, `${color}00`);
    context.save();
    context.globalAlpha *= strength;
    context.fillStyle = gradient;
    context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    context.restore();
  }

  outlined(draw: () => void): void {
    const before = this.inked;
    this.inked = true;
    draw();
    this.inked = before;
  }

  /** Draws with the origin moved to a point. Whatever `draw` does to the context is undone. */
  at(x: number, y: number, draw: () => void, angle = 0, scale = 1): void {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(angle);
    this.context.scale(scale, scale);
    draw();
    this.context.restore();
  }

  #trace(points: number[]): void {
    this.context.beginPath();
    for (let i = 0; i < points.length; i += 2) this.context.lineTo(points[i]!, points[i + 1]!);
  }

  #fill(color: string): void {
    if (this.inked) this.#stroke(INK, INK_WIDTH);
    this.context.fillStyle = color;
    this.context.fill();
  }

  #stroke(color: string, width: number): void {
    const { context } = this;
    context.strokeStyle = color;
    context.lineWidth = width;
    context.lineCap = context.lineJoin = 'round';
    context.stroke();
  }
}

/** From 0 to 1: random to look at, but always the same for the same numbers. */
export function noise(x: number, y: number, salt = 0): number {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(salt + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

export function seedOf(text: string): number {
  return [...text].reduce((seed, letter) => Math.imul(seed, 31) + (letter.codePointAt(0) ?? 0), 7);
}

export function pick<T>(choices: readonly [T, ...T[]], chance: number): T {
  return choices[Math.floor(chance * choices.length)] ?? choices[0];
}

/** A colour for something that has no art of its own, so that each sort is told from the next. */
export function colorOf(label: string, lightness = 55): string {
  return `hsl(${Math.floor(noise(seedOf(label), 0) * 360)} 48% ${lightness}%)`;
}
