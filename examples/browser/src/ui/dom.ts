// Elements are only ever made here, from strings that become text nodes. So nothing that a player
// or a script has written can become markup.

type Child = Node | string | false | undefined;

function present(children: Child[]): (Node | string)[] {
  return children.filter((child): child is Node | string => !!child);
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`index.html has no #${id}`);
  return found as T;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...present(children));
  return element;
}

export function button(className: string, act: () => unknown, ...children: Child[]) {
  const element = make('button', className, ...children);
  element.type = 'button';
  element.onclick = () => void act();
  return element;
}

export function fill(id: string, ...children: Child[]): void {
  byId(id).replaceChildren(...present(children));
}

export function toggle(id: string): void {
  byId(id).toggleAttribute('hidden');
}

/** Cheap enough for every frame, as is the next. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Sets how full a `.bar` is, and what it says. */
export function setBar(bar: HTMLElement, part: number, text = ''): void {
  bar.style.setProperty('--part', Math.min(Math.max(part, 0), 1).toFixed(3));
  setText(bar, text);
}

/** What a field of gold holds, as a whole number that the protocol can carry. */
export function amountIn(input: HTMLInputElement): number {
  return Math.min(Math.max(Math.floor(input.valueAsNumber) || 0, 0), Number.MAX_SAFE_INTEGER);
}
