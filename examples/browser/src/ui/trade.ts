// Nothing here keeps an offer of its own: what is shown is always the server's last word.
import type { Entity, Trade } from 'worldring';
import type { Game } from '../play/game.js';
import { refusalText } from '../words.js';
import { amountIn, byId, fill } from './dom.js';
import { ask, withdraw } from './notices.js';
import { goldOf, itemSlot, padded } from './slots.js';

const MAX_OFFERED = 16;
const SHOWN_SLOTS = 6;

function ownItems({ client }: Game): bigint[] {
  return client.state.trade?.items.filter(({ theirs }) => !theirs).map(({ item }) => item) ?? [];
}

export function isOffered(game: Game, item: bigint): boolean {
  return ownItems(game).includes(item);
}

export function toggleOffer(game: Game, item: bigint): void {
  const others = ownItems(game).filter((other) => other !== item);
  const items = isOffered(game, item) ? others : [...others, item];
  if (items.length > MAX_OFFERED) return game.tell('An offer has no room for more.', 'refusal');
  void game.attempt(game.client.offerTrade(game.client.state.trade?.gold ?? 0, items));
}

export function offerTrade(game: Game, { id, name }: Entity): void {
  void game.attempt(game.client.openTrade(id)).then((done) => {
    if (done && !game.client.state.trade) game.tell(`You have asked ${name} to trade.`);
  });
}

function render(game: Game, trade: Trade, partner: string): void {
  const side = (theirs: boolean) => {
    const slots = trade.items
      .filter((item) => item.theirs === theirs)
      .map((item) => itemSlot(item, () => theirs || toggleOffer(game, item.item)));
    return padded(slots, SHOWN_SLOTS);
  };
  fill('partner', partner);
  fill('my-offer', ...side(false));
  fill('their-offer', ...side(true));
  fill('their-gold', goldOf(trade.theirGold));
  byId('my-side').classList.toggle('accepted', trade.accepted);
  byId('their-side').classList.toggle('accepted', trade.theyAccepted);
  const gold = byId<HTMLInputElement>('my-gold');
  if (document.activeElement !== gold) gold.value = `${trade.gold}`;
  const accept = byId<HTMLButtonElement>('trade-accept');
  accept.disabled = trade.accepted;
  accept.onclick = () => void game.attempt(game.client.acceptTrade(trade.revision));
}

export function showTrade(game: Game): void {
  const { client } = game;
  const [panel, gold] = [byId('trade'), byId<HTMLInputElement>('my-gold')];
  gold.onchange = async () => {
    await game.attempt(client.offerTrade(amountIn(gold), ownItems(game)));
    gold.value = `${client.state.trade?.gold ?? 0}`;
  };
  byId('trade-cancel').onclick = () => void game.attempt(client.cancelTrade());

  client.state.on('trade', (trade) => {
    if (panel.hidden && client.state.trade) byId('bag').hidden = false;
    panel.hidden = !client.state.trade;
    if (!trade) return;
    const partner = client.view.get(trade.partner)?.name ?? 'Someone';
    if (trade.state === 'invited') {
      ask('trade', `${partner} wants to trade.`, () =>
        game.attempt(client.openTrade(trade.partner)),
      );
    } else if (trade.state === 'open') {
      withdraw('trade');
      render(game, trade, partner);
    } else if (trade.result === 'ok') {
      game.tell(`You have traded with ${partner}.`);
    } else {
      game.tell(`Nothing was traded. ${refusalText(trade.result)}`);
    }
  });
}
