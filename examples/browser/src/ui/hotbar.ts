import { iconOf } from '../art/icons.js';
import type { Spell } from '../atlas.js';
import type { Combat } from '../play/combat.js';
import type { Game } from '../play/game.js';
import { titleOf } from '../words.js';
import { byId, fill, make, setBar } from './dom.js';

function describe({ name, range, cast_ms, cooldown_ms, min_level, target }: Spell): string {
  return [
    titleOf(name),
    target !== 'self' && `Range ${range}`,
    cast_ms > 0 && `${cast_ms / 1000} s to cast`,
    cooldown_ms > 0 && `${cooldown_ms / 1000} s to recover`,
    min_level > 1 && `From level ${min_level}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The spells and the cast bar. Returns what to call at each frame. */
export function showHotbar(game: Game, combat: Combat): (nowMs: number) => void {
  const slots = combat.spells.map((spell, index) => {
    const key = `${index + 1}`;
    const element = make(
      'button', 'slot', iconOf(spell.name),
      make('kbd', '', key),
      make('small', '', titleOf(spell.name)),
    );
    element.dataset.key = key;
    element.title = describe(spell);
    return { spell, element };
  });
  fill('hotbar', ...slots.map(({ element }) => element));

  return (nowMs) => {
    const { me } = game.client;
    if (!me) return;
    for (const { spell, element } of slots) {
      const left = combat.cooldownLeftMs(spell, nowMs) / (spell.cooldown_ms || 1);
      element.style.setProperty('--cooling', left.toFixed(3));
      element.classList.toggle('locked', (me.vitals?.level ?? 0) < spell.min_level);
    }
    const [bar, progress] = [byId('cast'), combat.progress(me, nowMs)];
    bar.hidden = progress === undefined;
    if (progress !== undefined) {
      setBar(bar, progress, titleOf(combat.casts.get(me.id)?.spell ?? ''));
    }
  };
}
