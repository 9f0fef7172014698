import { Callbacks, Client } from '@colyseus/sdk';
import type { Player, State } from '../server/state.js';
import type { Point } from '../world.js';
import { inputKey, type Link } from './bot.js';
import type { Swarm } from './swarm.js';

export interface Observer extends Link {
  viewSize(): number;
}

/** Returns what to call when the player changes. A superseded input counts until then too. */
function timeInputs({ bots, steer, tally }: Swarm, sessionId: string, player: Player) {
  let unseen = bots.get(sessionId)?.inputKeys.length ?? 0;
  return () => {
    const bot = bots.get(sessionId);
    if (!bot) return;
    const seen = bot.inputKeys.indexOf(inputKey(steer, player, player.heading), unseen);
    for (const now = performance.now(); unseen <= seen; unseen++) {
      const dueMs = bot.inputDueMs[unseen];
      if (tally.inWindow(dueMs)) tally.latenciesMs.push(now - dueMs);
    }
  };
}

/** Joins with the real SDK, and times the inputs of the other bots in view. */
export async function joinObserver(swarm: Swarm, at: Point): Promise<Observer> {
  const room = await new Client(`http://${swarm.host}`).joinOrCreate<State>(swarm.workload, at);
  room.reconnection.enabled = false;
  room.onLeave(() => swarm.tally.disconnects++);
  const callbacks = Callbacks.get(room);
  callbacks.onAdd('players', (player, sessionId) => {
    if (sessionId === room.sessionId) return;
    callbacks.onChange(player, timeInputs(swarm, sessionId, player));
  });
  return {
    sessionId: room.sessionId,
    move: ({ x, y }) => room.send('move', [x, y]),
    turn: (heading) => room.send('turn', heading),
    viewSize: () => room.state.players.size,
  };
}
