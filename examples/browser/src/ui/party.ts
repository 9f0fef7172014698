import type { Band } from 'worldring';
import type { Game } from '../play/game.js';
import { button, byId, fill, make, setBar } from './dom.js';
import { ask } from './notices.js';

/** The party's roster, and invitations to a party or guild. Returns what to call at each frame. */
export function showParty(game: Game): () => void {
  const { client } = game;
  const bars = new Map<bigint, HTMLElement>();

  const render = (party: Band | undefined) => {
    const self = client.state.character?.character ?? 0n;
    const leading = party?.members.get(self)?.rank === 'leader';
    bars.clear();
    byId('party').hidden = !party;
    fill(
      'members',
      ...[...(party?.members.values() ?? [])].map(({ character, name, rank, online }) => {
        const bar = make('div', 'bar thin');
        bars.set(character, bar);
        const select = () => character !== self && (game.target = client.view.get(character));
        const remove = () => game.attempt(client.kick('party', character));
        const note = online ? rank === 'leader' && 'leader' : 'offline';
        return make(
          'li', '',
          make(
            'div', 'row',
            button('link', select, name),
            note && make('span', 'hint', note),
            leading && character !== self && button('link hint', remove, 'Remove'),
          ),
          bar,
        );
      }),
    );
  };
  client.state.on('party', render);
  byId('party-leave').onclick = () => void game.attempt(client.leaveBand('party'));

  let guild = '';
  client.state.on('guild', (band) => {
    // A resume or a handoff takes the roster away until the server has sent it again.
    if (!band && client.status !== 'world') return;
    if (band && band.name !== guild) {
      game.tell(`You are in the guild ${band.name}. /g speaks to it.`);
    } else if (!band && guild) {
      game.tell(`You are no longer in the guild ${guild}.`);
    }
    guild = band?.name ?? '';
  });
  client.on('INVITED', ({ kind, band, name, bandName }) => {
    ask(
      kind,
      `${name} invites you to ${kind === 'party' ? 'a party' : `the guild ${bandName}`}.`,
      () => game.attempt(client.acceptInvite(kind, band)),
      () => client.declineInvite(kind, band),
    );
  });
  client.on('DECLINED', ({ name }) => game.tell(`${name} has declined.`));

  // Health is known only of those in view.
  return () => {
    for (const [character, bar] of bars) {
      const vitals = client.view.get(character)?.vitals;
      setBar(bar, vitals ? vitals.health / vitals.healthMax : 0);
    }
  };
}
