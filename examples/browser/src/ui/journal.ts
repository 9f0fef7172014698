// The quest journal is a message of the game's own: the world's scripts/quest.lua answers "journal"
// with lines of QUEST=PROGRESS.
import type { Game } from '../play/game.js';
import { titleOf } from '../words.js';
import { fill, make } from './dom.js';

const WOLVES = 3;
const RETRY_MS = 500;

function wolfHunt(progress: string): string {
  if (progress === 'new') return 'Speak to Warden Maren, in the town square.';
  if (progress === 'done') return 'Done. The cellars lie north of the square.';
  if (Number(progress) >= WOLVES) return 'Return to the warden for your reward.';
  return `Kill wolves on the east road: ${progress} of ${WOLVES}.`;
}

function entry(line: string): HTMLElement {
  const [quest = '', progress = ''] = line.split('=');
  const text = quest === 'wolf_hunt' ? wolfHunt(progress) : progress;
  return make('li', progress === 'done' ? 'done' : '', make('b', '', titleOf(quest)), text);
}

export function showJournal(game: Game): void {
  const { client } = game;
  let due = false;
  const request = () => {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      void client.sendGame('journal').then((outcome) => outcome === 'busy' && request());
    }, RETRY_MS);
  };
  // The scripts send no news of a quest, but they do tell the player whenever one moves on.
  client.on('NOTICE', request);
  client.on('TRANSITION', request);
  client.on('GAME', ({ kind, data }) => {
    if (kind === 'journal') {
      fill('quests', ...new TextDecoder().decode(data).split('\n').map(entry));
    }
  });
}
