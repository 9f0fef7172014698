import { iconOf } from '../art/icons.js';
import { titleOf } from '../words.js';
import { button, make } from './dom.js';

interface Stack {
  type: string;
  count: number;
}

export function itemSlot({ type, count }: Stack, act: () => unknown): HTMLElement {
  const element = button('slot', act, iconOf(type), count > 1 && make('b', '', `${count}`));
  element.title = titleOf(type);
  element.setAttribute('aria-label', count > 1 ? `${titleOf(type)} (${count})` : titleOf(type));
  return element;
}

/** Adds empty slots, up to a container's size. */
export function padded(slots: HTMLElement[], size: number): HTMLElement[] {
  const empty = Array.from({ length: Math.max(0, size - slots.length) }, () => make('i', 'slot'));
  return [...slots, ...empty];
}

export function goldOf(amount = 0): HTMLElement {
  return make('span', 'gold', `${amount.toLocaleString('en')} gold`);
}
