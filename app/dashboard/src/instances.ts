// The table of instances.
import type { Instance, Instances } from './api.js';
import { byId, make, setText } from './dom.js';
import { count, counted, dotted } from './format.js';

const ROWS_MAX = 200;

const COLUMNS: [className: string, text: (instance: Instance) => string][] = [
  ['', ({ kind }) => kind],
  ['wide dim', ({ id }) => id],
  ['number', ({ zone }) => count(zone ?? undefined)],
  ['number', ({ shard }) => count(shard)],
  ['number', ({ players }) => count(players)],
  ['number wide', ({ creatures }) => count(creatures)],
  ['number wide', ({ entities }) => count(entities)],
  ['number wide', ({ sectors }) => count(sectors)],
];

/** A dungeon's floors share an id, and a map's zones share both. */
export function sameInstance(a?: Instance, b?: Instance): boolean {
  return a?.id === b?.id && a?.map === b?.map;
}

export class InstanceTable {
  readonly #body = byId('instances');
  readonly #filter = byId<HTMLInputElement>('filter');
  #rows = new Map<string, HTMLTableRowElement>();
  #list: Instances = { instances: [], truncated: false };
  #chosen?: Instance;

  constructor(private readonly onChoice: (instance: Instance) => void) {
    this.#filter.oninput = () => this.show(this.#list, this.#chosen);
  }

  show(list: Instances, chosen?: Instance): void {
    this.#list = list;
    this.#chosen = chosen;
    const words = this.#filter.value.toLowerCase().split(/\s+/);
    const matches = list.instances.filter(({ map, kind, id }) =>
      words.every((word) => `${map} ${kind} ${id}`.toLowerCase().includes(word)));
    const shown = matches.slice(0, ROWS_MAX);
    this.#arrange(new Map(shown.map((instance) => {
      const key = `${instance.id} ${instance.map} ${instance.zone}`;
      return [key, this.#fill(this.#rows.get(key) ?? this.#newRow(instance), instance)];
    })));
    const all = list.instances.length;
    setText(byId('instances-note'), dotted(
      shown.length < all ? `${count(shown.length)} of ${count(all)}` : counted(all, 'instance'),
      list.truncated && 'the server lists only its busiest'));
  }

  mark(chosen?: Instance): void {
    this.show(this.#list, chosen);
  }

  #newRow(instance: Instance): HTMLTableRowElement {
    const row = make('tr', '', make('th', '', make('button', '', instance.map)),
      ...COLUMNS.map(([className]) => make('td', className)));
    row.onclick = () => this.onChoice(instance);
    return row;
  }

  #fill(row: HTMLTableRowElement, instance: Instance): HTMLTableRowElement {
    const chosen = sameInstance(instance, this.#chosen);
    row.classList.toggle('chosen', chosen);
    row.querySelector('button')?.setAttribute('aria-pressed', String(chosen));
    const cells = row.querySelectorAll('td');
    for (const [index, [, text]] of COLUMNS.entries()) setText(cells.item(index), text(instance));
    return row;
  }

  /** Rows keep their places under the pointer or the keyboard's focus. */
  #arrange(rows: Map<string, HTMLTableRowElement>): void {
    const inUse = this.#body.matches(':hover') || this.#body.querySelector(':focus-visible');
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    for (const [index, row] of [...rows.values()].entries()) {
      const there = this.#body.children.item(index);
      if (!inUse && there !== row) this.#body.insertBefore(row, there);
      else if (!row.isConnected) this.#body.append(row);
    }
    this.#rows = rows;
  }
}
