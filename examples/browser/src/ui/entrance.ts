// The way in, and the way out. Each attempt has a connection of its own, so that nobody is timed
// out while thinking of a name.
import { Closed, METHODS, newGuestKey, Refused, type Character, type Client } from 'worldring';
import { fetchWorld } from '../atlas.js';
import { Game } from '../play/game.js';
import { errorText } from '../words.js';
import { byId } from './dom.js';
import { recall, remember, type Memory } from './memory.js';

/** Logs in, and gives the guest's key if it used one. */
type LogIn = (client: Client) => Promise<Uint8Array | void>;

const GIVEN = [
  'Alder', 'Briar', 'Corin', 'Dara', 'Edda', 'Fenn', 'Gale', 'Hazel', 'Ivo', 'Juno', 'Kit', 'Lark',
  'Mira', 'Nico', 'Orla', 'Pip', 'Quill', 'Rowan', 'Sage', 'Tam', 'Vesper', 'Wren',
];
const HEADS = [
  'Ash', 'Black', 'Bright', 'Cold', 'Elm', 'Fair', 'Fox', 'Green', 'Hart', 'Iron', 'Marsh', 'Moss',
  'Oak', 'Red', 'Stone', 'Thorn',
];
const TAILS = ['brook', 'dale', 'field', 'ford', 'gate', 'hill', 'mere', 'wick', 'wood', 'worth'];

function suggestName(): string {
  const any = (words: string[]) => words[Math.floor(Math.random() * words.length)] ?? '';
  return `${any(GIVEN)} ${any(HEADS)}${any(TAILS)}`;
}

function say(text: string): void {
  byId('entrance-message').textContent = text;
}

function valueOf(id: string): string {
  return byId<HTMLInputElement>(id).value;
}

function unreachable(): never {
  throw new Error('The server cannot be reached. Is it running?');
}

/** Only if the server is up. Otherwise the browser would put its own error in the page's place. */
function reload(messageId: string): void {
  fetchWorld().catch(unreachable).then(
    () => location.reload(),
    (error) => (byId(messageId).textContent = errorText(error)),
  );
}

async function connect(assemble?: (game: Game) => void): Promise<Game> {
  const world = await fetchWorld().catch(unreachable);
  document.title = byId('world-title').textContent = world.title;
  const game = new Game(world);
  assemble?.(game);
  game.client.on('QUEUED', ({ place }) =>
    say(`The server is full. You are number ${place} in line.`),
  );
  await game.client.connect().catch((error) => {
    // A browser does not tell a page why a WebSocket failed.
    if (!(error instanceof Closed) || error.reason !== 'broken') throw error;
    const trust = world.tls ? ', or this browser does not trust its certificate' : '';
    throw new Error(`The game server cannot be reached, or refuses this page’s origin${trust}.`);
  });
  return game;
}

/** A suggested name may turn out to be taken. The player is then not troubled with it. */
async function create(client: Client): Promise<Character> {
  const input = byId<HTMLInputElement>('name');
  try {
    return await client.createCharacter(input.value.trim());
  } catch (error) {
    const taken = error instanceof Refused && error.result === 'name_taken';
    if (!taken || input.value !== input.defaultValue) throw error;
    return client.createCharacter((input.value = input.defaultValue = suggestName()));
  }
}

/** Plays the account's first character, and makes one if it has none. */
async function play(client: Client): Promise<void> {
  if (client.status === 'world') return;
  const { characters, damaged } = await client.listCharacters();
  if (damaged && characters.length === 0) throw new Refused('damaged');
  const { character } = characters[0] ?? (await create(client));
  await client.selectCharacter(character);
}

function asGuest(guestKey: Uint8Array): LogIn {
  return (client) => client.loginGuest(guestKey).then(() => guestKey);
}

/** A resume keeps the player's very place. A guest who is too late for that still has a key. */
function asBefore({ session, guestKey }: Memory): LogIn {
  return async (client) => {
    try {
      if (session) return await client.resume(session).then(() => guestKey);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
    }
    if (!guestKey) throw new Error('Your session has ended. Please log in again.');
    return asGuest(guestKey)(client);
  };
}

/** Shows the ways in that the server allows. */
async function offerWays(): Promise<void> {
  const { client } = await connect();
  const allows = (method: number) => ((client.welcome?.methods ?? 0) & method) !== 0;
  client.close();
  const [guests, passwords] = [allows(METHODS.guest), allows(METHODS.login)];
  byId('ways').hidden = !guests && !passwords;
  byId('guest').hidden = !guests;
  byId('account').hidden = !passwords;
  byId('register').hidden = !allows(METHODS.register);
  byId<HTMLDetailsElement>('account').open = !guests;
  if (guests) byId('guest').focus();
  else if (passwords) say('This server takes no guests, so you need an account.');
  else say('This server takes neither guests nor passwords, so this page cannot log in to it.');
}

function stay({ client }: Game, guestKey?: Uint8Array): void {
  const save = () => remember({ guestKey, session: client.credentials });
  save();
  client.on('status', (status) => {
    if (status === 'world') save();
    // A resume or a handoff has ended without the character.
    if (status === 'lobby') client.close();
  });
  client.on('closed', (why) => {
    byId('ended-message').textContent = errorText(why);
    byId('ended').hidden = false;
    if (why.reason === 'logged_out') startAfresh();
  });
  byId('leave').onclick = () => void client.logout();
  byId('entrance').hidden = true;
  byId<HTMLInputElement>('password').value = '';
  document.title = `${client.me?.name} · ${document.title}`;
}

function startAfresh(): void {
  remember({});
  reload('ended-message');
}

/** Resolves once a character is in the world. `assemble` gets the game of each attempt. */
export function enter(assemble: (game: Game) => void): Promise<void> {
  const memory = recall();
  const guestKey = memory.guestKey ?? newGuestKey();
  const ways = byId<HTMLFieldSetElement>('ways');
  byId<HTMLInputElement>('name').defaultValue = suggestName();
  byId('retry').onclick = () => reload('entrance-message');
  byId('return').onclick = () => reload('ended-message');
  byId('afresh').onclick = startAfresh;

  return new Promise((resolve) => {
    const attempt = async (logIn: LogIn): Promise<boolean> => {
      let game: Game | undefined;
      ways.disabled = true;
      say('');
      try {
        game = await connect(assemble);
        const usedKey = await logIn(game.client);
        await play(game.client);
        // A close that came with the first frame has already been announced.
        if (game.ended.aborted) throw await game.client.logout();
        stay(game, usedKey ?? undefined);
        resolve();
        return true;
      } catch (error) {
        void game?.client.logout();
        say(errorText(error));
        ways.disabled = false;
        return false;
      }
    };
    const onSubmit = (id: string, logIn: (submitter: string) => LogIn) => {
      byId(id).onsubmit = (event) => {
        event.preventDefault();
        void attempt(logIn(event.submitter?.id ?? ''));
      };
    };
    onSubmit('guest-form', () => asGuest(guestKey));
    onSubmit('account-form', (submitter) => (client) => {
      const [name, password] = [valueOf('login').trim(), valueOf('password')];
      return submitter === 'register'
        ? client.register(name, password)
        : client.login(name, password);
    });

    const open = async () => {
      if ((memory.session || memory.guestKey) && (await attempt(asBefore(memory)))) return;
      await offerWays();
    };
    open().catch((error) => {
      say(errorText(error));
      byId('retry').hidden = false;
    });
  });
}
