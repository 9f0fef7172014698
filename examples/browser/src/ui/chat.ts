import type { BandKind, Channel, Outcome } from 'worldring';
import type { Game } from '../play/game.js';
import { byId, make } from './dom.js';

const MAX_LINES = 200;

const HELP =
  '/p party, /g guild, /all everyone, /w Name: text, /r reply, /invite Name, /leave, ' +
  '/found Guild name, /recruit Name, /resign';

const PHRASES = {
  not_found: 'Nobody has that name.',
  throttled: 'You are speaking too fast.',
  not_allowed: 'You may not do that here.',
  bad_target: 'That is you.',
};

/** The log, and the line in which the player speaks or gives a command. */
export class Chat {
  readonly #input = byId<HTMLInputElement>('chat-input');
  #whisperer = '';

  constructor(private readonly game: Game) {
    game.client.on('HEARD', ({ channel, name, text }) => {
      if (channel === 'whisper') this.#whisperer = name;
      if (channel === 'system') this.#log(channel, 'Announcement', text);
      else this.#log(channel, channel === 'say' ? name : `[${channel}] ${name}`, text);
    });
    game.onTell((text, tone) => tone === 'notice' && this.#log(tone, '', text));
    this.#input.onkeydown = ({ key, isComposing }) => {
      if (isComposing || (key !== 'Enter' && key !== 'Escape')) return;
      const line = this.#input.value.trim();
      this.#input.value = '';
      this.#input.blur();
      if (key === 'Enter' && line) void this.#submit(line);
    };
  }

  begin(text = ''): void {
    if (text) this.#input.value = text;
    this.#input.focus();
  }

  async #submit(line: string): Promise<void> {
    const [, command = 's', rest = line] = /^\/(\S*)\s*(.*)$/.exec(line) ?? [];
    const action = this.#run(command.toLowerCase(), rest);
    if (!action) return this.#log('notice', 'Commands', HELP);
    // A line that was refused is given back, to mend or to send again.
    if (!(await this.game.attempt(action, PHRASES))) this.#input.value ||= line;
  }

  #run(command: string, rest: string): Promise<Outcome> | undefined {
    const { client } = this.game;
    const speak = (channel: Exclude<Channel, 'whisper'>) =>
      rest ? client.chat(channel, rest) : undefined;
    switch (command) {
      case 's': return speak('say');
      case 'p': return speak('party');
      case 'g': return speak('guild');
      case 'all': return speak('global');
      case 'r': return this.#whisper(this.#whisperer, rest);
      case 'w': {
        // A name may have spaces, but never a colon.
        const [, to = '', text = ''] = /^(.+?):\s*(.*)$/.exec(rest) ?? [];
        return this.#whisper(to, text);
      }
      case 'invite': return this.#invite('party', rest);
      case 'leave': return client.leaveBand('party');
      case 'found': return rest ? client.foundBand('guild', rest) : undefined;
      case 'recruit': return this.#invite('guild', rest);
      case 'resign': return client.leaveBand('guild');
      default: return undefined;
    }
  }

  #invite(kind: BandKind, name: string): Promise<Outcome> | undefined {
    if (!name) return undefined;
    return this.game.client.invite(kind, name).then((outcome) => {
      if (outcome === 'ok') this.game.tell(`You have invited ${name}.`);
      return outcome;
    });
  }

  #whisper(to: string, text: string): Promise<Outcome> | undefined {
    if (!to || !text) return undefined;
    return this.game.client.whisper(to, text).then((outcome) => {
      if (outcome === 'ok') this.#log('whisper', `To ${to}`, text);
      return outcome;
    });
  }

  #log(kind: string, speaker: string, text: string): void {
    const log = byId('chat-log');
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 24;
    log.append(
      make(
        'p', kind,
        speaker && make('b', '', make('bdi', '', speaker), ': '),
        make('bdi', '', text),
      ),
    );
    if (log.childElementCount > MAX_LINES) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }
}
