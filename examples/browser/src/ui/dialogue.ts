// A script's menu. A shop is one too, whose choices name items.
import type { Menu } from 'worldring';
import { iconOf } from '../art/icons.js';
import { distance, type Game } from '../play/game.js';
import { button, byId, fill, make } from './dom.js';

const WATCH_MS = 250;

export function showDialogue(game: Game): void {
  const { client } = game;

  const choice = (menu: Menu, text: string, index: number) => {
    const ware = text.split(' ').find((word) => game.itemType(word));
    const isDeal = ware && /^(Buy|Sell) /.test(text);
    const choose = async () => {
      const outcome = await client.choose(index);
      // The merchant says himself what was wrong with a deal, and the player stays in the shop.
      const answered = ['ok', 'full', 'not_enough'].includes(outcome);
      if (isDeal && answered && menu.speaker) await client.interact(menu.speaker);
      else await game.attempt(Promise.resolve(outcome));
    };
    return button('choice', choose, ware && iconOf(ware), make('span', '', text));
  };

  client.state.on('menu', (menu) => {
    byId('dialogue').hidden = !menu;
    if (!menu) return;
    fill('speaker', client.view.get(menu.speaker)?.name);
    fill('speech', menu.text);
    fill('choices', ...menu.choices.map((text, index) => choice(menu, text, index)));
  });

  // The server leaves a menu open when the player walks off.
  const watch = setInterval(() => {
    const speaker = client.view.get(client.state.menu?.speaker ?? 0n);
    if (!speaker || !client.me) return;
    if (distance(game.trulyAt(speaker), game.trulyAt(client.me)) > game.world.reach + 1) {
      void client.closeMenu();
    }
  }, WATCH_MS);
  game.ended.addEventListener('abort', () => clearInterval(watch));
}
