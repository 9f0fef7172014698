// The three containers: the bag, the equipment and the bank.
import type { Item, Outcome } from 'worldring';
import type { Game } from '../play/game.js';
import { titleOf } from '../words.js';
import { amountIn, button, byId, fill, make } from './dom.js';
import { goldOf, itemSlot, padded } from './slots.js';
import { isOffered, toggleOffer } from './trade.js';

type Choice = [label: string, act: () => Promise<Outcome>];

/** The first is what a second click on the item does. */
function choicesFor(game: Game, { item, type, count, container }: Item): Choice[] {
  const { client } = game;
  if (container === 'equipment') return [['Take off', () => client.moveItem(item, 'bag')]];
  const { slot = '', stack = 1 } = game.itemType(type) ?? {};
  const choices: Choice[] = [
    slot ? ['Wear', () => client.moveItem(item, 'equipment')] : ['Use', () => client.use(item)],
  ];
  const twin = client.state
    .itemsIn('bag')
    .find((other) => other.item !== item && other.type === type && other.count < stack);
  if (count > 1) choices.push(['Split', () => client.split(item, count >> 1)]);
  if (twin) choices.push(['Stack', () => client.merge(item, twin.item)]);
  return [...choices, ['Drop', () => client.drop(item)]];
}

function describe(game: Game, type: string): string {
  const { power, armor, heals } = game.itemType(type) ?? {};
  return [power && `+${power} power`, armor && `+${armor} armor`, heals && `Heals ${heals}`]
    .filter(Boolean)
    .join(', ');
}

export function showBag(game: Game): void {
  const { client, world } = game;
  const { state } = client;
  const wornSlots = [...new Set(world.items.map((type) => type.slot).filter(Boolean))].sort();
  const run = ([, act]: Choice) => game.attempt(act(), { not_allowed: 'That has no use here.' });
  let selected = 0n;

  const click = (item: Item) => {
    const { container } = item;
    if (state.trade && container === 'bag') return toggleOffer(game, item.item);
    if (state.bankSlots !== undefined && container !== 'equipment') {
      return game.attempt(client.moveItem(item.item, container === 'bag' ? 'bank' : 'bag'));
    }
    const [first] = choicesFor(game, item);
    if (selected === item.item && first) return run(first);
    selected = item.item;
    return render();
  };
  const slotOf = (item: Item) => {
    const element = itemSlot(item, () => click(item));
    element.classList.toggle(
      'chosen',
      state.trade ? isOffered(game, item.item) : item.item === selected,
    );
    return element;
  };
  const details = (): (Node | string)[] => {
    if (state.trade) return [make('p', 'hint', 'Click an item to offer it.')];
    if (state.bankSlots !== undefined) {
      return [make('p', 'hint', 'Click an item to move it across.')];
    }
    const item = state.items.get(selected);
    if (!item || item.container === 'bank') {
      return [make('p', 'hint', 'Click an item to choose it.')];
    }
    const buttons = choicesFor(game, item).map((choice) =>
      button('', () => run(choice), choice[0]),
    );
    return [
      make(
        'p', '',
        make('b', '', titleOf(item.type)),
        ' ',
        make('span', 'hint', describe(game, item.type)),
      ),
      make('div', 'row', ...buttons),
    ];
  };
  const render = (): void => {
    const worn = state.itemsIn('equipment');
    fill(
      'equipment',
      ...wornSlots.map((name) => {
        const item = worn.find(({ type }) => game.itemType(type)?.slot === name);
        return item ? slotOf(item) : make('i', 'slot', titleOf(name));
      }),
    );
    fill('bag-items', ...padded(state.itemsIn('bag').map(slotOf), world.bag_slots));
    fill('bag-gold', goldOf(state.gold.get('bag')));
    fill('bag-details', ...details());
    byId('bank').hidden = state.bankSlots === undefined;
    fill('bank-items', ...padded(state.itemsIn('bank').map(slotOf), state.bankSlots ?? 0));
    fill('bank-gold', goldOf(state.gold.get('bank')));
  };

  // Items come in runs, as at a login, and one picture does for them all.
  let due = false;
  const refresh = () => {
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      render();
    });
  };
  for (const event of ['ITEM', 'ITEM_GONE', 'GOLD', 'BANK', 'TRANSITION'] as const) {
    client.on(event, refresh);
  }
  state.on('trade', refresh);
  client.on('BANK', ({ open }) => (byId('bag').hidden = !open));

  const moveGold = (to: 'bag' | 'bank') => () => {
    const gold =
      amountIn(byId('bank-amount')) || state.gold.get(to === 'bag' ? 'bank' : 'bag') || 0;
    void game.attempt(client.moveGold(gold, to), { not_allowed: 'There is no gold to move.' });
  };
  byId('deposit').onclick = moveGold('bank');
  byId('withdraw').onclick = moveGold('bag');
}
