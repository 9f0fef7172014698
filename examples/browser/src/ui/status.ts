// The player's frame, the target's, the place and the hour, and death.
import type { Entity } from 'worldring';
import { isDead, type Game } from '../play/game.js';
import type { Steering } from '../play/steering.js';
import { titleOf } from '../words.js';
import type { Chat } from './chat.js';
import { byId, setBar, setText } from './dom.js';
import { offerTrade } from './trade.js';

const DAY_MINUTES = 24 * 60;

function showFrame(id: string, { name, type, vitals }: Entity): void {
  setText(byId(`${id}-name`), name || titleOf(type));
  if (!vitals) return;
  const { health, healthMax, level } = vitals;
  setText(byId(`${id}-level`), `${level}`);
  setBar(byId(`${id}-health`), health / healthMax, health ? `${health} / ${healthMax}` : 'Dead');
}

/** Returns what to call at each frame. */
export function showStatus(game: Game, steering: Steering, chat: Chat): (nowMs: number) => void {
  const { client } = game;
  const { state } = client;
  let litMs = 0;
  client.on('LIGHT', () => (litMs = performance.now()));

  const onTarget = (id: string, act: (target: Entity) => unknown) => {
    byId(id).onclick = () => game.target && act(game.target);
  };
  onTarget('target-trade', (target) => steering.reach(target, () => offerTrade(game, target)));
  onTarget('target-whisper', ({ name }) => chat.begin(`/w ${name}: `));
  onTarget('target-invite', async ({ name }) => {
    if (await game.attempt(client.invite('party', name))) game.tell(`You have invited ${name}.`);
  });
  byId('revive').onclick = () => void game.attempt(client.revive());

  const clock = (nowMs: number) => {
    if (!state.light) return '';
    const passed = Math.max(0, nowMs - litMs) / state.light.minuteMs;
    const minute = Math.floor(state.light.minute + passed) % DAY_MINUTES;
    return [Math.floor(minute / 60), minute % 60].map((n) => `${n}`.padStart(2, '0')).join(':');
  };

  return (nowMs) => {
    const { me } = client;
    if (!me || !state.place) return;
    showFrame('me', me);
    const { experience = 0, nextExperience = 0 } = state.progress ?? {};
    const experienceBar = byId('me-experience');
    setBar(experienceBar, nextExperience ? experience / nextExperience : 1);
    experienceBar.title =
      `Experience: ${experience}` + (nextExperience ? ` of ${nextExperience}` : '');
    byId('death').hidden = !isDead(me);

    byId('target').hidden = !game.target;
    byId('target-actions').hidden = game.target?.kind !== 'player';
    if (game.target) showFrame('target', game.target);

    const { x, y } = game.seenAt(me);
    const region = titleOf(state.region);
    setText(byId('place'), state.place.title);
    setText(byId('region'), region === state.place.title ? '' : region);
    setText(byId('whereabouts'), `${Math.floor(x)},${Math.floor(y)} · ${clock(nowMs)}`);
  };
}
