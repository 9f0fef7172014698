// The page: it lets a player in, and then puts the parts of the game together.
import { Stage } from './draw/stage.js';
import { Combat } from './play/combat.js';
import { bindControls } from './play/controls.js';
import type { Game } from './play/game.js';
import { Steering } from './play/steering.js';
import { showBag } from './ui/bag.js';
import { Chat } from './ui/chat.js';
import { showDialogue } from './ui/dialogue.js';
import { byId } from './ui/dom.js';
import { enter } from './ui/entrance.js';
import { showHotbar } from './ui/hotbar.js';
import { showJournal } from './ui/journal.js';
import { showNotices } from './ui/notices.js';
import { showParty } from './ui/party.js';
import { showStatus } from './ui/status.js';
import { showTrade } from './ui/trade.js';

/** Runs before the login, so that every part hears the first messages. */
function assemble(game: Game): void {
  const steering = new Steering(game);
  const combat = new Combat(game, steering);
  const stage = new Stage(game, steering, combat);
  const chat = new Chat(game);
  const hotbar = showHotbar(game, combat);
  const status = showStatus(game, steering, chat);
  const party = showParty(game);
  showNotices(game);
  showBag(game);
  showDialogue(game);
  showTrade(game);
  showJournal(game);
  bindControls({ game, steering, combat, stage, chat });

  const frame = (nowMs: number) => {
    if (game.ended.aborted) return;
    requestAnimationFrame(frame);
    if (!game.client.me) return;
    stage.draw(nowMs);
    for (const refresh of [hotbar, status, party]) refresh(nowMs);
  };
  requestAnimationFrame(frame);

  // For the browser's console, and for tests.
  Object.assign(window, { game, stage });
}

void enter(assemble).then(() => (byId('hud').hidden = false));
